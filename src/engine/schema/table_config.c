#include "src/engine/schema/table_config.h"

#include <strings.h>

enum {
    KIB = 1024,
    MIB = 1024 * 1024,
    DEFAULT_FLUSH_SIZE = 128 * MIB,
    FOR_EVER = INT32_MAX,
};

static const char *const family_attributes[] = {"BLOCKCACHE",
                                                "BLOCKSIZE",
                                                "BLOOMFILTER",
                                                "CACHE_BLOOMS_ON_WRITE",
                                                "CACHE_DATA_ON_WRITE",
                                                "CACHE_INDEX_ON_WRITE",
                                                "COMPRESSION",
                                                "COMPRESSION_COMPACT",
                                                "COMPRESSION_COMPACT_MAJOR",
                                                "COMPRESSION_COMPACT_MINOR",
                                                "COMPRESS_TAGS",
                                                "DATA_BLOCK_ENCODING",
                                                "DFS_REPLICATION",
                                                "ENCRYPTION",
                                                "EVICT_BLOCKS_ON_CLOSE",
                                                "INDEX_BLOCK_ENCODING",
                                                "IN_MEMORY",
                                                "IN_MEMORY_COMPACTION",
                                                "IS_MOB",
                                                "KEEP_DELETED_CELLS",
                                                "MIN_VERSIONS",
                                                "MOB_THRESHOLD",
                                                "NEW_VERSION_BEHAVIOR",
                                                "PREFETCH_BLOCKS_ON_OPEN",
                                                "REPLICATION_SCOPE",
                                                "STORAGE_POLICY",
                                                "TTL",
                                                "VERSIONS"};
static const char *const table_attributes[] = {"COMPACTION_ENABLED",    "DURABILITY",         "FLUSH_POLICY",
                                               "MAX_FILESIZE",          "MEMSTORE_FLUSHSIZE", "MERGE_ENABLED",
                                               "NORMALIZATION_ENABLED", "PRIORITY",           "READONLY",
                                               "REGION_REPLICATION",    "SPLIT_ENABLED",      "SPLIT_POLICY"};

const sl_names sl_family_attribute_names = {family_attributes, SL_COUNT_OF(family_attributes)};
const sl_names sl_table_attribute_names = {table_attributes, SL_COUNT_OF(table_attributes)};

/* Refuses what HBase's sanity checks refuse, if they are on. */
typedef struct checked_lookup {
    sl_lookup *values;
    bool sanity_checks;
} checked_lookup;

static void require(checked_lookup lookup, bool holds, const char *key, const char *why)
{
    if (holds || !lookup.sanity_checks || lookup.values->status != SL_OK)
        return;
    sl_lookup_refuse(lookup.values, SL_DO_NOT_RETRY, key, why);
    sl_error_prefix(lookup.values->err, "hbase.table.sanity.checks is on");
}

static int32_t positive_int(sl_lookup *lookup, const char *key, int32_t otherwise)
{
    int32_t value = sl_lookup_int(lookup, key, otherwise);
    if (value <= 0)
        sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key, "but must be positive");
    return value;
}

static int32_t read_ttl_seconds(sl_lookup *lookup)
{
    const char *text = sl_lookup_text(lookup, "TTL");
    return text && strcasecmp(text, "FOREVER") == 0 ? FOR_EVER : sl_lookup_int(lookup, "TTL", FOR_EVER);
}

static void read_retention(checked_lookup checked, sl_family *family)
{
    static const char *const keep_deleted[] = {"FALSE", "TRUE", "TTL"};
    sl_lookup *lookup = checked.values;
    int32_t ttl = read_ttl_seconds(lookup);
    family->ttl_ms = ttl == FOR_EVER || ttl == -1 ? SL_LATEST : (int64_t)ttl * 1000;
    family->max_versions = positive_int(lookup, "VERSIONS", 1);
    family->min_versions = sl_lookup_int(lookup, "MIN_VERSIONS", 0);
    family->keep_deleted = (sl_keep_deleted)sl_lookup_name(
        lookup, "KEEP_DELETED_CELLS", &(sl_names){keep_deleted, SL_COUNT_OF(keep_deleted)}, 0);
    family->keep_markers_ms = sl_lookup_long(lookup, "hbase.hstore.time.to.purge.deletes", 0);
    family->drop_expired_files = sl_lookup_bool(lookup, "hbase.store.delete.expired.storefile", true);
    require(checked, ttl > 0, "TTL", "but must be positive");
    require(checked, family->min_versions >= 0 && family->min_versions <= family->max_versions,
            "MIN_VERSIONS", "but must be from 0 to VERSIONS");
}

