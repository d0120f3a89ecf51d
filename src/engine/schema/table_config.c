#include "src/engine/schema/table_config.h"

#include <strings.h>

#include "src/engine/schema/known_keys.h"

enum {
    MOST_REPLICAS = 100,
    KIB = 1024,
    MIB = 1024 * 1024,
    DEFAULT_FLUSH_SIZE = 128 * MIB,
    DEFAULT_CELLS_PER_TIME_CHECK = 10000,
    HOUR_MS = 3600 * 1000,
    FOR_EVER = INT32_MAX,
};

#define DEFAULT_MAX_FILE_SIZE (INT64_C(10) << 30)

/* Refuses what HBase's sanity checks refuse, if they are on. */
static void require(sl_lookup *lookup, const sl_table_config *table, bool holds, const char *key,
                    const char *why)
{
    if (holds || !table->sanity_checks || lookup->status != SL_OK)
        return;
    sl_lookup_refuse(lookup, SL_DO_NOT_RETRY, key, why);
    sl_error_prefix(lookup->err, "hbase.table.sanity.checks is on");
}

static void check_family(sl_lookup *lookup, const sl_table_config *table, const sl_server_config *server,
                         const sl_family_settings *set)
{
    static const char prefix_key[] = "RowPrefixBloomFilter.prefix_length";
    const sl_family *family = &set->is;
    require(lookup, table, set->replication_scope >= 0 && set->replication_scope <= 2, "REPLICATION_SCOPE",
            "but must be 0, 1 or 2");
    require(lookup, table, set->dfs_replication >= 0, "DFS_REPLICATION", "but cannot be negative");
    require(lookup, table, set->ttl_seconds > 0, "TTL", "but must be positive");
    require(lookup, table, family->min_versions >= 0 && family->min_versions <= family->max_versions,
            "MIN_VERSIONS", "but must be from 0 to VERSIONS");
    require(lookup, table, set->block_size >= KIB && set->block_size <= (int64_t)16 * MIB, "BLOCKSIZE",
            "but must be from 1 KB to 16 MB");
    if (set->block_size > SL_MAX_FAMILY_BLOCK_SIZE)
        sl_lookup_refuse(lookup, SL_UNSUPPORTED, "BLOCKSIZE", "but scanlab's blocks stop at 24 MB");

    bool by_prefix = family->file.bloom == SL_BLOOM_ROW_PREFIX;
    if (by_prefix && set->blooms &&
        (family->file.bloom_prefix_size <= 0 || family->file.bloom_prefix_size > SL_MAX_ROW_SIZE))
        sl_lookup_refuse(lookup, SL_DO_NOT_RETRY, prefix_key, "but a prefix bloom filter needs 1 to 32767");
    require(lookup, table, !by_prefix || sl_settings_get(lookup->layers[0], prefix_key), prefix_key,
            "but must be in the family's own configuration");

    if (!server->automatic_maintenance && family->compaction.major_period_ms > 0 &&
        family->compaction.major_period_ms < HOUR_MS)
        sl_lookup_refuse(lookup, SL_UNSUPPORTED, "hbase.hregion.majorcompaction",
                         "but scanlab's files do not age without scanlab.maintenance.automatic");
    /* HBase insists on this even without sanity checks. */
    if (family->compaction.kind == SL_COMPACT_FIFO &&
        (set->ttl_seconds == FOR_EVER || family->min_versions > 0 ||
         family->compaction.blocking_files < 1000))
        sl_lookup_refuse(
            lookup, SL_DO_NOT_RETRY, "hbase.hstore.defaultengine.compactionpolicy.class",
            "which needs a TTL, no MIN_VERSIONS, and hbase.hstore.blockingStoreFiles of 1000 or more");
}

static void settle_compaction(sl_compaction_policy *policy, sl_compression compression)
{
    if (policy->min_files < 2)
        policy->min_files = 2;
    if (policy->off_peak.max_size == SL_UNSET)
        policy->off_peak.max_size = policy->max_size;
    if (policy->major_compression == (sl_compression)SL_UNSET)
        policy->major_compression = compression;
    if (policy->minor_compression == (sl_compression)SL_UNSET)
        policy->minor_compression = compression;
}

