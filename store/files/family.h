/* How one column family keeps, writes and caches its cells. */
#ifndef STORE_FILES_FAMILY_H
#define STORE_FILES_FAMILY_H

#include "store/base/jvm_sizes.h"
#include "store/base/row_order.h"
#include "store/hfile/writer.h"

enum {
    SL_MAX_CELL_SIZE = 32 * 1024 * 1024, /* qualifier and value */
};

typedef enum sl_keep_deleted {
    SL_KEEP_DELETED_FALSE,
    SL_KEEP_DELETED_TRUE,
    SL_KEEP_DELETED_TTL,
} sl_keep_deleted;

typedef struct sl_cache_policy {
    bool absent; /* the server has no cache, not even for index and bloom blocks */
    bool data_on_read, in_memory;
    bool packed; /* data blocks weigh what they do on disk, because HBase caches them compressed */
    bool data_on_write, index_on_write, blooms_on_write;
    bool compacted_on_write;
    int64_t compacted_on_write_limit; /* on the size of a compaction's input */
    bool prefetch;
    int32_t least_pooled_size; /* from here up, HBase reads a block off the heap unless the LRU cache is to
                                  have it */
    uint64_t owner;            /* the tag on this family's blocks */
    size_t table_name_size;    /* a block cached on write weighs it */
} sl_cache_policy;

typedef enum sl_compaction_kind {
    SL_COMPACT_EXPLORING,
    SL_COMPACT_BY_RATIO,
    SL_COMPACT_FIFO,
} sl_compaction_kind;

/* Which files a compaction takes, and how it compresses them. */
typedef struct sl_compaction_policy {
    sl_compaction_kind kind;
    int32_t min_files, max_files;
    int32_t blocking_files; /* with this many, a cheap compaction comes before a thorough one */
    int64_t min_size, max_size;
    float ratio;
    struct {
        int32_t start_hour, end_hour;
        int64_t max_size;
        float ratio;
    } off_peak;
    int64_t major_period_ms; /* 0 for never */
    sl_compression major_compression, minor_compression;
} sl_compaction_policy;

typedef struct sl_family {
    char name[SL_MAX_FAMILY_SIZE + 1]; /* a legal name holds no zero byte */
    uint8_t name_size;
    sl_row_order row_order; /* the same in all of a table's families */
    int32_t max_versions, min_versions;
    int64_t ttl_ms;    /* SL_LATEST for ever */
    bool new_versions; /* NEW_VERSION_BEHAVIOR */
    bool mob;
    int64_t mob_threshold;
    sl_keep_deleted keep_deleted;
    int64_t keep_markers_ms; /* how long a compaction spares delete markers */
    bool drop_expired_files;
    bool skips_wal; /* so that a cell may get no sequence id */

    int64_t max_row_size;
    bool always_pread;
    int64_t pread_max_bytes;
    int64_t cells_per_time_check;

    sl_jvm_chunks chunks;
    sl_cache_policy cache;
    sl_compaction_policy compaction;
    sl_hfile_options file;
} sl_family;

static inline sl_bytes sl_family_name(const sl_family *family)
{
    return (sl_bytes){(const uint8_t *)family->name, family->name_size};
}

#endif
