#include "src/tools/report/story.h"

#include "src/tools/report/steps.h"

typedef struct blame {
    const sl_seen_scan *worst; /* NULL if no scan evicted a block that gets had used */
    int64_t scans, evicted, read_again;
    bool twice;
} blame;

static blame find_blame(const sl_observation *seen)
{
    blame found = {0};
    for (size_t i = 0; i < seen->scans.count; i++) {
        const sl_seen_scan *scan = &seen->scans.items[i], *worst = found.worst;
        if (scan->evicted_from_gets == 0)
            continue;
        found.scans++;
        found.twice |= scan->evicted_twice;
        found.evicted += scan->evicted_from_gets;
        found.read_again += scan->read_again;
        if (!worst || scan->read_again > worst->read_again ||
            (scan->read_again == worst->read_again && scan->evicted_from_gets > worst->evicted_from_gets))
            found.worst = scan;
    }
    return found;
}

static sl_words table_of(const sl_seen_scan *scan)
{
    const char *table = sl_text_of(scan->step, "table");
    return table ? sl_say("\"%s\"", sl_say_name(table).text) : sl_say("its table");
}

static bool same_table(const sl_seen_scan *a, const sl_seen_scan *b)
{
    return sl_bytes_equal(sl_text(sl_text_of(a->step, "table")), sl_text(sl_text_of(b->step, "table")));
}

static int64_t blocks_passed(const sl_seen_scan *scan)
{
    return scan->counts.of[SL_HITS] + scan->counts.of[SL_BLOCK_READ_OPS_COUNT];
}

/* Whose insert sets off an eviction is chance. So a scan shares the blame if it cached about as much
 * meanwhile, or if it ran beside the worst and would have cached the same blocks. */
static bool shares_blame(const sl_observation *seen, const sl_seen_scan *scan, const sl_seen_scan *worst)
{
    if (scan == worst)
        return true;
    bool in_time = scan->line <= worst->last_line && scan->last_line >= seen->calm_line;
    if (2 * scan->cached >= worst->cached && (in_time || scan->evicted_from_gets > 0))
        return true;
    return in_time && scan->last_line >= worst->line && same_table(scan, worst) &&
           2 * blocks_passed(scan) >= blocks_passed(worst) && sl_flag_of(scan->step, "cache_blocks", true);
}

/* Takes those that it names out of `found`. */
static void tell_culprits(sl_buffer *out, const sl_observation *seen, blame *found)
{
    const sl_seen_scan *worst = found->worst, *first = NULL, *last = worst;
    int64_t count = 0, evicted = 0;
    bool one_table = true;
    for (const sl_seen_scan *scan = seen->scans.items; scan < seen->scans.items + seen->scans.count; scan++) {
        if (!shares_blame(seen, scan, worst))
            continue;
        first = first ? first : scan;
        last = scan;
        count++;
        evicted += scan->evicted_from_gets;
        found->scans -= scan->evicted_from_gets > 0;
        one_table &= same_table(scan, worst);
    }
    found->evicted -= evicted;
    if (count > 1)
        sl_buffer_printf(out, "%s of %s, %s %s %s, together", sl_say_many(count, "scan").text,
                         one_table ? table_of(worst).text : "several tables", sl_say_scan(first).text,
                         count > 2 ? "to" : "and", sl_say_scan(last).text);
    else
        sl_buffer_printf(out, "Scan %s of %s", sl_say_scan(worst).text, table_of(worst).text);
    sl_buffer_printf(out, " evicted %s that gets on \"%s\" had used", sl_say_many(evicted, "block").text,
                     seen->tables.items[worst->victim].name);
}

static void tell_pollution(sl_buffer *out, const sl_run *run, blame found)
{
    tell_culprits(out, run->seen, &found);
    if (found.scans > 0)
        sl_buffer_printf(out, ", and %s evicted %s more", sl_say_many(found.scans, "other scan").text,
                         sl_say_count(found.evicted).text);
    if (found.twice)
        sl_buffer_printf(out, ", counting a block each time that it left");
    if (found.read_again == 0) {
        sl_buffer_printf(out, ". No get had to read one of them again.");
        return;
    }
    const sl_period *after = &run->seen->after_harm;
    sl_buffer_printf(out, ". The gets that followed read %s of them from disk again: their hit ratio was %s.",
                     sl_say_count(found.read_again).text, sl_say_hit_ratio(after->gets).text);
}

static void tell_gets(sl_buffer *out, const sl_observation *seen)
{
    sl_usage gets = seen->whole.gets;
    sl_buffer_printf(out, "%s ", sl_say_many(gets.calls, "get").text);
    if (sl_usage_blocks(gets) == 0) {
        sl_buffer_printf(out, "needed no block of any file.");
        return;
    }
    sl_buffer_printf(out, "read %s from disk, with a hit ratio of %s. ",
                     sl_say_many(gets.reads, "block").text, sl_say_hit_ratio(gets).text);
    if (!seen->cached_data)
        sl_buffer_printf(out, "No data block was cached.");
    else if (seen->read_again > 0)
        sl_buffer_printf(out,
                         "%s of those reads fetched a block that had been evicted, though not by a scan.",
                         sl_say_count(seen->read_again).text);
    else
        sl_buffer_printf(out, "No block was evicted that a get needed again.");
}

