/* A model of how long gets take. The server keeps only counts: how many blocks each get read from files, and
 * how many scans were using the disk meanwhile. Times come from parameters that are applied afterwards. */
#ifndef SRC_OBSERVE_LATENCY_H
#define SRC_OBSERVE_LATENCY_H

#include "src/scanlab.h"
#include "store/base/vector.h"

typedef struct sl_latency_model {
    int64_t get_us;  /* a get that reads no file */
    int64_t read_us; /* one block from a disk */
    int64_t disks;
} sl_latency_model;

#define SL_DEFAULT_LATENCY_MODEL ((sl_latency_model){.get_us = 200, .read_us = 5000, .disks = 1})

/* So many gets each read `reads` blocks, behind `scans` scans. */
typedef struct sl_get_cost {
    int64_t reads, scans, gets;
} sl_get_cost;

typedef SL_VECTOR(sl_get_cost) sl_get_costs;

/* Why the parameters are refused, or NULL. */
const char *sl_latency_model_problem(const sl_latency_model *model);

/* False when memory has run out. */
bool sl_get_costs_add(sl_get_costs *costs, const sl_allocator *memory, sl_get_cost cost);

int64_t sl_get_costs_count(const sl_get_costs *costs);

/* In microseconds, by nearest rank; 0 if there are no gets. */
int64_t sl_latency_percentile(const sl_get_costs *costs, const sl_latency_model *model, int percent);

#endif
