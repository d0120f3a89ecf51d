/* A model of how long gets take. The server keeps only counts: how many blocks each get read from files, and
 * how many scans were using the disk meanwhile. Times come from parameters that are applied afterwards. */
#ifndef SRC_ENGINE_SERVER_LATENCY_H
#define SRC_ENGINE_SERVER_LATENCY_H

#include "blockcache/cache.h"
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

typedef struct sl_scanner_miss {
    uint64_t scanner_id;
    int64_t call;
} sl_scanner_miss;

/* It starts as zeros. A get that finds all its blocks in the cache costs it no work. */
typedef struct sl_latency {
    sl_get_costs costs;
    int64_t gets_in_costs; /* as the server's count of get calls: those up to here are done with */
    sl_get_cost latest;    /* of the call that follows them, if it has read anything */
    SL_VECTOR(sl_scanner_miss) last_misses;
    bool incomplete; /* memory ran out */
} sl_latency;

/* Why the parameters are refused, or NULL. */
const char *sl_latency_model_problem(const sl_latency_model *model);

/* False when memory has run out. */
bool sl_get_costs_add(sl_get_costs *costs, const sl_allocator *memory, sl_get_cost cost);

int64_t sl_get_costs_count(const sl_get_costs *costs);

/* In microseconds, by nearest rank; 0 if there are no gets. */
int64_t sl_latency_percentile(const sl_get_costs *costs, const sl_latency_model *model, int percent);

/* The rest need the server's lock. */

/* The call under way has missed the cache, or has read a block. */
void sl_latency_note_miss(sl_server *server);
void sl_latency_note_read(sl_server *server);

/* The open scanners whose latest call missed the cache. */
int64_t sl_latency_scans_on_disk(const sl_server *server);

/* Of every get since the start or the last reset. NULL if memory has run out in that time. */
const sl_get_costs *sl_latency_costs(sl_server *server);
void sl_latency_reset(sl_server *server);

/* Makes it zeros again. */
void sl_latency_clear(sl_latency *latency, const sl_allocator *memory);

#endif
