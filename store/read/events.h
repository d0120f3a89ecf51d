/* What a read tells its listener, if it has one. A read that has a listener takes no shortcuts, so that
 * no event is left out. */
#ifndef STORE_READ_EVENTS_H
#define STORE_READ_EVENTS_H

#include "store/files/store_file.h"
#include "store/read/match.h"

/* Why a file is ruled out, in the order in which the reasons are tried. */
typedef enum sl_file_use {
    SL_FILE_OUT_OF_TIME_RANGE,
    SL_FILE_EXPIRED,
    SL_FILE_OUT_OF_KEY_RANGE,
    SL_FILE_NOT_IN_BLOOM,
    SL_FILE_USED,
} sl_file_use;

typedef enum sl_read_event_kind {
    SL_REGION_ENTERED, /* a scanner opens on the region that starts at `row` */
    SL_FILE_JUDGED,    /* `file` is chosen or ruled out, as `use` says */
    SL_CELL_JUDGED,    /* the matcher has said `match` of `cell` */
    SL_CELLS_DROPPED,  /* `count` cells are stepped over unjudged, or included and then taken back */
    SL_SEEK_MADE,      /* a store scanner seeks on from `row` or to it, and never sees the cells in between */
} sl_read_event_kind;

/* What it points to is valid only while the listener is called. */
typedef struct sl_read_event {
    sl_read_event_kind kind;
    sl_bytes row;
    const sl_store_file *file;
    sl_file_use use;
    const sl_cell *cell;
    sl_match match; /* of dropped cells, only the reason */
    int64_t count;
} sl_read_event;

typedef struct sl_read_listener sl_read_listener; /* first member of each kind */

struct sl_read_listener {
    void (*hear)(sl_read_listener *listener, const sl_read_event *event);
};

/* SL_TELL(listener, SL_SEEK_MADE, .row = row). Without a listener, the event is not even built. */
#define SL_TELL(listener, ...) \
    ((listener) ? (listener)->hear(listener, &(sl_read_event){.kind = __VA_ARGS__}) : (void)0)

#endif