static void read_blooms(checked_lookup checked, sl_hfile_options *file)
{
    sl_lookup *lookup = checked.values;
    static const char prefix_key[] = "RowPrefixBloomFilter.prefix_length";
    file->bloom = (sl_bloom_type)sl_lookup_name(lookup, "BLOOMFILTER", &sl_bloom_type_names, SL_BLOOM_ROW);
    if (!sl_lookup_bool(lookup, "io.storefile.bloom.enabled", true))
        file->bloom = SL_BLOOM_NONE;
    file->bloom_prefix_size = sl_lookup_int(lookup, prefix_key, 0);
    if (file->bloom == SL_BLOOM_ROW_PREFIX &&
        (file->bloom_prefix_size <= 0 || file->bloom_prefix_size > SL_MAX_ROW_SIZE))
        sl_lookup_refuse(lookup, SL_DO_NOT_RETRY, prefix_key, "but a prefix bloom filter needs 1 to 32767");
    require(checked, file->bloom != SL_BLOOM_ROW_PREFIX || sl_settings_get(lookup->layers[0], prefix_key),
            prefix_key, "but must be in the family's own configuration");
    file->bloom_block_size = positive_int(lookup, "io.storefile.bloom.block.size", file->bloom_block_size);
    file->bloom_max_fold = sl_lookup_int(lookup, "io.storefile.bloom.max.fold", file->bloom_max_fold);
    file->bloom_error_rate = sl_lookup_float(lookup, "io.storefile.bloom.error.rate", file->bloom_error_rate);
}

static sl_compression read_compression(sl_lookup *lookup)
{
    static const char *const lacking[] = {"LZO", "BZIP2", "LZMA", "BROTLI"};
    static const char *const for_compactions[] = {"COMPRESSION_COMPACT", "COMPRESSION_COMPACT_MAJOR",
                                                  "COMPRESSION_COMPACT_MINOR"};
    if (sl_names_find(&(sl_names){lacking, SL_COUNT_OF(lacking)},
                      sl_text(sl_lookup_text(lookup, "COMPRESSION"))) >= 0)
        sl_lookup_unsupported(lookup, "COMPRESSION", "NONE");
    int compression = sl_lookup_name(lookup, "COMPRESSION", &sl_compression_names, SL_COMPRESSION_NONE);
    for (size_t i = 0; i < SL_COUNT_OF(for_compactions); i++)
        sl_lookup_unsupported(lookup, for_compactions[i], sl_compression_names.names[compression]);
    return (sl_compression)compression;
}

static void read_file_options(checked_lookup checked, sl_hfile_options *file)
{
    sl_lookup *lookup = checked.values;
    *file = sl_hfile_default_options();
    int64_t block_size = sl_lookup_size(lookup, "BLOCKSIZE", file->block_size);
    require(checked, block_size >= KIB && block_size <= (int64_t)16 * MIB, "BLOCKSIZE",
            "but must be from 1 KB to 16 MB");
    if (block_size > SL_MAX_FAMILY_BLOCK_SIZE)
        sl_lookup_refuse(lookup, SL_UNSUPPORTED, "BLOCKSIZE", "but scanlab's blocks stop at 24 MB");
    file->block_size = block_size < 0 ? -1 : (int32_t)block_size;
    file->format.compression = read_compression(lookup);
    file->format.encoding = (sl_encoding)sl_lookup_name(lookup, "DATA_BLOCK_ENCODING", &sl_encoding_names, 0);
    file->format.compressed_tags = sl_lookup_bool(lookup, "COMPRESS_TAGS", true);
    file->checksum = (sl_checksum)sl_lookup_name(lookup, "hbase.hstore.checksum.algorithm",
                                                 &sl_checksum_names, (int)file->checksum);
    file->bytes_per_checksum =
        positive_int(lookup, "hbase.hstore.bytes.per.checksum", file->bytes_per_checksum);
    file->index_block_size = positive_int(lookup, "hfile.index.block.max.size", file->index_block_size);
    file->index_min_entries = positive_int(lookup, "hfile.index.block.min.entries", file->index_min_entries);
    read_blooms(checked, file);
    if (lookup->status == SL_OK)
        lookup->status = sl_hfile_check_options(file, lookup->err);
}

