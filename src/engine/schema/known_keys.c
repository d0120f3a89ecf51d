#include "src/engine/schema/known_keys.h"

#include "src/engine/schema/table_config.h"
#include "store/base/bytes.h"

/* One row a line. */
/* clang-format off */
#define TYPE_OF(field) _Generic((field), bool: SL_KEY_BOOL, int32_t: SL_KEY_INT, int64_t: SL_KEY_LONG, float: SL_KEY_FLOAT, const char *: SL_KEY_TEXT, unsigned: SL_KEY_NAME)
#define OBEYED(of, holder, key, field, ...) {key, of, TYPE_OF(((holder *)0)->field), offsetof(holder, field), .otherwise = __VA_ARGS__}
#define LIST(...) {(const char *const[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)}
#define NAMES(...) &(const sl_names)LIST(__VA_ARGS__)
#define CLASSES(...) .is_class = true, .names = NAMES(__VA_ARGS__)

/* The key, the field that takes its value, its default, and a note. */
#define SERVER(...) OBEYED(SL_OF_SERVER, sl_server_config, __VA_ARGS__)
#define TABLE(...) OBEYED(SL_OF_TABLE, sl_table_config, __VA_ARGS__)
#define FAMILY(...) OBEYED(SL_OF_FAMILY, sl_family_settings, __VA_ARGS__)
#define COPROCESSORS(key) {key, SL_OF_SERVER, .type = SL_KEY_COPROCESSORS}
#define REFUSED(of, key, ...) {key, SL_OF_##of, .type = SL_KEY_REFUSED, __VA_ARGS__}
#define UNLESS(...) .names = NAMES(__VA_ARGS__)
#define HARMLESS(of, keys, why) {keys, SL_OF_##of, .type = SL_KEY_HARMLESS, .note = (why)}

const sl_names sl_durability_names = LIST("USE_DEFAULT", "SKIP_WAL", "ASYNC_WAL", "SYNC_WAL", "FSYNC_WAL");

static const sl_names other_compressions = LIST("LZO", "BZIP2", "LZMA", "BROTLI");
#define COMPRESSIONS .names = &sl_compression_names, .lacking = &other_compressions
#define FLUSH_POLICIES CLASSES("regionserver.FlushAllLargeStoresPolicy", "regionserver.FlushAllStoresPolicy", "regionserver.FlushNonSloppyStoresFirstPolicy")
#define SPLIT_POLICIES CLASSES("regionserver.DisabledRegionSplitPolicy", "regionserver.KeyPrefixRegionSplitPolicy", "regionserver.DelimitedKeyPrefixRegionSplitPolicy", \
    "regionserver.SteppingSplitPolicy", "regionserver.IncreasingToUpperBoundRegionSplitPolicy", "regionserver.ConstantSizeRegionSplitPolicy", "regionserver.BusyRegionSplitPolicy")

const sl_names sl_idle_coprocessors = LIST("security.access.AccessController", "security.access.SecureBulkLoadEndpoint", "security.token.TokenProvider",
    "coprocessor.MetaTableMetrics", "backup.BackupObserver", "quotas.MasterQuotasObserver", "replication.regionserver.ReplicationObserver", "rsgroup.RSGroupAdminEndpoint", "JMXListener");

const sl_names sl_stock_endpoints = LIST("coprocessor.MultiRowMutationEndpoint", "coprocessor.AggregateImplementation", "coprocessor.Export",
    "coprocessor.example.BulkDeleteEndpoint", "coprocessor.example.RefreshHFilesEndpoint", "coprocessor.example.RowCountEndpoint");