static void settle_cache(sl_cache_policy *cache, bool enabled, const sl_table_config *table,
                         const sl_server_config *server)
{
    bool absent = server->cache.lru.capacity == 0;
    if (cache->compacted_on_write_limit < 0)
        cache->compacted_on_write_limit = INT64_MAX;
    /* In HBase BLOCKCACHE turns all the others off too, IN_MEMORY included. */
    if (!enabled || absent)
        *cache = (sl_cache_policy){.absent = absent};
    cache->packed &= cache->data_on_read;
    cache->least_pooled_size = server->least_pooled_size;
    cache->owner = table->id;
    cache->table_name_size = strlen(table->schema->table);
}

static sl_family read_family(sl_lookup *lookup, const sl_table_config *table, const sl_server_config *server)
{
    sl_family_settings set = {.is = {.pread_max_bytes = SL_UNSET,
                                     .compaction = {.off_peak.max_size = SL_UNSET,
                                                    .major_compression = (sl_compression)SL_UNSET,
                                                    .minor_compression = (sl_compression)SL_UNSET},
                                     .file.max_predicted_size = SL_UNSET},
                              .compression_of_compactions = (sl_compression)SL_UNSET};
    sl_read_known_keys(lookup, SL_OF_FAMILY, &set);
    check_family(lookup, table, server, &set);
    if (lookup->status != SL_OK)
        return set.is;

    sl_family family = set.is;
    bool for_ever = set.ttl_seconds == FOR_EVER || set.ttl_seconds == -1;
    family.ttl_ms = for_ever ? SL_LATEST : (int64_t)set.ttl_seconds * 1000;
    family.file.block_size = set.block_size < 0 ? -1 : (int32_t)set.block_size;
    if (family.file.max_predicted_size == SL_UNSET)
        family.file.max_predicted_size =
            (int32_t)(10U * (uint32_t)family.file.block_size); /* wraps, as in Java */
    if (!set.blooms)
        family.file.bloom = SL_BLOOM_NONE;
    if (family.pread_max_bytes == SL_UNSET)
        family.pread_max_bytes = 4 * (int64_t)family.file.block_size;
    if (family.cells_per_time_check <= 0)
        family.cells_per_time_check = DEFAULT_CELLS_PER_TIME_CHECK;
    family.skips_wal = table->durability == SL_SKIP_WAL;
    if (!set.mslab)
        family.chunks.largest_cell = 0;
    family.chunks.off_heap = server->off_heap_memstore_size > 0;
    settle_compaction(&family.compaction, set.compression_of_compactions == (sl_compression)SL_UNSET
                                              ? family.file.format.compression
                                              : set.compression_of_compactions);
    settle_cache(&family.cache, set.block_cache, table, server);
    lookup->status = sl_hfile_check_options(&family.file, lookup->err);
    return family;
}

/* An attribute's value is "jar|class|priority|arguments". */
static void read_coprocessors(sl_lookup *lookup, sl_table_config *table, const sl_server_config *server)
{
    static const char *const lists[] = {SL_REGION_COPROCESSORS, SL_USER_REGION_COPROCESSORS};
    static const char prefix[] = "coprocessor$";
    for (size_t i = 0; i < SL_COUNT_OF(lists); i++)
        sl_check_coprocessors(lookup, server, lists[i], sl_text(sl_lookup_text(lookup, lists[i])),
                              &table->coprocessors);
    const sl_settings *attributes = &table->schema->attributes;
    for (size_t i = 0; table->own_coprocessors && i < attributes->count; i++) {
        if (strncasecmp(attributes->items[i].key, prefix, sizeof prefix - 1) != 0)
            continue;
        sl_bytes rest = sl_text(attributes->items[i].value), first = sl_take_item(&rest, '|');
        sl_check_coprocessors(lookup, server, attributes->items[i].key,
                              rest.size > 0 ? sl_take_item(&rest, '|') : first, &table->coprocessors);
    }
}

