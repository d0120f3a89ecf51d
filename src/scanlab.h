/* scanlab: a miniature HBase region server inside your process.
 *
 * A call that can fail returns an sl_status and, if `err` is not NULL, a message. It then sets any `out`
 * pointer to NULL, and has changed nothing unless its comment says so.
 *
 * The requests (sl_schema, sl_mutation, sl_scan and sl_condition) copy what they are given. Their setters
 * return nothing: the first mistake, or a NULL from a constructor that ran out of memory, is reported by the
 * call that uses the request. A request can be used many times, and freed as soon as that call has returned.
 *
 * Any thread may call a server. A request or a scanner belongs to one thread at a time. A filter's callback
 * that calls its server gets SL_ILLEGAL_STATE, and so does a forked child that calls its parent's.
 *
 * A table is "name" or "namespace:name". Every sl_*_free and sl_*_close accepts NULL, and a NULL result or
 * cell reads as an empty one. */
#ifndef SCANLAB_H
#define SCANLAB_H

#include "../store/base/types.h"
#include "engine/filter/callbacks.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sl_server sl_server;
typedef struct sl_schema sl_schema;
typedef struct sl_mutation sl_mutation;
typedef struct sl_condition sl_condition;
typedef struct sl_scan sl_scan;
typedef struct sl_scanner sl_scanner;
typedef struct sl_result sl_result;

/* Such as "0.1.0". */
SL_API const char *sl_version(void);

/* ---- The server ---- */

/* Opens an empty server in a temporary directory, with its clock running. `settings` is NULL, or a
 * NULL-terminated list of "key=value" with the keys of hbase-site.xml; the last of a key wins. */
SL_API sl_status sl_server_open(const char *const *settings, sl_server **out, sl_error *err);

/* The same on a directory that lasts: it is created or opened, and a write is on disk when its call returns.
 */
SL_API sl_status sl_server_open_directory(const char *directory, const char *const *settings, sl_server **out,
                                          sl_error *err);

/* No other call on the server may be under way, except through its doors. A scanner that is still open hands
 * out what it holds, fails when it needs more, and must still be closed. Results from sl_get() stay valid. */
SL_API void sl_server_close(sl_server *server);

/* While it is on, every call that writes cells or reads a block fails with SL_INTERRUPTED, so a long load,
 * scan or compaction ends at once. Another thread or a signal handler may call it. */
SL_API void sl_interrupt(sl_server *server, bool on);

/* Runs one scenario step, given as a JSON object. If `answer` is not NULL it gets the answer, as JSON to
 * free(). A step that HBase would refuse returns that status and still has an answer; a malformed one is
 * SL_BAD_STEP. */
SL_API sl_status sl_step(sl_server *server, const char *step, char **answer, sl_error *err);

/* Makes a filter class known to this server. `callbacks` is copied, and `context` outlives the server. */
SL_API sl_status sl_register_filter(sl_server *server, const char *name, const sl_custom_filter *callbacks,
                                    void *context, sl_error *err);

/* ---- Network doors. They are served by one thread of the server's own, until it is closed. ---- */

/* Later releases add values at the end. */
typedef enum sl_door {
    SL_DOOR_RPC, /* HBase's native protocol. Each region server after the first gets a port of its own. */
    SL_DOOR_ZOOKEEPER, /* tells clients where the RPC door is, so that one must be open first */
    SL_DOOR_THRIFT,
    SL_DOOR_CONTROL, /* steps in and answers out, a line each */
} sl_door;

/* Opens a door, once. `address` is numeric, or NULL for 127.0.0.1; there is no authentication. Port 0 picks a
 * free one, which `bound_port` gets if it is not NULL. */
SL_API sl_status sl_listen(sl_server *server, sl_door door, const char *address, int port, int *bound_port,
                           sl_error *err);

/* ---- The clock, in milliseconds since 1970. It stamps and expires cells. ---- */

/* -1 from within a filter. */
SL_API int64_t sl_clock_now(sl_server *server);

/* Stops the clock at this time. */
SL_API sl_status sl_clock_freeze(sl_server *server, int64_t time, sl_error *err);

/* Lets it run on from where it stands. While it runs, two writes to one row never share a timestamp: a busy
 * row's run ahead of the clock. */