static bool either(sl_lookup *lookup, const char *attribute, const char *setting)
{
    bool by_attribute = sl_lookup_bool(lookup, attribute, false);
    return sl_lookup_bool(lookup, setting, false) || by_attribute;
}

static void read_cache_policy(sl_lookup *lookup, sl_cache_policy *cache)
{
    *cache = (sl_cache_policy){
        .data_on_read = sl_lookup_bool(lookup, "hbase.block.data.cacheonread", true),
        .in_memory = sl_lookup_bool(lookup, "IN_MEMORY", false),
        .data_on_write = either(lookup, "CACHE_DATA_ON_WRITE", "hbase.rs.cacheblocksonwrite"),
        .index_on_write = either(lookup, "CACHE_INDEX_ON_WRITE", "hfile.block.index.cacheonwrite"),
        .blooms_on_write = either(lookup, "CACHE_BLOOMS_ON_WRITE", "hfile.block.bloom.cacheonwrite"),
        .compacted_on_write = sl_lookup_bool(lookup, "hbase.rs.cachecompactedblocksonwrite", false),
        .compacted_on_write_limit =
            sl_lookup_long(lookup, "hbase.rs.cachecompactedblocksonwrite.threshold", -1),
        .prefetch = either(lookup, "PREFETCH_BLOCKS_ON_OPEN", "hbase.rs.prefetchblocksonopen"),
    };
    if (cache->compacted_on_write_limit < 0)
        cache->compacted_on_write_limit = INT64_MAX;
    /* In HBase this turns all the others off too, IN_MEMORY included. */
    if (!sl_lookup_bool(lookup, "BLOCKCACHE", true))
        *cache = (sl_cache_policy){0};
}

static void read_scanning(sl_lookup *lookup, sl_family *family)
{
    family->max_row_size = sl_lookup_long(lookup, "hbase.table.max.rowsize", (int64_t)KIB * MIB);
    family->always_pread = sl_lookup_bool(lookup, "hbase.storescanner.use.pread", false);
    family->pread_max_bytes =
        sl_lookup_long(lookup, "hbase.storescanner.pread.max.bytes", 4 * (int64_t)family->file.block_size);
    int64_t cells = sl_lookup_long(lookup, "hbase.cells.scanned.per.heartbeat.check", 0);
    family->cells_per_time_check = cells > 0 ? cells : 10000;
}

static void read_compaction_policy(sl_lookup *lookup, int64_t flush_size, sl_compaction_policy *policy)
{
    int32_t min_files = sl_lookup_int(lookup, "hbase.hstore.compaction.min",
                                      sl_lookup_int(lookup, "hbase.hstore.compactionThreshold", 3));
    *policy = (sl_compaction_policy){
        .min_files = min_files < 2 ? 2 : min_files,
        .max_files = sl_lookup_int(lookup, "hbase.hstore.compaction.max", 10),
        .blocking_files = sl_lookup_int(lookup, "hbase.hstore.blockingStoreFiles", 16),
        .min_size = sl_lookup_long(lookup, "hbase.hstore.compaction.min.size", flush_size),
        .max_size = sl_lookup_long(lookup, "hbase.hstore.compaction.max.size", INT64_MAX),
        .ratio = sl_lookup_float(lookup, "hbase.hstore.compaction.ratio", 1.2F),
    };
}

