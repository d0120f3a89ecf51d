#include "src/tools/report/tables.h"

#include <inttypes.h>

#include "src/observe/explanation.h"
#include "src/tools/report/steps.h"
#include "src/tools/report/story.h"
#include "src/tools/report/words.h"

static void write_sentences(sl_buffer *out, const sl_run *run, void (*tell)(sl_buffer *, const sl_run *))
{
    sl_buffer told = {.memory = out->memory};
    tell(&told, run);
    if (told.size > 0 && !told.failed) {
        sl_add_printable(out, (const char *)told.data);
        sl_buffer_printf(out, "\n");
    }
    out->failed |= told.failed;
    sl_buffer_free(&told);
}

static void write_curve_text(sl_buffer *out, const sl_run *run)
{
    static const char format[] = "  %-*s%10s%14s%12s%14s%12s%s\n";
    int width = run->policy == SL_POLICY_ADAPTIVE_LRU ? 12 : 8;
    sl_buffer_printf(out, "\n");
    sl_buffer_printf(out, format, width, "Cache", "Size", "Gets' reads", "Miss ratio", "Scans' reads",
                     "Miss ratio", "");
    for (size_t i = 0; i < run->curve.count; i++) {
        const sl_curve_point *point = &run->curve.items[i];
        bool is_own = point->cache.kind == run->cache.kind && point->cache.bytes == run->cache.bytes;
        sl_buffer_printf(out, format, width, sl_cache_kind_name(run, point->cache.kind),
                         sl_say_bytes(point->cache.bytes).text, sl_say_count(point->gets.reads).text,
                         sl_say_miss_ratio(point->gets).text, sl_say_count(point->scans.reads).text,
                         sl_say_miss_ratio(point->scans).text, is_own ? "  (as written)" : "");
    }
}

static void write_warnings_text(sl_buffer *out, const sl_run *run)
{
    sl_warning_group groups[SL_MOST_WARNINGS];
    size_t count = sl_group_warnings(run, groups);
    for (size_t i = 0; i < count && i < SL_MOST_WARNINGS; i++) {
        sl_buffer_printf(out, "Warning: ");
        sl_add_printable(out, sl_say("%s: ", sl_say_warned(&groups[i]).text).text);
        sl_add_printable(out, groups[i].message);
        sl_buffer_printf(out, "\n");
    }
    if (count > SL_MOST_WARNINGS)
        sl_buffer_printf(out, "There are more warnings.\n");
}

void sl_write_text(sl_buffer *out, const sl_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++) {
        const sl_run *run = &runs->items[i];
        if (runs->count > 1) {
            sl_buffer_printf(out, "%s== ", i > 0 ? "\n" : "");
            sl_add_printable(out, sl_say_run(run).text);
            sl_buffer_printf(out, "\n");
        }
        write_sentences(out, run, sl_tell_outcome);
        write_sentences(out, run, sl_tell_remedy);
        write_warnings_text(out, run);
        if (run->failure_count > 0)
            sl_buffer_printf(out, "%s failed, the first on line %zu with %s.\n",
                             sl_say_many(run->failure_count, "step").text, run->failures[0].line,
                             sl_text_of(run->failures[0].answer, "error"));
        if (run->curve.count > 0)
            write_curve_text(out, run);
    }
}

/* A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first. */
static void add_text_field(sl_buffer *out, const char *text)
{
    sl_buffer field = {.memory = out->memory};
    text = text ? text : "";
    const char *first = text + strspn(text, " ");
    sl_buffer_printf(&field, "%s", *first && strchr("=+-@", *first) ? "'" : "");
    sl_add_printable(&field, text);
    sl_buffer_add(out, sl_text(",\""));
    for (size_t i = 0; i < field.size; i++)
        sl_buffer_add(out, field.data[i] == '"' ? sl_text("\"\"") : (sl_bytes){field.data + i, 1});
    sl_buffer_add_u8(out, '"');
    out->failed |= field.failed;
    sl_buffer_free(&field);
}

static void add_usage_fields(sl_buffer *out, sl_usage usage)
{
    sl_buffer_printf(out, ",%" PRId64 ",%" PRId64 ",", usage.hits, usage.reads);
    if (sl_usage_blocks(usage) > 0)
        sl_buffer_printf(out, "%.6f", (double)usage.reads / (double)sl_usage_blocks(usage));
}

void sl_write_curve_csv(sl_buffer *out, const sl_runs *runs)
{
    sl_buffer_printf(
        out,
        "run,cache,bytes,get_hits,get_reads,get_miss_ratio,scan_hits,scan_reads,scan_miss_ratio,run_name\n");
    for (size_t i = 0; i < runs->count; i++) {
        const sl_run *run = &runs->items[i];
        for (size_t j = 0; j < run->curve.count; j++) {
            const sl_curve_point *point = &run->curve.items[j];
            sl_buffer_printf(out, "%zu,%s,%" PRId64, run->number,
                             point->cache.kind == SL_LRU_CACHE ? "lru" : "bucket", point->cache.bytes);
            add_usage_fields(out, point->gets);
            add_usage_fields(out, point->scans);
            add_text_field(out, sl_text_of(run->start, "name"));
            sl_buffer_printf(out, "\n");
        }
    }
}

void sl_write_accesses_csv(sl_buffer *out, const sl_runs *runs)
{
    sl_buffer_printf(out, "time,block,size,hit,kind,traffic,run,table,scan\n");
    int64_t earlier_calls = 0;
    size_t earlier_blocks = 0;
    for (size_t i = 0; i < runs->count; i++) {
        const sl_observation *seen = runs->items[i].seen;
        for (size_t j = 0; j < seen->accesses.count; j++) {
            const sl_access *access = &seen->accesses.items[j];
            const sl_seen_block *block = access->block;
            if (block->kind == SL_KIND_UNKNOWN) /* it could not be read */
                continue;
            sl_buffer_printf(out, "%" PRId64 ",%zu,%zu,%d,%s,%s,%zu", earlier_calls + access->call,
                             earlier_blocks + block->number, block->size, access->hit,
                             sl_block_kind_name(block->kind), sl_traffic_name(access->traffic),
                             runs->items[i].number);
            add_text_field(out, seen->tables.items[block->table].name);
            const sl_seen_scan *scan = access->scan == SL_NO_SCAN ? NULL : &seen->scans.items[access->scan];
            const char *name = scan && !scan->shares_name ? sl_scan_name(scan->step) : NULL;
            add_text_field(out, scan && !name ? sl_say_scan(scan).text : name);
            sl_buffer_printf(out, "\n");
        }
        earlier_calls += sl_observed_calls(seen);
        earlier_blocks += seen->blocks.count;
    }
}
