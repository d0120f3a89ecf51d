/* Custom filters in C. The installed scanlab.h holds this file inline. */
#ifndef SCANLAB_FILTER_CALLBACKS_H
#define SCANLAB_FILTER_CALLBACKS_H

#include "../../../store/base/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What every callback is given. The library owns it, and it is valid during the callback. Later releases add
 * members at the end. */
typedef struct sl_filter_call {
    void *context;  /* as registered */
    void *settings; /* what `parse` returned; shared by all scanners of one scan */
    void *state;    /* `state_size` bytes for this region scanner alone, zero at first; NULL while parsing */
    bool reversed;  /* the scan's direction; false while parsing */
} sl_filter_call;

/* The cells of one row, valid during `edit_row`. */
typedef struct sl_filter_row sl_filter_row;

/* A filter's callbacks, which mirror HBase's FilterBase: one left NULL does what FilterBase does. They run
 * under the server's lock, and must not call the server. A cell and its bytes are valid only during the
 * callback. */
typedef struct sl_custom_filter {
    size_t size;       /* sizeof(sl_custom_filter): later releases add members at the end */
    size_t state_size; /* aligned for pointers and 64-bit integers */

    /* hasFilterRow: needed for `edit_row` to be called, and rules out a batch. */
    bool needs_whole_rows;
    /* HintingFilter: an AND list shows it even the cells that other members have refused, to get its hint. */
    bool gives_hints;

    /* Runs once for a scan or get, and returns its settings. The array is valid during the call; the bytes,
     * each followed by a 0, as long as the settings. Without this callback the filter takes no arguments. */
    void *(*parse)(sl_filter_call *call, const sl_bytes *arguments, size_t count);
    /* Runs once after each `parse` that did not fail, when the last scanner has stopped. */
    void (*free_settings)(sl_filter_call *call);
    /* Run when a region scanner opens and, unless `start` failed, when it closes. */
    void (*start)(sl_filter_call *call);
    void (*stop)(sl_filter_call *call);

    void (*reset)(sl_filter_call *call);                                /* reset: after each row */
    bool (*skips_row)(sl_filter_call *call, const sl_cell *first);      /* filterRowKey */
    bool (*is_done)(sl_filter_call *call);                              /* filterAllRemaining */
    sl_filter_code (*judge)(sl_filter_call *call, const sl_cell *cell); /* filterCell */
    /* getNextCellHint: answers with sl_filter_call_seek(), or not at all. `cell` may lack its value. */
    void (*hint)(sl_filter_call *call, const sl_cell *cell);
    /* transformCell: answers with sl_filter_call_set_value(), or not at all. */
    void (*transform)(sl_filter_call *call, const sl_cell *cell);
    void (*edit_row)(sl_filter_call *call, sl_filter_row *row);  /* filterRowCells */
    bool (*drops_row)(sl_filter_call *call);                     /* filterRow */
    bool (*needs_family)(sl_filter_call *call, sl_bytes family); /* isFamilyEssential */
} sl_custom_filter;

/* Fails the read with a copy of `message`: as SL_ILLEGAL_ARGUMENT in `parse`, elsewhere as SL_DO_NOT_RETRY.
 * The callback should return, with any value. The first failure is the one reported. */
SL_API void sl_filter_call_fail(sl_filter_call *call, const char *message);

/* Zeroed memory, aligned as the state is, which the library frees: with the settings if asked for in `parse`,
 * and otherwise with the state. NULL means that memory has run out, and the read has been failed. */
SL_API void *sl_filter_call_alloc(sl_filter_call *call, size_t count, size_t size);

/* In `hint` only: seeks to the first cell at or after this column and timestamp. For the start of a row, give
 * an empty family and qualifier, and SL_LATEST. The bytes are copied. */
SL_API void sl_filter_call_seek(sl_filter_call *call, sl_bytes row, sl_bytes family, sl_bytes qualifier,
                                int64_t timestamp);

/* In `transform` only: gives the cell a copy of `value`, and drops its tags. */
SL_API void sl_filter_call_set_value(sl_filter_call *call, sl_bytes value);

SL_API size_t sl_filter_row_count(const sl_filter_row *row);

/* Valid as long as the row; NULL past its end. */
SL_API const sl_cell *sl_filter_row_cell(const sl_filter_row *row, size_t index);

/* The cell goes when `edit_row` returns, so until then indexes do not shift. Ignores an index past the end.
 */
SL_API void sl_filter_row_remove(sl_filter_row *row, size_t index);

#ifdef __cplusplus
}
#endif

#endif
