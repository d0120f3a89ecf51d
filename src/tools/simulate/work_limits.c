/* Refuses, before any of it is done, a workload that would take hours or fill the machine. */
#include <math.h>

#include "src/tools/report/words.h"
#include "src/tools/simulate/workload.h"

typedef enum measure {
    REGIONS,
    PLANNED_BLOCKS,
    CACHED_BLOCKS,
    SCANS,
    CALLS,
    SCANNED_BLOCKS,
    SINGLE_ROWS,
    PUT_MEGABYTES,
    MEASURE_COUNT,
} measure;

static const struct {
    double most;
    const char *what, *advice;
} limits[MEASURE_COUNT] = {
    [REGIONS] = {1e4, "regions", "give fewer regions or rows"},
    [PLANNED_BLOCKS] = {2e8, "blocks in tables that are not copies", "use copies, or fewer rows"},
    [CACHED_BLOCKS] = {1e7, "blocks in the cache", "give a smaller cache or larger blocks"},
    [SCANS] = {1e3, "scans", "scan fewer tables"},
    [CALLS] = {1e8, "calls", "give a lower rate or a shorter duration"},
    [SCANNED_BLOCKS] = {5e8, "blocks to scan", "give a lower rate or a shorter duration"},
    [SINGLE_ROWS] = {1e9, "rows to look at one by one",
                     "leave out filter, columns, time ranges, batch and reversed, or scan fewer rows"},
    [PUT_MEGABYTES] = {8192, "megabytes of puts", "give a lower rate or a shorter duration"},
};

typedef struct account {
    sl_reader *reader;
    const json_t *entry;
    double sums[MEASURE_COUNT];
} account;

static void add(account *self, measure which, const char *key, double amount)
{
    if ((self->sums[which] += amount) > limits[which].most)
        sl_reader_refuse(self->reader, self->entry, key, "%s: that makes %s %s, and the limit is %s; %s", key,
                         sl_say_count((int64_t)fmin(self->sums[which], 9e18)).text, limits[which].what,
                         sl_say_count((int64_t)limits[which].most).text, limits[which].advice);
}

static double rows_per_block(const sl_table_plan *plan)
{
    return fmax(1, ceil((double)plan->family.file.block_size / (double)plan->rows.cell_size));
}

static void add_scan(account *self, const sl_workload *workload, const sl_flow *flow, double seconds)
{
    const sl_scan *scan = flow->scan;
    const sl_client_config *client = &workload->config.client;
    double size = (double)(scan->max_result_size > 0 ? scan->max_result_size : client->max_result_size);
    size = fmin(size, (double)workload->config.max_result_size);
    double per_call = fmin(scan->caching > 0 ? scan->caching : client->caching,
                           ceil(size / (double)flow->table->rows.cell_size));
    bool names_columns = scan->families.count > 0 && scan->families.items[0].qualifiers.count > 0;
    bool may_drop_rows = scan->filter || names_columns || !sl_is_all_time(scan->time_range) ||
                         (scan->families.count > 0 && scan->families.items[0].has_time_range) ||
                         scan->read.family_offset > 0 || scan->read.family_limit >= 0;
    double rows = (double)sl_flow_rows(flow);
    if (flow->rate > 0 && !may_drop_rows)
        rows = fmin(rows, flow->rate * seconds + per_call);
    rows *= (double)flow->copies;
    add(self, SCANS, "scan", (double)flow->copies);
    add(self, CALLS, "scan", rows / per_call);
    add(self, SCANNED_BLOCKS, "scan", rows / rows_per_block(flow->table));
    if (may_drop_rows || scan->read.reversed || scan->batch > 0)
        add(self, SINGLE_ROWS, "scan", rows);
}

void sl_check_work(sl_reader *reader, const sl_workload *workload)
{
    account self = {.reader = reader};
    double most_cached = 0, all_blocks = 0;
    for (size_t i = 0; i < workload->plan_count; i++) {
        const sl_table_plan *plan = &workload->plans[i];
        double per_block = rows_per_block(plan), blocks = (double)plan->rows.count / per_block;
        self.entry = json_array_get(json_object_get(workload->source, "tables"), i);
        add(&self, REGIONS, "rows", (double)plan->regions * (double)plan->copies);
        add(&self, PLANNED_BLOCKS, "rows", blocks);
        blocks *= (double)plan->copies;
        add(&self, SCANNED_BLOCKS, "rows", blocks * (plan->warm + plan->family.cache.prefetch));
        most_cached = fmax(most_cached, (double)sl_data_capacity(&workload->config.cache) / per_block /
                                            (double)plan->rows.cell_size);
        self.sums[CACHED_BLOCKS] = 0;
        add(&self, CACHED_BLOCKS, "rows", fmin(most_cached, all_blocks += blocks));
    }
    for (size_t i = 0; i < workload->flow_count; i++) {
        const sl_flow *flow = &workload->flows[i];
        double seconds = (double)(flow->until - flow->from) / SL_SECOND;
        self.entry = json_array_get(json_object_get(workload->source, "traffic"), i);
        if (flow->kind == SL_FLOW_OF_SCANS)
            add_scan(&self, workload, flow, seconds);
        else
            add(&self, CALLS, "rate", flow->rate * seconds);
        if (flow->kind == SL_FLOW_OF_PUTS)
            add(&self, PUT_MEGABYTES, "rate",
                flow->rate * seconds * (double)flow->table->rows.cell_size / 0x1p20);
    }
}
