/* A fuzz target for each parser. None may crash, hang or leak on any input. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "tests/fuzz/stage.h"

typedef enum input_shape {
    SHAPE_BYTES,
    SHAPE_JSON_LINES,
    SHAPE_RPC_CALLS, /* a byte that chooses the greeting, then frames */
    SHAPE_MESSAGE,   /* of protobuf */
    SHAPE_CHANGES,   /* of a manifest */
} input_shape;

typedef struct fuzz_target {
    const char *name; /* also that of its corpus and its dictionary */
    void (*run)(stage *on, sl_bytes input);
    input_shape shape;
} fuzz_target;

extern const fuzz_target fuzz_targets[11];

/* Opens the stage with a sample file that fits table `loaded`. */
void open_stage_with_sample(stage *on);

#endif