static void tell_scan_cost(sl_buffer *out, const sl_seen_scan *scan)
{
    const int64_t *counts = scan->counts.of;
    sl_buffer_printf(
        out, "went through %s and %s to send %s in %s.", sl_say_many(counts[SL_ROWS_SCANNED], "row").text,
        sl_say_many(counts[SL_HITS] + counts[SL_BLOCK_READ_OPS_COUNT], "block").text,
        sl_say_many(counts[SL_RESULTS], "result").text, sl_say_many(counts[SL_RPC_CALLS], "call").text);
}

static void tell_scans(sl_buffer *out, const sl_observation *seen)
{
    const sl_seen_scan *costliest = seen->scans.items, *cheapest = NULL;
    for (const sl_seen_scan *scan = costliest; scan < seen->scans.items + seen->scans.count; scan++) {
        if (sl_scan_costs_more(scan, costliest))
            costliest = scan;
        if (scan->counts.of[SL_RESULTS] > 0 && (!cheapest || sl_scan_costs_more(cheapest, scan)))
            cheapest = scan;
    }
    if (seen->scans_that_called == 1)
        sl_buffer_printf(out, "Scan %s ", sl_say_scan(costliest).text);
    else
        sl_buffer_printf(out, "%s read %s from disk. The costliest, %s, ",
                         sl_say_many(seen->scans_that_called, "scan").text,
                         sl_say_many(seen->whole.scans.reads, "block").text, sl_say_scan(costliest).text);
    tell_scan_cost(out, costliest);
    if (cheapest && sl_scan_costs_more(costliest, cheapest)) {
        sl_buffer_printf(out, " The cheapest that found anything, %s, ", sl_say_scan(cheapest).text);
        tell_scan_cost(out, cheapest);
    }
}

void sl_tell_outcome(sl_buffer *out, const sl_run *run)
{
    const sl_observation *seen = run->seen;
    blame found = find_blame(seen);
    bool has_gets = seen->whole.gets.calls > 0, has_scans = seen->scans_that_called > 0;
    if (found.worst) {
        tell_pollution(out, run, found);
        return;
    }
    if (has_gets)
        tell_gets(out, seen);
    if (has_gets && has_scans)
        sl_buffer_printf(out, " ");
    if (has_scans)
        tell_scans(out, seen);
    if (!has_gets && !has_scans)
        sl_buffer_printf(out, "No get or scan reached the server, so there is nothing to draw.");
}

static void tell_uncached(sl_buffer *out, const sl_run *run)
{
    const sl_observation *seen = run->seen, *remedied = run->remedied;
    if (remedied->whole.gets.reads >= seen->whole.gets.reads) {
        sl_buffer_printf(out, "Scanning with cacheBlocks=false would not have spared the gets a read.");
        return;
    }
    sl_buffer_printf(out, "Scanning with cacheBlocks=false would have %s: those gets' hit ratio becomes %s, ",
                     remedied->read_again == 0 ? "prevented it" : "helped",
                     sl_say_hit_ratio(remedied->after_harm.gets).text);
    if (remedied->whole.scans.reads > seen->whole.scans.reads)
        sl_buffer_printf(out, "but scans then read %s from disk instead of %s.",
                         sl_say_many(remedied->whole.scans.reads, "block").text,
                         sl_say_count(seen->whole.scans.reads).text);
    else
        sl_buffer_printf(out, "and scans read no more than before.");
}

void sl_tell_remedy(sl_buffer *out, const sl_run *run)
{
    if (run->remedied)
        tell_uncached(out, run);
    for (size_t i = 0; i < run->curve.count && run->seen->read_again > 0; i++) {
        const sl_curve_point *point = &run->curve.items[i];
        if (point->cache.kind == run->cache.kind && point->cache.bytes > run->cache.bytes &&
            point->read_again == 0) {
            sl_buffer_printf(out, "%sA cache of %s instead of %s would have kept the gets' blocks.",
                             run->remedied ? " " : "", sl_say_bytes(point->cache.bytes).text,
                             sl_say_bytes(run->cache.bytes).text);
            return;
        }
    }
}

size_t sl_group_warnings(const sl_run *run, sl_warning_group groups[SL_MOST_WARNINGS])
{
    size_t count = 0, i;
    bool more = false;
    for (size_t scan = 0; scan < run->seen->scans.count; scan++) {
        const json_t *warning;
        json_array_foreach (run->seen->scans.items[scan].warnings, i, warning) {
            const char *message = sl_text_of(warning, "message");
            size_t at = 0;
            while (at < count && strcmp(groups[at].message, message) != 0)
                at++;
            if (at < count)
                groups[at].scans++;
            else if (count < SL_MOST_WARNINGS)
                groups[count++] = (sl_warning_group){message, &run->seen->scans.items[scan], 1};
            else
                more = true;
        }
    }
    return count + more;
}

sl_words sl_say_warned(const sl_warning_group *group)
{
    sl_words first = sl_say("Scan %s", sl_say_scan(group->first).text);
    return group->scans == 1 ? first
                             : sl_say("%s and %s", first.text, sl_say_many(group->scans - 1, "other").text);
}