SL_API sl_status sl_clock_run(sl_server *server, sl_error *err);

SL_API sl_status sl_clock_advance(sl_server *server, int64_t milliseconds, sl_error *err);

/* ---- Namespaces and tables ---- */

SL_API sl_status sl_create_namespace(sl_server *server, const char *name, sl_error *err);
SL_API sl_status sl_drop_namespace(sl_server *server, const char *name, sl_error *err);

SL_API sl_schema *sl_schema_new(const char *table);
SL_API void sl_schema_free(sl_schema *schema);
SL_API void sl_schema_add_family(sl_schema *schema, const char *family);
SL_API void sl_schema_remove_family(sl_schema *schema, const char *family);

/* Sets an attribute, by the shell's name for it ("VERSIONS"), or overrides a setting of hbase-site.xml: for a
 * family, or with NULL for the table. A NULL value unsets it. */
SL_API void sl_schema_set(sl_schema *schema, const char *family, const char *key, const char *value);

/* What was set, or NULL. Valid until the schema changes. */
SL_API const char *sl_schema_get(const sl_schema *schema, const char *family, const char *key);

/* A row at which a new table's next region begins. */
SL_API void sl_schema_add_split(sl_schema *schema, sl_bytes row);

SL_API sl_status sl_create_table(sl_server *server, const sl_schema *schema, sl_error *err);

/* A copy of the table's schema, to change and pass to sl_alter_table(), and to free. */
SL_API sl_status sl_describe_table(sl_server *server, const char *table, sl_schema **out, sl_error *err);

/* Reopens the table's regions with this schema. A family that it lacks loses its cells; splits are ignored.
 */
SL_API sl_status sl_alter_table(sl_server *server, const sl_schema *schema, sl_error *err);

SL_API sl_status sl_disable_table(sl_server *server, const char *table, sl_error *err);
SL_API sl_status sl_enable_table(sl_server *server, const char *table, sl_error *err);

/* Both want a disabled table. Truncating leaves it enabled. */
SL_API sl_status sl_truncate_table(sl_server *server, const char *table, bool keep_splits, sl_error *err);
SL_API sl_status sl_drop_table(sl_server *server, const char *table, sl_error *err);

/* These are finished on return. They go region by region, so a failure leaves the earlier regions done; what
 * reads return is the same either way. Nothing compacts or splits by itself, unless
 * scanlab.maintenance.automatic is set. */
SL_API sl_status sl_flush(sl_server *server, const char *table, sl_error *err);
SL_API sl_status sl_compact(sl_server *server, const char *table, sl_error *err);
SL_API sl_status sl_major_compact(sl_server *server, const char *table, sl_error *err);

/* Splits the region that holds the row, there. With no row, splits every region that has a middle. The new
 * regions refer to the old one's files, and cannot split or merge until a compaction has rewritten those. */
SL_API sl_status sl_split(sl_server *server, const char *table, sl_bytes row, sl_error *err);

/* Merges the region that holds the row with the next one. The new region too refers to the old files. */
SL_API sl_status sl_merge_regions(sl_server *server, const char *table, sl_bytes row, sl_error *err);

/* Copies HFiles into the table, all or none. A path is an HFile, which goes to the family that its cells
 * name, or a directory with a folder of HFiles for each family, as HFileOutputFormat2 writes it. */
SL_API sl_status sl_bulk_load(sl_server *server, const char *table, const char *const *paths, size_t count,
                              sl_error *err);

/* `blocks`, if not NULL, gets the number that left the cache. */
SL_API sl_status sl_clear_block_cache(sl_server *server, const char *table, int64_t *blocks, sl_error *err);

/* ---- Region servers. The setting scanlab.servers says how many start, and they are numbered from 0. A
 * region is named by any row in it. ---- */

#define SL_ANY_SERVER (-1)

/* The server on which the region is open; or SL_ANY_SERVER if it is closed, or there is no such table. */
SL_API int sl_locate_region(sl_server *server, const char *table, sl_bytes row);

/* Flushes the region, and opens it on that server, or with SL_ANY_SERVER on another if there is one. */
SL_API sl_status sl_move_region(sl_server *server, const char *table, sl_bytes row, int to, sl_error *err);

