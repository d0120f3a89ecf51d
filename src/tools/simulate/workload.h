/* A server, its tables and its traffic over time: docs/reference/workloads.md. Times are in nanoseconds. */
#ifndef SRC_TOOLS_SIMULATE_WORKLOAD_H
#define SRC_TOOLS_SIMULATE_WORKLOAD_H

#include "src/engine/region/scan.h"
#include "src/engine/schema/table_config.h"
#include "src/tools/simulate/keys.h"
#include "src/tools/simulate/reader.h"
#include "src/tools/simulate/rows.h"

/* An entry of `tables`. Each of its copies is a table. */
typedef struct sl_table_plan {
    const char *name;
    bool numbered; /* its copies' names end in 1, 2... */
    size_t copies;
    sl_rows rows;
    int64_t regions;
    double stored_share; /* of a data block, once it is compressed */
    bool warm;
    sl_settings attributes; /* of its family, with NAME */
    sl_family family;
} sl_table_plan;

typedef struct sl_table_copy {
    const char *name;
    size_t plan;
} sl_table_copy;

typedef enum sl_flow_kind {
    SL_FLOW_OF_GETS,
    SL_FLOW_OF_SCANS,
    SL_FLOW_OF_PUTS,
} sl_flow_kind;

/* An entry of `traffic`. */
typedef struct sl_flow {
    const char *name;
    sl_flow_kind kind;
    const sl_table_plan *table;
    size_t first_copy, copies;
    int64_t from, until;
    double rate; /* for a scan, 0 is no limit */
    sl_key_order keys;
    int64_t throttle; /* bytes a second, or 0 */
    bool snapshot;
    json_t *fields; /* that it has of a get or a scan step */
    sl_scan *scan;  /* the same, as the engine takes them */
} sl_flow;

typedef struct sl_workload {
    int64_t duration, interval;
    uint64_t seed;
    int64_t scans_at_once;

    sl_settings settings;
    sl_server_config config;
    struct {
        int64_t handlers, queue_limit;
        float queues_per_handler, read_share, scan_share;
    } calls;
    struct {
        int64_t count, seek, read_ahead, stripe;
        double bandwidth; /* 0 for no limit */
    } disks;
    struct {
        int64_t cores, call, cell; /* with 0 cores, no call waits for one */
    } cpu;

    sl_table_plan *plans;
    size_t plan_count;
    SL_VECTOR(sl_table_copy) tables;
    sl_flow *flows;
    size_t flow_count;

    json_t *source; /* which its text points into */
    sl_arena arena;
} sl_workload;

/* `document` may be NULL, and then a mistake has no line. The workload must not move afterwards. Free it also
 * after a failure. */
sl_status sl_workload_read(sl_workload *workload, json_t *source, const sl_document *document, sl_error *err);
sl_status sl_workload_parse(sl_workload *workload, sl_bytes yaml, sl_error *err);
void sl_workload_free(sl_workload *workload);

/* The rows that a scan goes through in one copy. */
int64_t sl_flow_rows(const sl_flow *flow);

/* Of all the tables' cells, uncompressed. */
double sl_workload_bytes(const sl_workload *workload);

/* The parts of sl_workload_read() that have files of their own. */
void sl_read_server(sl_reader *reader, sl_workload *workload, json_t *server);
void sl_read_family(sl_reader *reader, const sl_workload *workload, sl_table_plan *plan, json_t *table,
                    int64_t *max_file_size);
void sl_check_work(sl_reader *reader, const sl_workload *workload);

#endif
