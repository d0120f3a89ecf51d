/* What one run of a scenario did to the cache, gathered by listening to it. */
#ifndef SRC_TOOLS_REPORT_OBSERVATION_H
#define SRC_TOOLS_REPORT_OBSERVATION_H

#include <jansson.h>

#include "blockcache/key_table.h"
#include "blockcache/pool.h"
#include "src/observe/history.h"

enum {
    SL_MOST_SLICES = 128,
    SL_MOST_MILESTONES = 12,
    SL_MOST_SEEN_TABLES = 32, /* the last stands for all the rest */
};

typedef struct sl_usage {
    int64_t calls, hits, reads;
} sl_usage;

static inline void sl_usage_add(sl_usage *to, sl_usage more)
{
    *to = (sl_usage){to->calls + more.calls, to->hits + more.hits, to->reads + more.reads};
}

static inline int64_t sl_usage_blocks(sl_usage usage)
{
    return usage.hits + usage.reads;
}

/* Some of the calls that gets and scans made. */
typedef struct sl_period {
    sl_usage gets, scans;
} sl_period;

typedef struct sl_slice {
    sl_period period;
    int64_t blocks[SL_MOST_SEEN_TABLES]; /* in the cache at its end */
} sl_slice;

/* A step that has a name, and is no scan's first. */
typedef struct sl_milestone {
    const char *name;
    int64_t calls_before;
} sl_milestone;

typedef struct sl_seen_table {
    uint64_t id;
    const char *name;
} sl_seen_table;

/* A scan as the scenario has it, whatever number of scanners the server opened for it. */
typedef struct sl_seen_scan {
    const json_t *step;     /* that began it */
    size_t line, last_line; /* the last is of its latest call */
    uint64_t number;        /* in the server's history; 0 until it has made a call */
    json_t *warnings;       /* NULL for none */
    bool shares_name;
    bool repeats_name; /* it is not the first with its name */
    sl_counts counts;
    int64_t reported_reads;                /* the blocks from disk that the client's scan metrics count */
    int64_t cached;                        /* blocks that it brought into the cache */
    int64_t evicted_from_gets, read_again; /* blocks that gets had used, and those that they then missed */
    bool evicted_twice;                    /* one of them had been evicted from the gets before */
    size_t victim;                         /* the table that it took the last of those from */
} sl_seen_scan;

typedef struct sl_seen_block {
    sl_key_node node; /* first */
    size_t number, table;
    sl_block_kind kind; /* unknown until it has been read */
    size_t size, lru_weight;
    bool used_by_gets;    /* since it came into the cache */
    bool lost_by_gets;    /* evicted after that, and not cached since */
    bool lost_before;     /* to a scan, at any time */
    size_t evicting_scan; /* an index, or SL_NO_SCAN */
} sl_seen_block;

#define SL_NO_SCAN SIZE_MAX

typedef struct sl_access {
    const sl_seen_block *block;
    int64_t call; /* gets and scan calls that had ended before */
    size_t scan;
    sl_traffic traffic;
    bool hit;
} sl_access;

typedef struct sl_observation {
    /* Set before it begins. */
    bool keeps_accesses;
    int64_t harm_from; /* gets before `after_harm`. If negative, it is set when a scan first evicts their
                          block. */

    sl_period whole, after_harm;
    bool cached_data; /* a data block came into the cache */
    sl_slice slices[SL_MOST_SLICES];
    size_t slice_count;
    int64_t calls_per_slice;
    sl_milestone milestones[SL_MOST_MILESTONES];
    size_t milestone_count;
    size_t calm_line; /* of the last get before a scan evicted a block that gets had used */
    bool harmed;
    int64_t read_again; /* blocks that gets had used, lost to anyone, and missed */

    SL_VECTOR(sl_seen_table) tables; /* in the order in which their blocks were met */
    SL_VECTOR(sl_seen_scan) scans;
    int64_t scans_that_called;
    SL_VECTOR(size_t) scanners; /* each one's scan, by its id less one */
    SL_VECTOR(sl_seen_block *) blocks;
    SL_VECTOR(sl_access) accesses;

    sl_pool pool; /* holds all but the JSON. Once it has `failed`, the observation is incomplete. */
    sl_arena arena;
    sl_key_table blocks_by_key;
    json_t *scans_by_name; /* the index of the first with each */
    sl_history *history;   /* the server's, which only this thread calls */
    uint64_t last_scanner_id, warnings_given;
    size_t line, running_scan;
    int64_t cached[SL_MOST_SEEN_TABLES];
} sl_observation;

/* NULL when memory has run out. */
sl_observation *sl_observation_new(const sl_allocator *memory);

/* Accepts NULL. */
void sl_observation_free(sl_observation *self);

/* The server has just been started, and is closed before the observation is freed. False when memory has run
 * out. */
bool sl_observation_begin(sl_observation *self, const sl_view *view);

/* Around each step, which outlives the observation. */
void sl_observation_before_step(sl_observation *self, const json_t *step, size_t line);
void sl_observation_after_step(sl_observation *self);

/* NULL for a scanner that is unknown. */
const sl_seen_scan *sl_observed_scan(const sl_observation *self, int64_t scanner_id);

bool sl_scan_costs_more(const sl_seen_scan *a, const sl_seen_scan *b);

static inline int64_t sl_observed_calls(const sl_observation *self)
{
    return self->whole.gets.calls + self->whole.scans.calls;
}

#endif
