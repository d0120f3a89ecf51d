/* Gets on a small table, before and after full scans of a large one. */
#include "src/lab/lab.h"

#define CACHE_BYTES "920000" /* about 200 blocks */

enum {
    BLOCK_SIZE = 4096,
    VALUE_SIZE = 1000,
    ROWS_PER_BLOCK = 4,
    HOT_GETS = 40,
    BIG_ROWS = 3200,
    SCANS = 7,
    ROWS_PER_CALL = 100,
    ROWS_PER_TURN = 200,
};

typedef enum phase {
    COLD,
    BEFORE,
    DURING,
    AFTER,
    PHASE_COUNT,
} phase;

typedef struct cache_use {
    long hits, misses, evicted;
} cache_use;

typedef struct trial {
    cache_use hot[PHASE_COUNT];
    long hot_blocks, blocks_scans_read;
} trial;

static const char *const scanners[SCANS] = {"s0", "s1", "s2", "s3", "s4", "s5", "s6"};

static void make_table(sl_lab *lab, const char *table, int rows)
{
    sl_lab_step(lab, "{ss ss s[{ss si ss}]}", "op", "create", "table", table, "families", "NAME", "f",
                "BLOCKSIZE", BLOCK_SIZE, "BLOOMFILTER", "NONE");
    sl_lab_step(lab, "{ss ss ss si s[s] si si}", "op", "load", "table", table, "prefix", "row", "rows", rows,
                "columns", "f:q", "value_bytes", VALUE_SIZE, "ts", 1);
    sl_lab_step(lab, "{ss ss}", "op", "flush", "table", table);
}

/* One row from the inside of each block. Returns how many blocks the cache gained. */
static long get_hot_rows(sl_lab *lab)
{
    json_t *rows = json_array();
    for (int i = 0; rows && i < HOT_GETS; i++) {
        if (json_array_append_new(rows, json_sprintf("row%08d", i * ROWS_PER_BLOCK + 1)) != 0) {
            json_decref(rows);
            rows = NULL;
        }
    }
    const json_t *answer =
        sl_lab_step(lab, "{ss ss so sb}", "op", "get", "table", "hot", "rows", rows, "quiet", true);
    return sl_lab_number(json_object_get(answer, "cache"), "blocks");
}

/* Returns how many blocks the scans read from the file. */
static long scan_in_turns(sl_lab *lab, bool cache_blocks)
{
    for (int i = 0; i < SCANS; i++)
        sl_lab_step(lab, "{ss ss ss si so*}", "op", "open", "table", "big", "scanner", scanners[i], "caching",
                    ROWS_PER_CALL, "cache_blocks", cache_blocks ? NULL : json_false());
    for (int turn = 0; turn < SCANS * BIG_ROWS / ROWS_PER_TURN; turn++)
        sl_lab_step(lab, "{ss ss si sb}", "op", "next", "scanner", scanners[turn % SCANS], "n", ROWS_PER_TURN,
                    "quiet", true);
    long blocks = 0;
    for (int i = 0; i < SCANS; i++) {
        sl_lab_step(lab, "{ss ss sb}", "op", "next", "scanner", scanners[i], "quiet", true);
        const json_t *closed = sl_lab_step(lab, "{ss ss}", "op", "close", "scanner", scanners[i]);
        blocks += sl_lab_number(json_object_get(closed, "metrics"), "BLOCK_READ_OPS_COUNT");
    }
    return blocks;
}

/* Since the last reading. */
static cache_use read_hot_counters(sl_lab *lab)
{
    const json_t *answer = sl_lab_step(lab, "{ss ss sb}", "op", "counters", "table", "hot", "reset", true);
    const json_t *all = json_object_get(json_object_get(answer, "counters"), "all");
    return (cache_use){sl_lab_number(all, "hits"), sl_lab_number(all, "misses"),
                       sl_lab_number(all, "blocks_lost")};
}

static trial run_trial(sl_lab *lab, bool cache_blocks)
{
    trial seen;
    sl_lab_step(lab, "{ss s{ss}}", "op", "start", "config", "hfile.block.cache.memory.size", CACHE_BYTES);
    make_table(lab, "hot", HOT_GETS * ROWS_PER_BLOCK);
    make_table(lab, "big", BIG_ROWS);
    seen.hot_blocks = get_hot_rows(lab);
    seen.hot[COLD] = read_hot_counters(lab);
    get_hot_rows(lab);
    seen.hot[BEFORE] = read_hot_counters(lab);
    seen.blocks_scans_read = scan_in_turns(lab, cache_blocks);
    seen.hot[DURING] = read_hot_counters(lab);
    get_hot_rows(lab);
    seen.hot[AFTER] = read_hot_counters(lab);
    return seen;
}

static void print_setting(FILE *out)
{
    fprintf(
        out,
        "Cache pollution: what full scans of one table do to the gets on another\n\n"
        "An application keeps getting the same %d rows of the table \"hot\". Then %d full scans take turns\n"
        "over the table \"big\", which has %d rows of %d bytes. Both tables share one block cache of\n"
        "%s bytes. The experiment runs twice: the scans cache their blocks (the default), then do not.\n\n",
        HOT_GETS, SCANS, BIG_ROWS, VALUE_SIZE, CACHE_BYTES);
}

static void print_table(FILE *out, const trial *cached, const trial *uncached)
{
    static const char *const phases[PHASE_COUNT] = {"first gets, cache empty", "gets before the scans",
                                                    "while the scans run", "gets after the scans"};
    static const char counters[] = "hits  misses  evicted";
    fprintf(out, "  %-30s%26s%26s\n", "", "cacheBlocks=true", "cacheBlocks=false");
    fprintf(out, "  %-30s%26s%26s\n", "Blocks of \"hot\"", counters, counters);
    for (int i = 0; i < PHASE_COUNT; i++) {
        const cache_use *with = &cached->hot[i], *without = &uncached->hot[i];
        fprintf(out, "    %-28s%9ld%8ld%9ld%9ld%8ld%9ld\n", phases[i], with->hits, with->misses,
                with->evicted, without->hits, without->misses, without->evicted);
    }
    fprintf(out, "\n  %-30s%26ld%26ld\n\n", "Blocks of \"big\" read from disk", cached->blocks_scans_read,
            uncached->blocks_scans_read);
}

static double hit_percentage(cache_use use)
{
    return 100.0 * (double)use.hits / (double)(use.hits + use.misses);
}

static void print_outcome(FILE *out, const char *setting, const trial *seen)
{
    fprintf(out,
            "With cacheBlocks=%s the scans evicted %ld of %ld hot blocks. The hit rate was %.0f%%, then "
            "%.0f%%.\n",
            setting, seen->hot[DURING].evicted, seen->hot_blocks, hit_percentage(seen->hot[BEFORE]),
            hit_percentage(seen->hot[AFTER]));
}

void sl_lab_pollution(sl_lab *lab)
{
    trial cached = run_trial(lab, true);
    trial uncached = run_trial(lab, false);
    if (!sl_lab_ok(lab))
        return;
    print_setting(lab->out);
    print_table(lab->out, &cached, &uncached);
    print_outcome(lab->out, "true", &cached);
    print_outcome(lab->out, "false", &uncached);
    fprintf(
        lab->out,
        "The price: scans that cache nothing cannot share their reads, and read %.1f times as many blocks.\n",
        (double)uncached.blocks_scans_read / (double)cached.blocks_scans_read);
}
