/* Finds the end of a value of any shape, and keeps it within the limits. An unframed request does not say how
 * long it is, so a walk that runs out of input goes on later from where it stopped. */
#ifndef SRC_DOORS_THRIFT_WALK_H
#define SRC_DOORS_THRIFT_WALK_H

#include "src/doors/thrift/wire.h"

enum {
    SL_THRIFT_MAX_DEPTH = 64,
    SL_THRIFT_MAX_ITEMS = 4 * 1024 * 1024, /* one byte on the wire can decode to dozens */
};

typedef struct sl_thrift_level {
    uint8_t types[2]; /* of the items, by the parity of `left`; SL_THRIFT_STOP in a struct */
    uint32_t left;
} sl_thrift_level;

typedef struct sl_thrift_walk {
    size_t at;    /* the offset of the first thing that has not been read */
    size_t items; /* of all its containers so far */
    size_t depth; /* 0 once it has ended */
    sl_thrift_level levels[SL_THRIFT_MAX_DEPTH + 1];
} sl_thrift_walk;

void sl_thrift_start_walk(sl_thrift_walk *walk, size_t at, sl_thrift_type type);

/* Whether it reached the end, where the reader then stands. If not, the reader says why. */
bool sl_thrift_walk_on(sl_thrift_walk *walk, sl_thrift_reader *in);

#endif
