/* What an explained scan did, call by call, and what its scanners left out. */
#ifndef SRC_OBSERVE_EXPLANATION_H
#define SRC_OBSERVE_EXPLANATION_H

#include "blockcache/pool.h"
#include "src/observe/history.h"
#include "store/read/events.h"

typedef struct sl_explained_call {
    int64_t calls; /* 1, except in the last of a list that is full */
    const char *ended;
    sl_status status;
    bool has_region, partial;
    sl_buffer region, first_row, last_row, next_row; /* the rows are empty for none */
    int64_t rows, cells;
    sl_counts counts;
} sl_explained_call;

typedef struct sl_considered_file {
    uint64_t id;
    sl_bytes region, family;
    int64_t cells, bytes;
    sl_file_use use;
} sl_considered_file;

typedef struct sl_explanation {
    sl_read_listener listener; /* first */
    sl_pool pool;              /* once it has `failed`, the scan goes on, but cannot be explained */
    sl_arena arena;
    sl_bytes region; /* the start row of the one that is being read */
    SL_VECTOR(sl_considered_file) files;
    int64_t skipped[SL_SKIP_REASON_COUNT];
    int64_t seeks; /* the cells that they jump are never seen */
    SL_VECTOR(sl_explained_call) calls;
    sl_explained_call current;
} sl_explanation;

/* NULL when memory has run out. */
sl_explanation *sl_explanation_new(const sl_allocator *memory);

/* Accepts NULL. */
void sl_explanation_free(sl_explanation *explanation);

/* As an explanation spells why a file or a cell is left out. */
const char *sl_file_use_name(sl_file_use use);
const char *sl_skip_reason_name(sl_skip_reason reason);

/* "data", "index", "bloom" or "other" */
const char *sl_block_kind_name(sl_block_kind kind);

/* For an SL_REPLY_READ. NULL if the call asked for no results. */
const char *sl_why_reply_ended(const sl_scan_record *record, const sl_event *event);

/* For an SL_REPLY_READ, at which the lease's `partial_row` is still the previous reply's. */
void sl_explanation_note_reply(const sl_scan_record *record, const sl_event *event);

/* For every call, with a reply or without. */
void sl_explanation_end_call(sl_explanation *explanation, const sl_scan_request *request,
                             const sl_counts *counts, sl_status status);

#endif