/* Unassigning flushes and closes the region. Its rows give SL_NOT_SERVING_REGION until it is assigned. */
SL_API sl_status sl_unassign_region(sl_server *server, const char *table, sl_bytes row, sl_error *err);
SL_API sl_status sl_assign_region(sl_server *server, const char *table, sl_bytes row, sl_error *err);

/* Evens out the servers' regions, unless the balancer is switched off. `moves` may be NULL. */
SL_API sl_status sl_balance(sl_server *server, size_t *moves, sl_error *err);

/* Its regions go to the others, and its cache and scanners are lost. A crash loses no cell. */
SL_API sl_status sl_stop_server(sl_server *server, int number, bool crash, sl_error *err);

/* Starts a stopped server again, or with SL_ANY_SERVER a new one. `started`, if not NULL, gets its number. */
SL_API sl_status sl_start_server(sl_server *server, int number, int *started, sl_error *err);

/* The port in its name, on which it listens once the RPC door is open; -1 if there is no such server. */
SL_API int sl_server_port(sl_server *server, int number);

/* ---- Snapshots. None of these copies data, and a snapshot outlasts its table. ---- */

/* Without `flush`, it lacks what is only in the memstores. The table may be disabled. */
SL_API sl_status sl_take_snapshot(sl_server *server, const char *snapshot, const char *table, bool flush,
                                  sl_error *err);

/* Makes a new table. */
SL_API sl_status sl_clone_snapshot(sl_server *server, const char *snapshot, const char *table, sl_error *err);

/* Its table must be disabled, and stays so. One that has been dropped comes back enabled. */
SL_API sl_status sl_restore_snapshot(sl_server *server, const char *snapshot, sl_error *err);

SL_API sl_status sl_delete_snapshot(sl_server *server, const char *snapshot, sl_error *err);

/* Lists a snapshot that HBase has exported to `folder`, so that it can be cloned. Its files are read where
 * they are, and never changed. `without` is NULL, or a NULL-terminated list of attributes to leave out of its
 * schema. */
SL_API sl_status sl_open_snapshot(sl_server *server, const char *snapshot, const char *folder,
                                  const char *const *without, sl_error *err);

/* Their names in order, up to a NULL. One free() of *out frees them all. */
SL_API sl_status sl_list_snapshots(sl_server *server, char ***out, sl_error *err);

/* ---- Writing ---- */

/* Puts one text value, stamped now. `column` is "family:qualifier". */
SL_API sl_status sl_put(sl_server *server, const char *table, const char *row, const char *column,
                        const char *value, sl_error *err);

/* A change to one row: puts, or deletes, or increments, or appends, but not a mixture. */
SL_API sl_mutation *sl_mutation_new(sl_bytes row);
SL_API void sl_mutation_free(sl_mutation *mutation);

SL_API void sl_mutation_put(sl_mutation *mutation, const char *family, sl_bytes qualifier, int64_t timestamp,
                            sl_bytes value);

/* A marker of any type but SL_PUT. The family markers ignore `qualifier`. SL_DELETE at SL_LATEST takes the
 * newest version's timestamp. */
SL_API void sl_mutation_delete(sl_mutation *mutation, sl_cell_type type, const char *family,
                               sl_bytes qualifier, int64_t timestamp);

/* Every family, up to the timestamp. It applies only if the mutation has no other marker. */
SL_API void sl_mutation_delete_row(sl_mutation *mutation, int64_t timestamp);

SL_API void sl_mutation_increment(sl_mutation *mutation, const char *family, sl_bytes qualifier,
                                  int64_t amount);
SL_API void sl_mutation_append(sl_mutation *mutation, const char *family, sl_bytes qualifier, sl_bytes value);

/* The cells' own time to live. Not for deletes. */
SL_API void sl_mutation_set_ttl(sl_mutation *mutation, int64_t milliseconds);

/* Where an increment or an append looks for the current value: from `min` up to but excluding `max`. */
SL_API void sl_mutation_set_time_range(sl_mutation *mutation, int64_t min, int64_t max);