static void read_table(sl_lookup *lookup, sl_table_config *table, const sl_server_config *server)
{
    table->flush_size = table->large_store = SL_UNSET;
    sl_read_known_keys(lookup, SL_OF_TABLE, table);
    table->sanity_checks &= !lookup->forgives;
    read_coprocessors(lookup, table, server);

    if (table->replicas > MOST_REPLICAS)
        sl_lookup_refuse(lookup, SL_UNSUPPORTED, "REGION_REPLICATION", "but can be at most 100");
    bool own_size = table->flush_size != SL_UNSET;
    require(lookup, table,
            (own_size ? table->flush_size : table->server_flush_size) >= table->least_flush_size,
            own_size ? "MEMSTORE_FLUSHSIZE" : "hbase.hregion.memstore.flush.size",
            "which is below hbase.hregion.memstore.flush.size.limit");
    require(lookup, table, table->max_file_size >= table->least_max_file_size,
            sl_lookup_text(lookup, "MAX_FILESIZE") ? "MAX_FILESIZE" : "hbase.hregion.max.filesize",
            "which is below hbase.hregion.max.filesize.limit");
    if (table->max_file_size <= 0)
        table->max_file_size = DEFAULT_MAX_FILE_SIZE;
    if (table->flush_size <= 0)
        table->flush_size = table->server_flush_size > 0 ? table->server_flush_size : DEFAULT_FLUSH_SIZE;
    int64_t share = table->flush_size / (int64_t)table->schema->families.count;
    if (table->large_store == SL_UNSET)
        table->large_store = share > table->least_large_store ? share : table->least_large_store;
}

sl_status sl_table_config_init(sl_table_config *config, const sl_allocator *memory, uint64_t id,
                               const sl_schema *schema, const sl_server_config *server, bool stored,
                               sl_error *err)
{
    *config = (sl_table_config){.id = id};
    if (schema->families.count == 0)
        return sl_fail(err, SL_DO_NOT_RETRY, "Table %s should have at least one column family.",
                       schema->table);
    config->schema = sl_schema_copy(memory, schema);
    config->families = sl_alloc_zeroed(memory, schema->families.count, sizeof *config->families);
    if (!sl_builder_is_sound(config->schema) || !config->families)
        return sl_out_of_memory(err);

    const sl_settings *attributes = &config->schema->attributes;
    sl_lookup lookup = {.layers = {attributes, &server->settings}, .forgives = stored, .err = err};
    read_table(&lookup, config, server);
    for (size_t i = 0; i < schema->families.count && lookup.status == SL_OK; i++) {
        const sl_schema_family *given = &schema->families.items[i];
        lookup = (sl_lookup){.layers = {&given->attributes, attributes, &server->settings},
                             .forgives = stored ? 2 : 0,
                             .err = err};
        sl_family *family = &config->families[i];
        *family = read_family(&lookup, config, server);
        family->name_size = (uint8_t)strlen(given->name);
        memcpy(family->name, given->name, family->name_size);
        if (lookup.status != SL_OK)
            sl_error_prefix(err, "family %s", sl_show(sl_text(given->name)).text);
    }
    return lookup.status;
}

void sl_table_config_destroy(sl_table_config *config, const sl_allocator *memory)
{
    sl_schema_free(config->schema);
    sl_free(memory, config->families);
    *config = (sl_table_config){0};
}

static sl_bytes cut_row(sl_bytes row, sl_split_rule rule, sl_row_cut cut)
{
    if (rule == SL_SPLIT_BY_LENGTH && cut.length > 0 && (size_t)cut.length < row.size)
        row.size = (size_t)cut.length;
    for (size_t at = 0; rule == SL_SPLIT_BY_DELIMITER && cut.delimiter && at < row.size; at++)
        if (sl_bytes_start_with((sl_bytes){row.data + at, row.size - at}, sl_text(cut.delimiter)))
            row.size = at;
    return row;
}

sl_bytes sl_table_split_row(const sl_table_config *config, sl_bytes row, bool middle)
{
    if (middle)
        row = cut_row(row, config->split_policy, config->policy_cut);
    return cut_row(row, config->split_restriction, config->restriction_cut);
}