const sl_known_key sl_known_keys[] = {
    FAMILY("VERSIONS", is.max_versions, "1", .positive = true),
    FAMILY("MIN_VERSIONS", is.min_versions, "0"),
    FAMILY("TTL", ttl_seconds, "FOREVER", "Seconds, or as in `1 DAY 2 HOURS`", .seconds = true),
    FAMILY("KEEP_DELETED_CELLS", is.keep_deleted, "FALSE", .names = NAMES("FALSE", "TRUE", "TTL")),
    FAMILY("NEW_VERSION_BEHAVIOR", is.new_versions, "false", "With true, a marker hides only earlier writes, and a delete never uncovers a version beyond `VERSIONS`."),
    FAMILY("IS_MOB", is.mob, "false", "With true, filters and size limits see [a reference](fidelity.md#mob-families) in place of a large value."),
    FAMILY("MOB_THRESHOLD", is.mob_threshold, "102400", "A value of more bytes is large."),
    FAMILY("BLOCKSIZE", block_size, "64 KB", "It has a [limit](limits.md) even without sanity checks.", .size = true),
    FAMILY("BLOOMFILTER", is.file.bloom, "ROW", .names = &sl_bloom_type_names),
    FAMILY("COMPRESSION", is.file.format.compression, "NONE", COMPRESSIONS),
    FAMILY("COMPRESSION_COMPACT", compression_of_compactions, NULL, "For compactions, in place of `COMPRESSION`", COMPRESSIONS),
    FAMILY("COMPRESSION_COMPACT_MAJOR", is.compaction.major_compression, NULL, "In place of `COMPRESSION_COMPACT`", COMPRESSIONS),
    FAMILY("COMPRESSION_COMPACT_MINOR", is.compaction.minor_compression, NULL, "In place of `COMPRESSION_COMPACT`", COMPRESSIONS),
    FAMILY("DATA_BLOCK_ENCODING", is.file.format.encoding, "NONE", .names = &sl_encoding_names),
    FAMILY("COMPRESS_TAGS", is.file.format.compressed_tags, "true"),
    FAMILY("BLOCKCACHE", block_cache, "true", "As in HBase, false also turns off `IN_MEMORY`, caching on write and prefetching. Index and bloom blocks are still cached."),
    FAMILY("IN_MEMORY", is.cache.in_memory, "false"),
    FAMILY("CACHE_DATA_ON_WRITE", is.cache.data_on_write, "false"),
    FAMILY("CACHE_INDEX_ON_WRITE", is.cache.index_on_write, "false"),
    FAMILY("CACHE_BLOOMS_ON_WRITE", is.cache.blooms_on_write, "false"),
    FAMILY("PREFETCH_BLOCKS_ON_OPEN", is.cache.prefetch, "false"),
    FAMILY("REPLICATION_SCOPE", replication_scope, "0", "Only sanity-checked"),
    FAMILY("DFS_REPLICATION", dfs_replication, "0", "Only sanity-checked"),

    FAMILY("hbase.table.max.rowsize", is.max_row_size, "1073741824"),
    FAMILY("hbase.storescanner.use.pread", is.always_pread, "false"),
    FAMILY("hbase.storescanner.pread.max.bytes", is.pread_max_bytes, NULL, "Four times `BLOCKSIZE` unless set"),
    FAMILY("hbase.cells.scanned.per.heartbeat.check", is.cells_per_time_check, "10000"),
    FAMILY("hbase.hregion.memstore.mslab.enabled", mslab, "true", "Without MSLAB, a cell in the memstore weighs more."),
    FAMILY("hbase.hregion.memstore.mslab.max.allocation", is.chunks.largest_cell, "262144", "A larger cell weighs as without MSLAB."),
    FAMILY("hbase.block.data.cacheonread", is.cache.data_on_read, "true"),
    FAMILY("hbase.block.data.cachecompressed", is.cache.packed, "false", "A cached data block weighs what it does on disk."),
    FAMILY("hbase.rs.cacheblocksonwrite", is.cache.data_on_write, "false", "Turns on `CACHE_DATA_ON_WRITE`", .also = true),
    FAMILY("hfile.block.index.cacheonwrite", is.cache.index_on_write, "false", "Turns on `CACHE_INDEX_ON_WRITE`", .also = true),
    FAMILY("hfile.block.bloom.cacheonwrite", is.cache.blooms_on_write, "false", "Turns on `CACHE_BLOOMS_ON_WRITE`", .also = true),
    FAMILY("hbase.rs.prefetchblocksonopen", is.cache.prefetch, "false", "Turns on `PREFETCH_BLOCKS_ON_OPEN`", .also = true),
    FAMILY("hbase.rs.cachecompactedblocksonwrite", is.cache.compacted_on_write, "false"),
    FAMILY("hbase.rs.cachecompactedblocksonwrite.threshold", is.cache.compacted_on_write_limit, "9223372036854775807"),
    FAMILY("hbase.hstore.defaultengine.compactionpolicy.class", is.compaction.kind, SL_HBASE_PACKAGE "regionserver.compactions.ExploringCompactionPolicy",
        CLASSES("regionserver.compactions.ExploringCompactionPolicy", "regionserver.compactions.RatioBasedCompactionPolicy", "regionserver.compactions.FIFOCompactionPolicy")),
    FAMILY("hbase.hstore.compactionThreshold", is.compaction.min_files, "3", "The fewest files that `compact` takes"),
    FAMILY("hbase.hstore.compaction.min", is.compaction.min_files, NULL, "In place of `hbase.hstore.compactionThreshold`"),
    FAMILY("hbase.hstore.compaction.max", is.compaction.max_files, "10"),
    FAMILY("hbase.hstore.compaction.min.size", is.compaction.min_size, "134217728"),
    FAMILY("hbase.hstore.compaction.max.size", is.compaction.max_size, "9223372036854775807"),
    FAMILY("hbase.hstore.compaction.ratio", is.compaction.ratio, "1.2"),
    FAMILY("hbase.offpeak.start.hour", is.compaction.off_peak.start_hour, "-1", "By the server's clock, in UTC"),
    FAMILY("hbase.offpeak.end.hour", is.compaction.off_peak.end_hour, "-1"),
    FAMILY("hbase.hstore.compaction.max.size.offpeak", is.compaction.off_peak.max_size, NULL, "As at other hours unless set"),
    FAMILY("hbase.hstore.compaction.ratio.offpeak", is.compaction.off_peak.ratio, "5.0"),
    FAMILY("hbase.hstore.blockingStoreFiles", is.compaction.blocking_files, "16", "Changes what `compact` chooses, and blocks nothing"),
    FAMILY("hbase.hregion.majorcompaction", is.compaction.major_period_ms, "604800000", "With [automatic maintenance](../guides/cluster.md#automatic-maintenance), older files get a major compaction. 0 is never. Without it, a period under an hour is refused."),
    FAMILY("hbase.hstore.time.to.purge.deletes", is.keep_markers_ms, "0"),
    FAMILY("hbase.store.delete.expired.storefile", is.drop_expired_files, "true"),
    FAMILY("hbase.writer.unified.encoded.blocksize.ratio", is.file.encoded_ratio, "0", "If positive, a block ends when its encoded cells reach this share of `BLOCKSIZE`."),
    FAMILY("hbase.block.compressed.size.predicator", is.file.predicator, SL_HBASE_PACKAGE "io.hfile.UncompressedBlockSizePredicator",
        CLASSES("io.hfile.UncompressedBlockSizePredicator", "io.hfile.PreviousBlockCompressionRatePredicator")),
    FAMILY("hbase.block.max.size.uncompressed", is.file.max_predicted_size, NULL, "Caps the predicator. Ten times `BLOCKSIZE` unless set"),
    FAMILY("hbase.hstore.checksum.algorithm", is.file.checksum, "CRC32C", .names = &sl_checksum_names),
    FAMILY("hbase.hstore.bytes.per.checksum", is.file.bytes_per_checksum, "16384", .positive = true),
    FAMILY("hfile.index.block.max.size", is.file.index_block_size, "131072", .positive = true),
    FAMILY("hfile.index.block.min.entries", is.file.index_min_entries, "16", .positive = true),
    FAMILY("io.storefile.bloom.enabled", blooms, "true"),
    FAMILY("io.storefile.delete.family.bloom.enabled", is.file.delete_bloom, "true"),
    FAMILY("io.storefile.bloom.error.rate", is.file.bloom_error_rate, "0.01"),
    FAMILY("io.storefile.bloom.max.fold", is.file.bloom_max_fold, "7"),
    FAMILY("io.storefile.bloom.block.size", is.file.bloom_block_size, "131072", .positive = true),
    FAMILY("RowPrefixBloomFilter.prefix_length", is.file.bloom_prefix_size, NULL, "Required by `ROWPREFIX_FIXED_LENGTH`"),

    TABLE("hbase.table.sanity.checks", sanity_checks, "true", "False in a replay and after a `start` step"),
    TABLE("hbase.coprocessor.user.enabled", own_coprocessors, "true", "With false, a table's `coprocessor$N` attributes count for nothing."),
    TABLE("hbase.server.keyvalue.maxsize", max_cell_size, "10485760", "The server's limit on a cell"),
    TABLE("hbase.hregion.keyvalue.timestamp.slop.millisecs", timestamp_slop_ms, "9223372036854775807", "A put that is further in the future gives `FailedSanityCheckException`."),
    TABLE("hbase.regionserver.minibatch.size", mini_batch, "20000", "How many mutations of a batch share a sequence id", .positive = true),
    TABLE("hbase.hregion.scan.loadColumnFamiliesOnDemand", load_on_demand, "true"),
    TABLE("hbase.hregion.memstore.flush.size", server_flush_size, "134217728", "A region that outgrows it is flushed.", .size = true),
    TABLE("hbase.hregion.memstore.flush.size.limit", least_flush_size, "1048576", "For the sanity checks"),
    TABLE("hbase.regionserver.flush.policy", flush_policy, SL_HBASE_PACKAGE "regionserver.FlushAllLargeStoresPolicy", FLUSH_POLICIES),
    TABLE("hbase.hregion.percolumnfamilyflush.size.lower.bound.min", least_large_store, "16777216", "If some families are larger than both this and their even share of the flush size, only those are flushed."),
    TABLE("hbase.hregion.percolumnfamilyflush.size.lower.bound", large_store, NULL, "In place of both those sizes", .own = true),
    TABLE("hbase.hregion.max.filesize", max_file_size, "10737418240", "With [automatic maintenance](../guides/cluster.md#automatic-maintenance), a larger store splits its region."),
    TABLE("hbase.increasing.policy.initial.size", first_split_size, NULL, "In place of `hbase.hregion.max.filesize` while a server has only one region of the table. Twice the flush size unless set"),
    TABLE("hbase.hregion.split.overallfiles", splits_by_all_stores, "false", "With true, the sizes for a split apply to all of a region's stores together."),
    TABLE("hbase.regionserver.optionalcacheflushinterval", flush_interval_ms, "3600000", "With automatic maintenance, a region with an older edit is flushed. 0 is never."),
    TABLE("hbase.compaction.after.bulkload.enable", compacts_after_bulk_load, "true", "For automatic maintenance"),
    TABLE("hbase.hregion.max.filesize.limit", least_max_file_size, "2097152", "For the sanity checks"),
    TABLE("hbase.regionserver.region.split.policy", split_policy, SL_HBASE_PACKAGE "regionserver.SteppingSplitPolicy", "`Disabled` refuses every split. The two with `KeyPrefix` split at a prefix of the middle row.", SPLIT_POLICIES),
    TABLE("prefix_split_key_policy.prefix_length", policy_cut.length, NULL, "The old name of `KeyPrefixRegionSplitPolicy.prefix_length`", .own = true),
    TABLE("KeyPrefixRegionSplitPolicy.prefix_length", policy_cut.length, NULL, .own = true),
    TABLE("DelimitedKeyPrefixRegionSplitPolicy.delimiter", policy_cut.delimiter, NULL, .own = true),
    TABLE("hbase.regionserver.region.split_restriction.type", split_restriction, "None", "Shortens a given split row too", .names = NAMES("None", "KeyPrefix", "DelimitedKeyPrefix")),
    TABLE("hbase.regionserver.region.split_restriction.prefix_length", restriction_cut.length, NULL),
    TABLE("hbase.regionserver.region.split_restriction.delimiter", restriction_cut.delimiter, NULL),

    TABLE("READONLY", read_only, "false"),
    TABLE("MERGE_ENABLED", may_merge, "true", "With false, a merge is refused."),
    TABLE("REGION_REPLICATION", replicas, "1", "At most 100. A [replica](protocol.md#region-replicas) never lags.", .positive = true),
    TABLE("SPLIT_ENABLED", may_split, "true", "With false, a split is refused."),
    TABLE("COMPACTION_ENABLED", may_compact, "true", "With false, a request to compact does nothing."),
    TABLE("DURABILITY", durability, "USE_DEFAULT", "Under `SKIP_WAL` cells get no sequence id, so open scanners see later writes. scanlab still logs them.", .names = &sl_durability_names),
    TABLE("MEMSTORE_FLUSHSIZE", flush_size, NULL, "In place of `hbase.hregion.memstore.flush.size`", .size = true),
    TABLE("MAX_FILESIZE", max_file_size, NULL, "In place of `hbase.hregion.max.filesize`", .size = true),
    TABLE("FLUSH_POLICY", flush_policy, NULL, "In place of `hbase.regionserver.flush.policy`", FLUSH_POLICIES),
    TABLE("SPLIT_POLICY", split_policy, NULL, "In place of `hbase.regionserver.region.split.policy`", SPLIT_POLICIES),

    SERVER("hbase.client.scanner.caching", client.caching, "2147483647", "For a scan that sets none", .positive = true),
    SERVER("hbase.client.scanner.max.result.size", client.max_result_size, "2097152", "For a scan that sets none", .size = true, .positive = true),
    SERVER("hbase.server.scanner.max.result.size", max_result_size, "104857600", "Caps a reply, and the blocks scanned for it", .size = true, .positive = true),
    SERVER("hbase.client.scanner.timeout.period", lease_ms, "60000", "A scanner's lease, in ms"),
    SERVER("hbase.rpc.timeout", client.rpc_timeout_ms, "60000", "A heartbeat is due after half the shorter of this and the lease."),
    SERVER("hbase.rpc.read.timeout", client.rpc_timeout_ms, NULL, "In place of `hbase.rpc.timeout`"),
    SERVER("hbase.client.use.scanner.timeout.period.for.next.calls", client.next_waits_for_lease, "false", "With true, a scan's later calls time out after the lease's period."),
    SERVER("hbase.region.server.rpc.minimum.scan.time.limit.delta", min_time_limit_ms, "10", "No heartbeat is due sooner."),
    SERVER("hbase.client.retries.number", client.retries, "15", "Retries do not wait, except that a throttled scan moves the clock."),
    SERVER("hbase.client.keyvalue.maxsize", client.max_cell_size, "10485760", "The client's limit on a cell"),
    SERVER("hbase.ipc.max.request.size", max_request_size, "268435456", "Of a request through any network door", .positive = true),
    SERVER("hbase.rpc.rows.warning.threshold", most_actions, "5000", "A batch of more actions is large."),
    SERVER("hbase.rpc.rows.size.threshold.reject", rejects_large_batches, "false", "With true, a large batch fails whole."),
    SERVER("hbase.regionserver.compaction.enabled", may_compact, "true", "With false, a request to compact does nothing."),
    SERVER("hbase.regionserver.offheap.global.memstore.size", off_heap_memstore_size, "0", "If positive, cells weigh as in off-heap chunks. It limits nothing."),
    SERVER("hbase.coprocessor.enabled", coprocessors, "true", "With false, no [coprocessor](#coprocessors) is loaded or refused."),
    SERVER("scanlab.coprocessor.host", has_coprocessor_host, "false", "The Java package sets it, because it runs region coprocessors. Without that package it is of no use."),
    SERVER("hbase.security.authorization", authorization, "false", "With true, `AccessController` is refused."),
    SERVER("zookeeper.znode.parent", znode_parent, "/hbase", "Where the ZooKeeper door keeps its nodes"),
    SERVER("hbase.rootdir", root_directory, NULL, "Where HBase's own readers [find snapshots](../guides/snapshots.md#the-root-directory), if it is a local folder that is absent or empty. A `start` step cannot set it."),
    SERVER("hbase.snapshot.enabled", takes_snapshots, "true"),
    SERVER("hbase.master.cleaner.snapshot.interval", snapshot_cleaner_interval, "1800000", "How often expired snapshots are deleted, in ms of the server's clock"),
    SERVER("hbase.master.snapshot.ttl", snapshot_ttl, "0", "Seconds, for a snapshot that has no TTL of its own; 0 is for ever."),
    SERVER("scanlab.memstore.limit", memstore_limit, "256 MB", "On all memstores together. Past it the fullest is flushed.", .size = true, .positive = true),
    SERVER("scanlab.servers", servers, "1", "How many [region servers](../guides/cluster.md) start", .positive = true),
    SERVER("scanlab.maintenance.automatic", automatic_maintenance, "false", "With true, regions [flush, compact and split](../guides/cluster.md#automatic-maintenance) when HBase's would."),
    SERVER("hbase.server.thread.wakefrequency", chore_period_ms, "10000", "How often automatic maintenance looks for old edits"),
    SERVER("hbase.regionserver.compaction.check.period", compaction_check_period_ms, NULL, "Times the multiplier below, how often automatic maintenance looks for stores to compact. The wake frequency unless set"),
    SERVER("hbase.server.compactchecker.interval.multiplier", compaction_check_multiplier, "1000"),
    SERVER("hbase.regionserver.regionSplitLimit", region_split_limit, "1000", "Automatic maintenance splits no region of a server that has this many."),
    SERVER("scanlab.filesystem.root", filesystem_root, NULL, "The folder that a client's `scanlab://` paths lie in, for bulk loads. The [stand-in](../guides/minicluster.md) sets it."),
    SERVER("hbase.quota.enabled", quotas.enabled, "false", "With true, [throttling quotas](../guides/operating.md#quotas) can be set, and the table `hbase:quota` holds them."),
    SERVER("hbase.quota.use.result.size.bytes", quotas.by_result_size, "false", "With true, a read's size is that of its result, and not of the blocks that it scanned."),
    SERVER("hbase.quota.read.capacity.unit", quotas.read_unit, "1024", "Bytes", .positive = true),
    SERVER("hbase.quota.write.capacity.unit", quotas.write_unit, "1024", "Bytes", .positive = true),
    SERVER("hbase.quota.remove.on.table.delete", quotas.go_with_tables, "true", "Also holds for a namespace."),
    SERVER("hbase.regionserver.slowlog.buffer.enabled", slow_log.enabled, "false", "With true, [slow and large calls](../guides/operating.md#slow-and-large-calls) are logged."),
    SERVER("hbase.regionserver.slowlog.ringbuffer.size", slow_log.capacity, "256", "How many calls each server keeps", .positive = true),
    SERVER("hbase.ipc.warn.response.time", slow_log.time, "10000", "A call that takes more milliseconds is slow. With -1 none is."),
    SERVER("hbase.ipc.warn.response.size", slow_log.size, "104857600", "A call that sends or scans more bytes is large. With -1 none is."),
    SERVER("hbase.ipc.warn.response.time.scan", slow_log.scan_time, NULL, "For a scan's calls, in place of `hbase.ipc.warn.response.time`"),
    SERVER("hbase.ipc.warn.response.size.scan", slow_log.scan_size, NULL, "For a scan's calls, in place of `hbase.ipc.warn.response.size`"),
    SERVER("scanlab.seed", seed, "0", "Seeds `RandomRowFilter`"),
    SERVER("hfile.block.cache.memory.size", cache.lru.capacity, NULL, "The LRU cache's size. If positive, it overrides `hfile.block.cache.size`.", .size = true),
    SERVER("hfile.block.cache.size", cache_heap_share, "0.4", "A share of the heap. 0 turns both caches off. scanlab has no heap, so any other share gives 64 MiB."),
    SERVER("hfile.onheap.block.cache.fixed.size", cache_fixed_size, "0", "If positive, takes the place of that share, and caps `hfile.block.cache.memory.size`."),
    SERVER("hfile.block.cache.policy", cache.policy, "LRU", "[The policy](../guides/cache.md#policies) of that cache", .names = NAMES("LRU", "TinyLFU", "AdaptiveLRU"), .lacking = NAMES("IndexOnlyLRU")),
    SERVER("hbase.lru.blockcache.acceptable.factor", cache.lru.acceptable_factor, "0.99", "Eviction starts above this."),
    SERVER("hbase.lru.blockcache.min.factor", cache.lru.min_factor, "0.95", "Eviction stops here."),
    SERVER("hbase.lru.blockcache.hard.capacity.limit.factor", cache.lru.hard_limit_factor, "1.2"),
    SERVER("hbase.lru.blockcache.single.percentage", cache.lru.single_share, "0.25", "This and the next two must total 1."),
    SERVER("hbase.lru.blockcache.multi.percentage", cache.lru.multi_share, "0.5"),
    SERVER("hbase.lru.blockcache.memory.percentage", cache.lru.memory_share, "0.25"),
    SERVER("hbase.lru.rs.inmemoryforcemode", cache.lru.force_in_memory, "false"),
    SERVER("hbase.lru.max.block.size", cache.lru.max_block_size, "16777216", "Larger blocks are not cached."),
    SERVER("hbase.tinylfu.max.block.size", cache.tiny_lfu_max_block_size, "16777216", "The same for `TinyLFU`, which takes no `hbase.lru` setting"),
    SERVER("hbase.lru.cache.heavy.eviction.count.limit", cache.heavy_eviction.periods, "2147483647", "`AdaptiveLRU` adapts after more heavy periods of 10 s than this: by default, never."),
    SERVER("hbase.lru.cache.heavy.eviction.mb.size.limit", cache.heavy_eviction.megabytes, "500", "A period that evicts more MiB is heavy."),
    SERVER("hbase.lru.cache.heavy.eviction.overhead.coefficient", cache.heavy_eviction.coefficient, "0.01", "For each percent over that limit, the share of data blocks that are cached falls by this many points."),
    SERVER("hbase.offheapcache.minblocksize", cache.block_size, "65536", "The block size that the caches expect"),
    SERVER("hbase.blockcache.minblocksize", cache.block_size, NULL, "The newer name of the above"),
    SERVER("hbase.bucketcache.ioengine", bucket_engine, NULL, "Any value turns the bucket cache on. It is always in memory."),
    SERVER("hbase.bucketcache.size", bucket_megabytes, NULL, "Megabytes; required with an engine"),
    SERVER("hbase.bucketcache.bucket.sizes", bucket_sizes, NULL, "Multiples of 256, with commas between. 14 sizes from 5 to 513 KiB unless set"),
    SERVER("hbase.bucketcache.acceptfactor", cache.bucket.acceptable_factor, "0.95"),
    SERVER("hbase.bucketcache.minfactor", cache.bucket.min_factor, "0.85"),
    SERVER("hbase.bucketcache.extrafreefactor", cache.bucket.extra_free_factor, "0.1"),
    SERVER("hbase.bucketcache.single.factor", cache.bucket.single_share, "0.25", "This and the next two must total 1."),
    SERVER("hbase.bucketcache.multi.factor", cache.bucket.multi_share, "0.5"),
    SERVER("hbase.bucketcache.memory.factor", cache.bucket.memory_share, "0.25"),
    SERVER("hbase.rs.evictblocksonclose", evict_on_close, "false"),
    SERVER("hbase.rs.evictblocksonsplit", evict_on_split, "true", "Also holds for a merge."),
    SERVER("hbase.catalogjanitor.interval", janitor_interval, "300000", "How often the [catalog janitor](scenarios.md#splits-and-merges) runs, in ms of the server's clock"),
    SERVER("hbase.ipc.server.reservoir.enabled", pools_buffers, "true", "Encoded cells weigh more in a pooled buffer."),
    SERVER("hbase.server.allocator.pool.enabled", pools_buffers, NULL, "The newer name of the above"),
    SERVER("hbase.ipc.server.reservoir.initial.buffer.size", pool_buffer_size, "66560"),
    SERVER("hbase.server.allocator.buffer.size", pool_buffer_size, NULL, "The newer name of the above"),
    SERVER("hbase.server.allocator.minimal.allocate.size", least_pooled_size, NULL, "A smaller block is not pooled. A sixth of the above unless set"),

    COPROCESSORS(SL_REGION_COPROCESSORS),
    COPROCESSORS(SL_USER_REGION_COPROCESSORS),
    COPROCESSORS("hbase.coprocessor.master.classes"),
    COPROCESSORS("hbase.coprocessor.regionserver.classes"),
    COPROCESSORS("hbase.coprocessor.wal.classes"),

    REFUSED(SERVER, "hbase.blockcache.use.external", UNLESS("false")),
    REFUSED(SERVER, "hbase.regionserver.datatiering.enable", UNLESS("false")),
    REFUSED(SERVER, "hbase.regionserver.hlog.enabled", UNLESS("true")),
    REFUSED(SERVER, "hbase.regionserver.nonces.enabled", UNLESS("true")),
    REFUSED(SERVER, "hbase.client.scanner.async.prefetch", UNLESS("false")),
    REFUSED(SERVER, "hbase.client.rpc.codec", CLASSES("codec.KeyValueCodec", "codec.KeyValueCodecWithTags")),
    REFUSED(SERVER, "hbase.quota.rate.limiter", CLASSES("quotas.AverageIntervalRateLimiter")),
    REFUSED(SERVER, "hbase.quota.user.override.key", UNLESS("")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.request.num", UNLESS("-1")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.request.size", UNLESS("-1")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.read.num", UNLESS("-1")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.read.size", UNLESS("-1")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.write.num", UNLESS("-1")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.write.size", UNLESS("-1")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.atomic.request.num", UNLESS("-1")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.atomic.read.size", UNLESS("-1")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.atomic.write.size", UNLESS("-1")),
    REFUSED(SERVER, "hbase.quota.default.user.machine.request.handler.usage.ms", UNLESS("-1")),
    REFUSED(SERVER, "hbase.master.impl", CLASSES("master.HMaster")),
    REFUSED(SERVER, "hbase.regionserver.impl", CLASSES("regionserver.HRegionServer")),
    REFUSED(SERVER, "hbase.hregion.impl", CLASSES("regionserver.HRegion")),
    REFUSED(FAMILY, "ENCRYPTION", UNLESS("")),
    REFUSED(FAMILY, "INDEX_BLOCK_ENCODING", UNLESS("NONE")),
    REFUSED(FAMILY, "IN_MEMORY_COMPACTION", UNLESS("NONE", "BASIC")),
    REFUSED(FAMILY, "hbase.hregion.compacting.memstore.type", UNLESS("NONE", "BASIC")),
    REFUSED(FAMILY, "hbase.enable.historical.compaction.files", UNLESS("false")),
    REFUSED(FAMILY, "hbase.hstore.bulkload.verify", UNLESS("false")),
    REFUSED(FAMILY, "hbase.hstore.validate.read_fully", UNLESS("false")),
    REFUSED(FAMILY, "hbase.region.use.meta.cell.comparator", UNLESS("false")),
    REFUSED(FAMILY, "hbase.hash.type", UNLESS("murmur")),
    REFUSED(FAMILY, "hfile.format.version", UNLESS("3")),
    REFUSED(FAMILY, "hbase.hstore.datatiering.type", UNLESS("NONE")),
    REFUSED(FAMILY, "hbase.hstore.engine.class", CLASSES("regionserver.DefaultStoreEngine")),
    REFUSED(FAMILY, "hbase.hstore.defaultengine.compactor.class", CLASSES("regionserver.compactions.DefaultCompactor")),
    REFUSED(FAMILY, "hbase.hstore.defaultengine.storeflusher.class", CLASSES("regionserver.DefaultStoreFlusher")),
    REFUSED(FAMILY, "hbase.regionserver.memstore.class", CLASSES("regionserver.DefaultMemStore", "regionserver.CompactingMemStore")),
    REFUSED(FAMILY, "hbase.regionserver.mslab.class", CLASSES("regionserver.MemStoreLABImpl")),

    HARMLESS(FAMILY, "EVICT_BLOCKS_ON_CLOSE", "In HBase 2.6.4 only the server's `hbase.rs.evictblocksonclose` counts."),
    HARMLESS(FAMILY, "STORAGE_POLICY", "For HDFS"),
    HARMLESS(FAMILY, "ENCRYPTION_KEY", "Needs `ENCRYPTION`"),
    HARMLESS(FAMILY, "MOB_COMPACT_PARTITION_POLICY", "HBase 2.6.4 does not use it."),
    HARMLESS(TABLE, "PRIORITY", "Orders the opening of regions"),
    HARMLESS(TABLE, "ERASURE_CODING_POLICY", "For HDFS"),
    HARMLESS(TABLE, "REGION_MEMSTORE_REPLICATION", "A replica never lags."),
    HARMLESS(TABLE, "NORMALIZATION_ENABLED", "There is no normalizer."),
    HARMLESS(TABLE, "NORMALIZER_TARGET_REGION_COUNT", "There is no normalizer."),
    HARMLESS(TABLE, "NORMALIZER_TARGET_REGION_SIZE", "There is no normalizer."),
    HARMLESS(TABLE, "NORMALIZER_TARGET_REGION_SIZE_MB", "There is no normalizer."),
    HARMLESS(SERVER, "hbase.regionserver.flush.* hbase.regionserver.periodicmemstoreflusher.* hbase.regionserver.maxlogs "
        "hbase.regionserver.compactionChecker.* "
        "hbase.hregion.majorcompaction.jitter hbase.hstore.min.locality.to.skip.major.compact hbase.hstore.compaction.keep.seqId.period hbase.hregion.split.* "
        "hbase.hregion.max.filesize.jitter hbase.busy.policy.* hbase.normalizer.* hbase.table.normalization.enabled",
        "They give HBase further causes to flush, compact or split unasked, or put it off at random. [Automatic maintenance](../guides/cluster.md#automatic-maintenance) does without them."),
    HARMLESS(SERVER, "hbase.regionserver.global.memstore.* hbase.regionserver.free.heap.* hbase.regionserver.heapmemory.* hfile.block.cache.size.* hbase.heap.* "
        "hbase.hregion.memstore.chunkpool.* hbase.hregion.memstore.mslab.chunksize hbase.hregion.memstore.mslab.indexchunksize.percent hbase.server.allocator.max.buffer.count "
        "hbase.bytebuff.allocator.class hbase.hregion.compacting.* hbase.memstore.inmemoryflush.* hbase.systemtables.*",
        "They divide and manage a Java heap. `scanlab.memstore.limit` bounds the memstores."),
    HARMLESS(SERVER, "hbase.hregion.memstore.block.multiplier hbase.hstore.blockingWaitTime hbase.region.store.parallel.* hbase.rowlock.* hbase.busy.wait.* hbase.region.readpoints.* "
        "hbase.regionserver.fair.region.close.lock hbase.regionserver.close.* hbase.hstore.close.* hbase.hregion.preclose.flush.size hbase.hstore.flush.* hbase.client.backpressure.enabled",
        "They matter when calls overlap with each other or with a flush."),
    HARMLESS(SERVER, "hbase.regionserver.handler.* hbase.regionserver.thread.* hbase.regionserver.executor.* hbase.hstore.flusher.count hbase.hstore.open.and.close.threads.max "
        "hbase.storescanner.parallel.seek.* hbase.regionserver.throughput.* hbase.hstore.compaction.throughput.* hbase.hstore.compaction.kv.max hbase.hstore.compaction.scanner.size.limit "
        "hbase.hfile.compaction.discharger.* hbase.hfile.prefetch.* hbase.hfile.thread.prefetch hbase.bucketcache.writer.* hbase.bucketcache.queue.* hbase.server.pause hbase.ipc.* hbase.server.thread.* "
        "hbase.client.pause* hbase.client.max.* hbase.client.write.buffer* hbase.client.operation.timeout hbase.rpc.write.timeout hbase.htable.* hbase.hconnection.*",
        "Threads, queues and pauses, which change only how long things take"),
    HARMLESS(SERVER, "hbase.wal.* hbase.regionserver.hlog.* hbase.regionserver.wal.* hbase.regionserver.checksum.verify hbase.store.reader.no-readahead "
        "hbase.store.file-tracker.impl hbase.hfile.drop.behind.compaction hbase.regionserver.*.pagecache.drop hbase.*.block.storage.policy hbase.locality.* hfile.pread.all.bytes.enabled "
        "hbase.hregion.*edits.* hbase.region.broken.* hbase.bucketcache.ioengine.errors.* hbase.bulkload.* hbase.data.umask* dfs.* fs.*", "Where and how HBase keeps its files and its log"),
    HARMLESS(SERVER, "hbase.hstore.compaction.date.tiered.* hbase.hstore.datatiering.* hbase.hstore.custom-tiering-* hbase.store.stripe.* hbase.crypto.* hbase.blockcache.external.class",
        "They tune features that are refused."),
    HARMLESS(SERVER, "hbase.region.replica.* hbase.regionserver.storefile.refresh.period", "A replica never lags."),
    HARMLESS(SERVER, "hbase.mob.*", "They manage MOB files, and scanlab [keeps MOB values in the store files](fidelity.md#mob-families)."),
    HARMLESS(SERVER, "hbase.quota.* hbase.slowlog.*", "A quota holds at once, and a logged call always names its scan."),
    HARMLESS(SERVER, "hbase.replication* hbase.snapshot.* hbase.security.* hbase.rpc.tls.* hbase.master.* hbase.zookeeper.* hbase.meta.* hbase.client.meta.* hbase.balancer.* hbase.regionserver.slowlog.* hbase.blockcache.stats.*",
        "Replication, authentication, and the coordination and monitoring of a cluster's processes"),
    HARMLESS(SERVER, "hbase.io.compress.* hbase.bucketcache.persist* hbase.bucketcache.block.orphan.*",
        "They move only counters that [differ already](fidelity.md#differences): with SNAPPY, LZ4 and ZSTD, after a split, and after a restart."),
    HARMLESS(SERVER, "hbase.regionserver.lease.period hbase.column.max.version hbase.bucketcache.combinedcache.enabled hbase.bucketcache.percentage.in.combinedcache io.storefile.bloom.max.keys",
        "They have no effect in HBase 2.6.4 either."),
};
/* clang-format on */

const size_t sl_known_key_count = SL_COUNT_OF(sl_known_keys);

static const sl_known_key *find(sl_key_scope scope, sl_bytes name)
{
    for (const sl_known_key *key = sl_known_keys; key < sl_known_keys + sl_known_key_count; key++)
        if (key->scope == scope && sl_names_find(&(sl_names){&key->name, 1}, name) == 0)
            return key;
    return NULL;
}

const sl_known_key *sl_find_known_key(sl_key_scope scope, const char *name)
{
    const sl_known_key *key = find(scope, sl_text(name));
    return key && strcmp(key->name, name) == 0 ? key : NULL;
}

const char *sl_attribute_name(sl_key_scope scope, sl_bytes name)
{
    const sl_known_key *key = find(scope, name);
    return key && sl_is_attribute(key->name) ? key->name : NULL;
}

int sl_find_class(const sl_names *names, sl_bytes name)
{
    sl_bytes package = sl_text(SL_HBASE_PACKAGE);
    return sl_bytes_start_with(name, package)
               ? sl_names_find(names, (sl_bytes){name.data + package.size, name.size - package.size})
               : -1;
}

static unsigned read_name(sl_lookup *lookup, const sl_known_key *key, sl_bytes text, unsigned otherwise)
{
    int found = key->is_class ? sl_find_class(key->names, text) : sl_names_find(key->names, text);
    bool hbase_may_know = key->is_class || key->type == SL_KEY_REFUSED ||
                          (key->lacking && sl_names_find(key->lacking, text) >= 0);
    if (found >= 0)
        return (unsigned)found;
    if (!hbase_may_know)
        return (unsigned)sl_lookup_name(lookup, key->name, key->names, (int)otherwise);
    sl_lookup_refuse(lookup, SL_UNSUPPORTED, key->name, "which scanlab does not implement");
    return otherwise;
}

static int64_t read_number(sl_lookup *lookup, const sl_known_key *key, int64_t otherwise)
{
    int64_t number = key->seconds              ? sl_lookup_seconds(lookup, key->name, (int32_t)otherwise)
                     : key->type == SL_KEY_INT ? sl_lookup_int(lookup, key->name, (int32_t)otherwise)
                     : key->size               ? sl_lookup_size(lookup, key->name, otherwise)
                                               : sl_lookup_long(lookup, key->name, otherwise);
    if (number > 0 || !key->positive)
        return number;
    sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key->name, "but must be positive");
    return otherwise;
}

