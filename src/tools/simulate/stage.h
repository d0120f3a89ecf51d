/* The real engine, with a workload's tables. It makes each call at once, and says what the call had to do.
 * simulation.c then works out how long that takes. */
#ifndef SRC_TOOLS_SIMULATE_STAGE_H
#define SRC_TOOLS_SIMULATE_STAGE_H

#include <stdio.h>

#include "src/tools/simulate/layout.h"
#include "store/files/read_watcher.h"

typedef struct sl_stage sl_stage;

/* What calls have done. Blocks are data blocks; `hits`, `misses` and `evicted` are HBase's counters. */
typedef struct sl_effort {
    int64_t rows, cells, block_bytes;
    int64_t blocks_hit, blocks_read;
    int64_t hits, misses, evicted;
} sl_effort;

/* A block of any kind that was not in the cache. */
typedef struct sl_disk_read {
    uint64_t file;
    int64_t offset, file_size;
    uint32_t size;
    bool streamed; /* by a scan that has a stream of its own, and is going forwards through the data */
} sl_disk_read;

typedef struct sl_made_call {
    sl_effort effort;
    size_t end_of_reads;
} sl_made_call;

/* What a client had the server do. A scan's client may make several calls to get one batch of rows. */
typedef struct sl_errand {
    SL_VECTOR(sl_made_call) calls;
    SL_VECTOR(sl_disk_read) reads;
} sl_errand;

void sl_errand_free(sl_errand *errand);

typedef struct sl_stage_setup {
    const sl_workload *workload;
    const sl_layouts *layouts;
    bool of_snapshots; /* the jobs that read files past the server */
    FILE *steps;       /* gets each step that does the same on real tables; may be NULL */
    void (*note_fetch)(const sl_watched_fetch *fetch); /* for a trace of the blocks; may be NULL */
} sl_stage_setup;

/* Why a workload's steps could not be replayed, or NULL. */
const char *sl_steps_problem(const sl_workload *workload);

/* Close it also after a failure, once its scanners are closed. Closing accepts NULL. */
sl_status sl_stage_open(sl_stage_setup setup, sl_stage **out, sl_error *err);
void sl_stage_close(sl_stage *stage);

/* `table` is an index into the workload's tables. These replace what the errand held. */
sl_status sl_stage_get(sl_stage *stage, const sl_flow *flow, size_t table, int64_t row, sl_errand *errand,
                       sl_error *err);
sl_status sl_stage_put(sl_stage *stage, size_t table, int64_t row, int64_t now, sl_errand *errand,
                       sl_error *err);

typedef struct sl_stage_scan {
    sl_scanner *scanner;
    size_t number;
    bool reversed;
} sl_stage_scan;

sl_status sl_stage_open_scan(sl_stage *stage, const sl_flow *flow, size_t table, sl_stage_scan *scan,
                             sl_error *err);

/* Has the client fill its cache of results once. It makes no call when the scan is over. */
sl_status sl_stage_fetch(sl_stage *stage, const sl_stage_scan *scan, sl_errand *errand, sl_error *err);

/* Accepts one that is closed or zeroed. */
void sl_stage_close_scan(sl_stage *stage, sl_stage_scan *scan);

/* For a cache whose policy follows the clock. */
sl_status sl_stage_tell_time(sl_stage *stage, int64_t now, sl_error *err);

/* By the workload's tables. */
const int64_t *sl_stage_cached_bytes(const sl_stage *stage);
sl_cache_stats sl_stage_cache_stats(const sl_stage *stage);

#endif
