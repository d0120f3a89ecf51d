/* Seeded tables and scans, as steps. Unlike the engine's model they do not avoid HBase's faults: a test
 * compares a scan with itself, run another way. */
#ifndef TESTS_OBSERVE_RANDOM_SCANS_H
#define TESTS_OBSERVE_RANDOM_SCANS_H

#include "tests/engine/engine.h"

/* A server with a table "t". The same seed gives the same server. */
sl_server *open_random_table(uint64_t seed);

/* A `scan` step on it. */
json_t *random_scan(uint64_t *random);

/* The answer, also of a step that HBase would refuse. */
json_t *answer_to(sl_server *server, const json_t *step);

/* The same for JSON as the engine's tests write it. The step has to succeed. */
json_t *ask(sl_server *server, const char *format, ...) SL_PRINTF(2, 3);

/* Runs the steps with each allocation failed in turn, on a new server that `fill` has given a table "t" of so
 * many rows. They may only run out of memory, and must lose and leak nothing. */
void fail_each_allocation(void (*fill)(sl_server *server, int rows), int rows, const char *const *steps,
                          size_t count);

/* Follows keys and indexes, as in "scans.0.table". NULL if there is nothing. */
json_t *find(const json_t *json, const char *path);

/* 0 if there is nothing. */
int64_t number_at(const json_t *json, const char *path);

#endif