/* `result`, if not NULL, gets the cells that increments and appends wrote. Free it with sl_result_free(). */
SL_API sl_status sl_mutate(sl_server *server, const char *table, const sl_mutation *mutation,
                           sl_result **result, sl_error *err);

/* Mutations of one row, all or none. */
SL_API sl_status sl_mutate_row(sl_server *server, const char *table, sl_mutation *const *mutations,
                               size_t count, sl_result **result, sl_error *err);

/* Mutations of any rows, in one call. As in HBase, some may be applied although others fail:
 * `statuses`, if not NULL, gets each one's fate, and the first failure is returned. */
SL_API sl_status sl_mutate_batch(sl_server *server, const char *table, sl_mutation *const *mutations,
                                 size_t count, sl_status *statuses, sl_error *err);

typedef enum sl_comparison {
    SL_LESS,
    SL_LESS_OR_EQUAL,
    SL_EQUAL,
    SL_NOT_EQUAL,
    SL_GREATER_OR_EQUAL,
    SL_GREATER,
} sl_comparison;

/* Holds if `value` is less than (equal to...) the column's newest value: HBase puts them that way round. An
 * empty `value` with SL_EQUAL means that the column is absent or empty. */
SL_API sl_condition *sl_condition_on_column(const char *family, sl_bytes qualifier, sl_comparison comparison,
                                            sl_bytes value);

/* Holds if the filter, in HBase's filter language, lets any cell of the row through. */
SL_API sl_condition *sl_condition_on_filter(sl_bytes filter);

SL_API void sl_condition_set_time_range(sl_condition *condition, int64_t min, int64_t max);
SL_API void sl_condition_free(sl_condition *condition);

/* As sl_mutate_row(), if the condition holds for that row. */
SL_API sl_status sl_check_and_mutate(sl_server *server, const char *table, const sl_condition *condition,
                                     sl_mutation *const *mutations, size_t count, bool *applied,
                                     sl_result **result, sl_error *err);

/* ---- Reading ---- */

/* The whole table, with the Java client's defaults. Each setter means what Scan's method of that name means.
 */
SL_API sl_scan *sl_scan_new(void);
SL_API void sl_scan_free(sl_scan *scan);

/* An empty row is no bound. A reversed scan starts at its highest row. */
SL_API void sl_scan_set_start(sl_scan *scan, sl_bytes row, bool inclusive);
SL_API void sl_scan_set_stop(sl_scan *scan, sl_bytes row, bool inclusive);
SL_API void sl_scan_set_prefix(sl_scan *scan, sl_bytes prefix);
SL_API void sl_scan_set_reversed(sl_scan *scan, bool reversed);

SL_API void sl_scan_add_family(sl_scan *scan, const char *family);
SL_API void sl_scan_add_column(sl_scan *scan, const char *family, sl_bytes qualifier);
SL_API void sl_scan_set_versions(sl_scan *scan, int32_t versions);
SL_API void sl_scan_set_raw(sl_scan *scan, bool raw);

/* From `min` up to but excluding `max`. A family's own range replaces the scan's. */
SL_API void sl_scan_set_time_range(sl_scan *scan, int64_t min, int64_t max);
SL_API void sl_scan_set_family_time_range(sl_scan *scan, const char *family, int64_t min, int64_t max);

/* In HBase's filter language, or as a JSON tree such as ["PageFilter", 10]. */
SL_API void sl_scan_set_filter(sl_scan *scan, sl_bytes filter);
SL_API void sl_scan_set_filter_tree(sl_scan *scan, const char *json);

SL_API void sl_scan_set_caching(sl_scan *scan, int32_t results_per_call);
SL_API void sl_scan_set_batch(sl_scan *scan, int32_t cells_per_result);
SL_API void sl_scan_set_limit(sl_scan *scan, int32_t rows);
SL_API void sl_scan_set_max_result_size(sl_scan *scan, int64_t bytes_per_call);
SL_API void sl_scan_set_allow_partial(sl_scan *scan, bool allow);
SL_API void sl_scan_set_family_limit(sl_scan *scan, int32_t cells_per_row);
SL_API void sl_scan_set_family_offset(sl_scan *scan, int32_t cells_per_row);
SL_API void sl_scan_set_cache_blocks(sl_scan *scan, bool cache);
SL_API void sl_scan_set_read_type(sl_scan *scan, sl_read_type type);
SL_API void sl_scan_set_load_families_on_demand(sl_scan *scan, bool on_demand);
SL_API void sl_scan_set_need_cursor(sl_scan *scan, bool need);