static void refuse_unsupported(sl_lookup *lookup)
{
    static const sl_setting off[] = {
        {"NEW_VERSION_BEHAVIOR", "false"},
        {"IS_MOB", "false"},
        {"ENCRYPTION", ""},
        {"IN_MEMORY_COMPACTION", "NONE"},
        {"INDEX_BLOCK_ENCODING", "NONE"},
        {"hbase.block.data.cachecompressed", "false"},
        {"hbase.hregion.compacting.memstore.type", "NONE"},
        {"hbase.hstore.engine.class", "org.apache.hadoop.hbase.regionserver.DefaultStoreEngine"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(off); i++)
        sl_lookup_unsupported(lookup, off[i].key, off[i].value);
}

static void read_family(checked_lookup checked, const sl_table_config *config, const char *name,
                        sl_family *family)
{
    family->name_size = (uint8_t)strlen(name);
    memcpy(family->name, name, family->name_size);
    refuse_unsupported(checked.values);
    const char *scope = sl_lookup_text(checked.values, "REPLICATION_SCOPE");
    require(checked, !scope || (strlen(scope) == 1 && strchr("012", *scope)), "REPLICATION_SCOPE",
            "but must be 0, 1 or 2");
    read_retention(checked, family);
    read_file_options(checked, &family->file);
    read_scanning(checked.values, family);
    read_compaction_policy(checked.values, config->flush_size, &family->compaction);
    read_cache_policy(checked.values, &family->cache);
    family->cache.owner = config->id;
    family->cache.table_name_size = strlen(config->schema->table);
}

static void refuse_coprocessors(sl_lookup *lookup, const sl_settings *attributes)
{
    static const char prefix[] = "coprocessor$";
    for (size_t i = 0; i < attributes->count; i++)
        if (strncasecmp(attributes->items[i].key, prefix, sizeof prefix - 1) == 0)
            sl_lookup_unsupported(lookup, attributes->items[i].key, "");
}

static void read_table(checked_lookup checked, sl_table_config *config)
{
    sl_lookup *lookup = checked.values;
    refuse_coprocessors(lookup, &config->schema->attributes);
    sl_lookup_unsupported(lookup, "REGION_REPLICATION", "1");
    const char *key = sl_lookup_text(lookup, "MEMSTORE_FLUSHSIZE") ? "MEMSTORE_FLUSHSIZE"
                                                                   : "hbase.hregion.memstore.flush.size";
    config->flush_size = sl_lookup_size(lookup, key, DEFAULT_FLUSH_SIZE);
    require(checked, config->flush_size >= MIB, key, "but must be at least 1 MB");
    if (config->flush_size <= 0)
        config->flush_size = DEFAULT_FLUSH_SIZE;
    require(checked, sl_lookup_size(lookup, "MAX_FILESIZE", INT64_MAX) >= (int64_t)2 * MIB, "MAX_FILESIZE",
            "but must be at least 2 MB");
    config->max_cell_size = sl_lookup_long(lookup, "hbase.server.keyvalue.maxsize", (int64_t)10 * MIB);
    config->read_only = sl_lookup_bool(lookup, "READONLY", false);
    config->may_split = sl_lookup_bool(lookup, "SPLIT_ENABLED", true);
    config->may_compact = sl_lookup_bool(lookup, "COMPACTION_ENABLED", true);
    config->load_on_demand = sl_lookup_bool(lookup, "hbase.hregion.scan.loadColumnFamiliesOnDemand", true);
}

sl_status sl_table_config_init(sl_table_config *config, const sl_allocator *memory, uint64_t id,
                               const sl_schema *schema, const sl_settings *server, bool stored, sl_error *err)
{
    *config = (sl_table_config){.id = id};
    if (schema->families.count == 0)
        return sl_fail(err, SL_DO_NOT_RETRY, "Table %s should have at least one column family.",
                       schema->table);
    config->schema = sl_schema_copy(memory, schema);
    config->families = sl_alloc_zeroed(memory, schema->families.count, sizeof *config->families);
    if (!sl_request_is_sound(config->schema) || !config->families)
        return sl_out_of_memory(err);

    sl_lookup lookup = {.layers = {&schema->attributes, server}, .err = err};
    checked_lookup checked = {&lookup, sl_lookup_bool(&lookup, "hbase.table.sanity.checks", true) && !stored};
    read_table(checked, config);
    for (size_t i = 0; i < schema->families.count && lookup.status == SL_OK; i++) {
        const sl_schema_family *family = &schema->families.items[i];
        lookup = (sl_lookup){.layers = {&family->attributes, &schema->attributes, server}, .err = err};
        read_family(checked, config, family->name, &config->families[i]);
        if (lookup.status != SL_OK)
            sl_error_prefix(err, "family %s", sl_show(sl_text(family->name)).text);
    }
    return lookup.status;
}

void sl_table_config_destroy(sl_table_config *config, const sl_allocator *memory)
{
    sl_schema_free(config->schema);
    sl_free(memory, config->families);
    *config = (sl_table_config){0};
}