/* A value that is missing, blank or wrong leaves the field as it was. */
static void read_key(sl_lookup *lookup, const sl_known_key *key, void *field)
{
    const char *text = sl_lookup_text(lookup, key->name);
    sl_bytes trimmed = sl_bytes_trim(sl_text(text));
    if (key->type == SL_KEY_TEXT && text && *text)
        *(const char **)field = text;
    if (trimmed.size == 0)
        return;
    if (key->type == SL_KEY_BOOL)
        *(bool *)field = sl_lookup_bool(lookup, key->name, *(bool *)field) || (key->also && *(bool *)field);
    else if (key->type == SL_KEY_INT)
        *(int32_t *)field = (int32_t)read_number(lookup, key, *(int32_t *)field);
    else if (key->type == SL_KEY_LONG)
        *(int64_t *)field = read_number(lookup, key, *(int64_t *)field);
    else if (key->type == SL_KEY_FLOAT)
        *(float *)field = sl_lookup_float(lookup, key->name, *(float *)field);
    else if (key->type == SL_KEY_NAME)
        *(unsigned *)field = read_name(lookup, key, trimmed, *(unsigned *)field);
    else if (key->type == SL_KEY_REFUSED)
        read_name(lookup, key, trimmed, 0);
}

void sl_read_known_keys(sl_lookup *lookup, sl_key_scope scope, void *target)
{
    for (const sl_known_key *key = sl_known_keys; key < sl_known_keys + sl_known_key_count; key++) {
        if (key->scope != scope || key->type == SL_KEY_HARMLESS)
            continue;
        void *field = (char *)target + key->offset;
        sl_settings defaults = {&(sl_setting){key->name, key->otherwise}, 1, 1};
        read_key(&(sl_lookup){.layers = {&defaults}}, key, field);
        if (!key->own || sl_lookup_text(&(sl_lookup){.layers = {lookup->layers[0]}}, key->name))
            read_key(lookup, key, field);
    }
}
