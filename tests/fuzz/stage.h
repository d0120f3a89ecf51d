/* The server that fuzzed inputs are aimed at. Its files lie in a scratch directory and it can open no others.
 * Memory and writes are rationed, so an input that asks for hours of honest work fails early instead. */
#ifndef TESTS_FUZZ_STAGE_H
#define TESTS_FUZZ_STAGE_H

#include "src/doors/net/protocol.h"
#include "tests/support/support.h"

/* The one path that an input can name: `sample_path`. */
#define SAMPLE_NAME "/sample.hfile"

typedef struct stage {
    sl_env env;
    scratch_dir dir;
    char sample_path[300];
    long allocations_left, bytes_left, live_allocations;
    long reached; /* the inputs that got past their parser, where a target counts them */
    sl_server *server;
    bool changed; /* the next input needs a new server. A commit sets it, and a target may. */
} stage;

/* It must not move. This points TMPDIR at its directory. */
void stage_open(stage *self);
void stage_close(stage *self);

/* With new rations. Table `t` has families `f` and `g` and two regions, with cells in files and in memory;
 * `loaded` has an empty family `cf`; `ns:off` is disabled. */
sl_server *stage_server(stage *self);

void stage_renew_rations(stage *self);

/* Scans to the end or to a failure, with an explanation, and checks that each cell is in its result's row. */
void stage_scan(sl_server *server, const char *table, sl_scan *scan);

/* Sends `greeting` and then `input` over one connection to a new door, the input in two parts. */
void stage_converse(stage *self, const sl_protocol *protocol, sl_bytes greeting, sl_bytes input);

#endif