/* A name by which to find the scan in the list of scanners. */
SL_API void sl_scan_set_id(sl_scan *scan, sl_bytes id);

/* Keeps what each call of the scan does, for sl_scanner_explain(). Results and counters stay the same. */
SL_API void sl_scan_set_explain(sl_scan *scan, bool explain);

/* One row, perhaps with no cells. Of `scan` a get uses the columns, versions, time ranges, filter, family
 * limit and offset, cache_blocks and loading on demand. Free *out with sl_result_free(). */
SL_API sl_status sl_get(sl_server *server, const char *table, sl_bytes row, const sl_scan *scan,
                        sl_result **out, sl_error *err);
SL_API sl_status sl_exists(sl_server *server, const char *table, sl_bytes row, const sl_scan *scan,
                           bool *exists, sl_error *err);

/* As in Java this sends nothing yet, so a table that does not exist is reported by the first
 * sl_scanner_next(). */
SL_API sl_status sl_scanner_open(sl_server *server, const char *table, const sl_scan *scan, sl_scanner **out,
                                 sl_error *err);

/* SL_OK with a result that is valid until the next call on this scanner, SL_END, or a failure. */
SL_API sl_status sl_scanner_next(sl_scanner *scanner, const sl_result **out, sl_error *err);

/* Ends the scan early, as closing would, but leaves the scanner's counters to be read. */
SL_API void sl_scanner_finish(sl_scanner *scanner);
SL_API void sl_scanner_close(sl_scanner *scanner);

/* What an explained scan has done so far, and why. Each of `json` and `text` that is not NULL gets a string
 * to free(): an object of "explain", "warnings" and "text", and the last of those alone. */
SL_API sl_status sl_scanner_explain(const sl_scanner *scanner, char **json, char **text, sl_error *err);

/* While it is on, every get and scan that begins, from any door, is kept step by step; the latest 50 stay.
 * Results and counters stay the same. */
SL_API sl_status sl_watch_reads(sl_server *server, bool on, sl_error *err);

/* A self-contained page, to free(), that plays back the reads that began since watching was last turned on.
 */
SL_API sl_status sl_watched_page(sl_server *server, char **html, sl_error *err);

/* SL_ILLEGAL_STATE, with the first warning, if any scan from any door has earned one. */
SL_API sl_status sl_check_no_warnings(sl_server *server, sl_error *err);

SL_API sl_bytes sl_result_row(const sl_result *result);
SL_API size_t sl_result_count(const sl_result *result);

/* NULL past the last. Valid as long as the result. */
SL_API const sl_cell *sl_result_cell(const sl_result *result, size_t index);

/* For speed, sl_result_cell() is also a macro, which reads the first two fields of a result. */
static inline const sl_cell *sl_inline_result_cell(const sl_result *result, size_t index)
{
    struct {
        const sl_cell *cells;
        size_t count;
    } start = {NULL, 0};
    if (result)
        __builtin_memcpy(&start, result, sizeof start);
    return index < start.count ? start.cells + index : NULL;
}
#define sl_result_cell(result, index) sl_inline_result_cell(result, index)

/* The column's newest cell, or NULL. */
SL_API const sl_cell *sl_result_find(const sl_result *result, const char *family, sl_bytes qualifier);

/* Result.mayHaveMoreCellsInRow(). */
SL_API bool sl_result_is_partial(const sl_result *result);

/* A cursor has a row, which the scan has reached, and no cells. */
SL_API bool sl_result_is_cursor(const sl_result *result);

/* Not for a scanner's results. */
SL_API void sl_result_free(sl_result *result);

/* ---- Counters. Later releases add values at the end. ---- */

