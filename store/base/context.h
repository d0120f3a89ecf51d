/* What all the stores of one server share. */
#ifndef STORE_BASE_CONTEXT_H
#define STORE_BASE_CONTEXT_H

#include "blockcache/cache.h"
#include "store/base/buffer.h"
#include "store/base/file.h"

/* These only grow; the server tells whose they are by reading them before and after a call. */
typedef struct sl_io_counters {
    uint64_t block_reads;
    uint64_t file_bytes, cache_bytes, memstore_bytes;
} sl_io_counters;

/* See store/shortcuts/shortcuts.h. */
typedef enum sl_shortcut {
    SL_FILE_BOUNDS,
    SL_KEY_SAMPLES,
    SL_CELL_RUN,
    SL_PASSED_CELLS,
    SL_ROW_RUN,
    SL_REVERSED_ROW_RUN,
    SL_MERGED_RUN,
    SL_DROPPED_RUN,
    SL_PLAIN_GET,
    SL_BORROWED_BLOCK,
    SL_EARLY_RELEASE,
    SL_SHORTCUT_COUNT,
} sl_shortcut;

typedef struct sl_store_context {
    const sl_env *env;
    const sl_allocator *memory;
    sl_cache *cache;
    bool sync_files;
    _Atomic bool interrupted; /* see sl_interrupt() */
    sl_io_counters io;
    struct sl_arena *spare_memory;        /* what flushed memstores leave to the next ones; may be NULL */
    sl_buffer bloom_key;                  /* scratch */
    const struct sl_shortcuts *shortcuts; /* NULL turns them all off, as a test does */
    struct sl_read_watcher *watcher;      /* NULL but in a simulation */
    uint64_t shortcuts_taken[SL_SHORTCUT_COUNT];
} sl_store_context;

#endif
