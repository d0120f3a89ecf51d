/* Runs a filter over some cells, and writes down all that it answers. Unlike a scanner it shows the filter
 * every cell of a row, whatever it asked for, as a list may.
 *
 * A trace starts with W if the filter needs whole rows, and the families among f and g that it needs. Then
 * for each row come a space and either S (skipped) or, for each cell, its sl_filter_code as a digit, followed
 * by (row/family:qualifier/timestamp) or () for a hint, or by <value> if that was transformed. The row ends
 * with -N if N cells were edited out, and D if it was dropped. A full stop means that the filter is done, and
 * ! that it failed. */
#ifndef TESTS_ENGINE_FILTER_TRACE_H
#define TESTS_ENGINE_FILTER_TRACE_H

#include "src/doors/steps/filter_tree.h"
#include "tests/support/support.h"

/* What a test needs around its filters. It must not move. */
typedef struct bench {
    faulty_env faulty;
    sl_filter_registry *registry;
    sl_filter_context context;
    sl_cell cells[256];
    size_t cell_count;
    sl_arena cell_bytes;
    sl_buffer trace;
    sl_error err;
} bench;

/* For cmocka. Closing checks that nothing has leaked. */
int bench_open(void **state);
int bench_close(void **state);
#define bench_test(test) cmocka_unit_test_setup_teardown(test, bench_open, bench_close)

/* JSON, with ` for each double quote. */
json_t *loose_json(const char *text);

/* From [[row, family, qualifier, timestamp, value], ...] in ascending order, with escaped strings. */
void bench_set_cells(bench *b, const json_t *cells);
void bench_load(bench *b, const char *loose_cells);

/* From a tree, or from the filter language. */
sl_status plan_of_json(bench *b, const json_t *filter, sl_filter_plan **out, sl_error *err);
sl_status plan_of_text(bench *b, sl_bytes text, sl_filter_plan **out, sl_error *err);

/* These return the trace, or the name of the exception that refused the filter. b->err holds any failure. */
const char *trace_of_plan(bench *b, const sl_filter_plan *plan, bool reversed);
const char *trace_of_json(bench *b, const json_t *filter, bool reversed);

/* `filter` is loose JSON if it starts with [, and otherwise the filter language. */
const char *trace_of(bench *b, const char *filter);
const char *reversed_trace_of(bench *b, const char *filter);

/* Compares with the "trace" of a line that HBase has recorded, of which a last ? stands for anything. */
void assert_recorded_trace(const bench *b, const char *trace, const json_t *line, int number);

#endif