typedef enum sl_counter {
    /* HBase's ScanMetrics */
    SL_RPC_CALLS,
    SL_RPC_RETRIES,
    SL_NOT_SERVING_REGION_EXCEPTION,
    SL_REGIONS_SCANNED,
    SL_ROWS_SCANNED,
    SL_ROWS_FILTERED,
    SL_BYTES_IN_RESULTS,
    SL_BLOCK_BYTES_SCANNED,
    SL_BLOCK_READ_OPS_COUNT,
    SL_BYTES_READ_FROM_FS,
    SL_BYTES_READ_FROM_BLOCK_CACHE,
    SL_BYTES_READ_FROM_MEMSTORE,
    /* HBase's CacheStats */
    SL_HITS,
    SL_MISSES,
    SL_INDEX_HITS,
    SL_INDEX_MISSES,
    SL_BLOOM_HITS,
    SL_BLOOM_MISSES,
    SL_EVICTED, /* blocks of any table that this traffic pushed out */
    SL_BLOCKS,  /* in the cache now: for SL_ALL_TRAFFIC only, and never reset */
    /* HBase's region metrics */
    SL_READ_REQUESTS,
    SL_WRITE_REQUESTS,
    /* scanlab's own */
    SL_RESULTS,
    SL_HEARTBEATS,
    SL_BLOCKS_LOST, /* this table's blocks that any table's traffic of this kind pushed out */
} sl_counter;

typedef enum sl_traffic {
    SL_ALL_TRAFFIC,
    SL_GETS,
    SL_SCANS,
    SL_OTHER_TRAFFIC, /* writes, flushes and compactions */
} sl_traffic;

/* As in a scenario's answers: "RPC_CALLS", "hits". NULL past the last counter. */
SL_API const char *sl_counter_name(sl_counter counter);

/* These give -1 for a counter or a table that does not exist. */
SL_API int64_t sl_scanner_counter(const sl_scanner *scanner, sl_counter counter);
SL_API int64_t sl_table_counter(sl_server *server, const char *table, sl_traffic traffic, sl_counter counter);
SL_API int64_t sl_server_counter(sl_server *server, sl_traffic traffic, sl_counter counter);

/* One region server's share of sl_server_counter(). */
SL_API int64_t sl_region_server_counter(sl_server *server, int number, sl_traffic traffic,
                                        sl_counter counter);

/* One table's, or with NULL the server's and every table's. */
SL_API sl_status sl_reset_counters(sl_server *server, const char *table, sl_error *err);

/* ---- Faults. Later releases add values at the end. ---- */

typedef enum sl_fault {
    SL_FAULT_REPLY_LOST,
    SL_FAULT_LEASE_LAPSED,
    SL_FAULT_REGION_MOVED,
    SL_FAULT_REGION_SPLIT,
    SL_FAULT_SERVER_BUSY,
    SL_FAULT_SLOW_SCAN,
    SL_FAULT_READ_ERROR,
    SL_FAULT_DAMAGED_BLOCK,
} sl_fault;

/* Disturbs the table's `nth` scan call from now, counting from 1, and with `always` every later one too.
 * `ms_per_cell` is for SL_FAULT_SLOW_SCAN, and otherwise 0. */
SL_API sl_status sl_arm_fault(sl_server *server, const char *table, sl_fault fault, int64_t nth, bool always,
                              int64_t ms_per_cell, sl_error *err);
SL_API sl_status sl_clear_faults(sl_server *server, const char *table, sl_error *err);

/* Lets every scanner's lease lapse. */
SL_API sl_status sl_expire_scanners(sl_server *server, sl_error *err);

/* From now on, scans meet the cut replies, lost leases and splits that this seed chooses. */
SL_API sl_status sl_start_shaking(sl_server *server, int64_t seed, sl_error *err);
SL_API sl_status sl_stop_shaking(sl_server *server, sl_error *err);

/* ---- Recording ---- */

/* From now on, keeps what is done to the server in memory, up to 16 MiB. It must have no tables yet. */
SL_API sl_status sl_start_recording(sl_server *server, sl_error *err);

/* Writes that as a scenario. With `test_failed`, shaking's events count as its failure, which `scanlab
 * shrink` can then explain. A file at `path` is replaced. */
SL_API sl_status sl_save_recording(sl_server *server, const char *path, bool test_failed, sl_error *err);

#ifdef __cplusplus
}
#endif

#endif
