/* What an explained scan did, call by call. Gathering it never fails a scan: if memory runs out, it is marked
 * as `trace.failed`, and cannot be shown. */
#ifndef SRC_OBSERVE_EXPLANATION_H
#define SRC_OBSERVE_EXPLANATION_H

#include "src/observe/history.h"
#include "src/observe/trace.h"

typedef struct sl_explained_call {
    int64_t calls; /* 1, except in the last of a list that is full */
    const char *ended;
    sl_status status;
    bool has_region, partial;
    sl_buffer region, first_row, last_row, next_row; /* the rows are empty for none */
    int64_t rows, cells;
    sl_counts counts;
} sl_explained_call;

typedef struct sl_explanation {
    sl_trace trace;
    SL_VECTOR(sl_explained_call) calls;
    sl_explained_call current;
} sl_explanation;

/* NULL when memory has run out. */
sl_explanation *sl_explanation_new(const sl_allocator *memory);

/* Accepts NULL. */
void sl_explanation_free(sl_explanation *explanation);

/* For an SL_REPLY_READ, at which the lease's `partial_row` is still the previous reply's. */
void sl_explanation_note_reply(const sl_scan_record *record, const sl_event *event);

/* For every call, with a reply or without. */
void sl_explanation_end_call(sl_explanation *explanation, const sl_scan_request *request,
                             const sl_counts *counts, sl_status status);

#endif
