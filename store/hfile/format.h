/* The choices that an HFile records about itself. The values are those on disk. */
#ifndef STORE_HFILE_FORMAT_H
#define STORE_HFILE_FORMAT_H

#include "store/base/types.h"

enum {
    SL_BLOCK_HEADER_SIZE = 33,
    SL_MAX_BLOCK_SIZE = 64 * 1024 * 1024, /* of a payload, uncompressed and also decoded */
};

typedef enum sl_compression {
    SL_COMPRESSION_GZ = 1,
    SL_COMPRESSION_NONE = 2,
    SL_COMPRESSION_SNAPPY = 3,
    SL_COMPRESSION_LZ4 = 4,
    SL_COMPRESSION_ZSTD = 6,
} sl_compression;

typedef enum sl_encoding {
    SL_ENCODING_NONE = 0,
    SL_ENCODING_PREFIX = 2,
    SL_ENCODING_DIFF = 3,
    SL_ENCODING_FAST_DIFF = 4,
    SL_ENCODING_ROW_INDEX_V1 = 7,
} sl_encoding;

typedef enum sl_checksum {
    SL_CHECKSUM_NULL = 0,
    SL_CHECKSUM_CRC32 = 1,
    SL_CHECKSUM_CRC32C = 2,
} sl_checksum;

typedef enum sl_bloom_type {
    SL_BLOOM_NONE,
    SL_BLOOM_ROW,
    SL_BLOOM_ROWCOL,
    SL_BLOOM_ROW_PREFIX,
} sl_bloom_type;

/* What a reader must know to make sense of a file's blocks. */
typedef struct sl_block_format {
    sl_compression compression;
    sl_encoding encoding;
    bool has_tags, compressed_tags, has_sequence_ids;
    bool meta_order; /* the rows are sorted as in hbase:meta, so their order is not checked */
} sl_block_format;

/* HBase's names, indexed by value, with NULL in the gaps. */
typedef struct sl_names {
    const char *const *names;
    size_t count;
} sl_names;

extern const sl_names sl_compression_names, sl_encoding_names, sl_checksum_names, sl_bloom_type_names;

/* NULL for a value that has no name. */
const char *sl_names_get(const sl_names *names, uint64_t value);

/* The value with this name in any letter case, or -1. */
int sl_names_find(const sl_names *names, sl_bytes name);

#endif
