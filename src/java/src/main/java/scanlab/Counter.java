package scanlab;

/** What scanlab counts. docs/reference/counters.md defines each. Later releases add values. */
public enum Counter {
  // HBase's ScanMetrics
  RPC_CALLS,
  RPC_RETRIES,
  NOT_SERVING_REGION_EXCEPTION,
  REGIONS_SCANNED,
  ROWS_SCANNED,
  ROWS_FILTERED,
  BYTES_IN_RESULTS,
  BLOCK_BYTES_SCANNED,
  BLOCK_READ_OPS_COUNT,
  BYTES_READ_FROM_FS,
  BYTES_READ_FROM_BLOCK_CACHE,
  BYTES_READ_FROM_MEMSTORE,
  // HBase's CacheStats
  HITS,
  MISSES,
  INDEX_HITS,
  INDEX_MISSES,
  BLOOM_HITS,
  BLOOM_MISSES,
  EVICTED,
  BLOCKS,
  // HBase's region metrics
  READ_REQUESTS,
  WRITE_REQUESTS,
  // scanlab's own
  RESULTS,
  HEARTBEATS,
  BLOCKS_LOST
}
