#include "store/hfile/format.h"

#include <strings.h>

#include "store/base/bytes.h"

static const char *const compressions[] = {
    [SL_COMPRESSION_GZ] = "GZ",   [SL_COMPRESSION_NONE] = "NONE", [SL_COMPRESSION_SNAPPY] = "SNAPPY",
    [SL_COMPRESSION_LZ4] = "LZ4", [SL_COMPRESSION_ZSTD] = "ZSTD",
};

static const char *const encodings[] = {
    [SL_ENCODING_NONE] = "NONE",
    [SL_ENCODING_PREFIX] = "PREFIX",
    [SL_ENCODING_DIFF] = "DIFF",
    [SL_ENCODING_FAST_DIFF] = "FAST_DIFF",
    [SL_ENCODING_ROW_INDEX_V1] = "ROW_INDEX_V1",
};

static const char *const checksums[] = {
    [SL_CHECKSUM_NULL] = "NULL",
    [SL_CHECKSUM_CRC32] = "CRC32",
    [SL_CHECKSUM_CRC32C] = "CRC32C",
};

static const char *const bloom_types[] = {
    [SL_BLOOM_NONE] = "NONE",
    [SL_BLOOM_ROW] = "ROW",
    [SL_BLOOM_ROWCOL] = "ROWCOL",
    [SL_BLOOM_ROW_PREFIX] = "ROWPREFIX_FIXED_LENGTH",
};

const sl_names sl_compression_names = {compressions, SL_COUNT_OF(compressions)};
const sl_names sl_encoding_names = {encodings, SL_COUNT_OF(encodings)};
const sl_names sl_checksum_names = {checksums, SL_COUNT_OF(checksums)};
const sl_names sl_bloom_type_names = {bloom_types, SL_COUNT_OF(bloom_types)};

const char *sl_names_get(const sl_names *names, uint64_t value)
{
    return value < names->count ? names->names[value] : NULL;
}

int sl_names_find(const sl_names *names, sl_bytes name)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *known = names->names[i];
        if (known && strlen(known) == name.size &&
            strncasecmp(known, (const char *)name.data, name.size) == 0)
            return (int)i;
    }
    return -1;
}
