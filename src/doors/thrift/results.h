/* Cells as the gateway's TCell and TRowResult. */
#ifndef SRC_DOORS_THRIFT_RESULTS_H
#define SRC_DOORS_THRIFT_RESULTS_H

#include "src/doors/thrift/call.h"
#include "src/scanlab.h"
#include "store/base/vector.h"

/* The reply's list of TCell. */
void sl_thrift_write_cells(sl_thrift_call *call, const sl_result *result);

/* The reply's list of TRowResult, of a length that is not known beforehand. */
typedef struct sl_thrift_rows {
    sl_thrift_call *call;
    bool sort_columns;
    size_t start, count;
    SL_VECTOR(const sl_cell *) order; /* scratch */
} sl_thrift_rows;

/* Rows that are begun are ended, also after a failure. An empty result is left out. */
sl_thrift_rows sl_thrift_begin_rows(sl_thrift_call *call, bool sort_columns);
sl_status sl_thrift_add_row(sl_thrift_rows *rows, const sl_result *result, sl_error *err);
void sl_thrift_end_rows(sl_thrift_rows *rows);

/* The order of the gateway's maps, whose keys are "family:qualifier" in Java's signed bytes. */
int sl_thrift_column_order(sl_bytes family, sl_bytes qualifier, sl_bytes other_family,
                           sl_bytes other_qualifier);

/* As "family:qualifier". */
void sl_thrift_write_column(sl_thrift_writer *out, sl_bytes family, sl_bytes qualifier);

#endif
