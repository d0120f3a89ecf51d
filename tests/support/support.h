/* What the tests of every layer share. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "store/base/bytes.h"
#include "store/base/file.h"
#include "store/hfile/writer.h"

/* Fails with the error's message. Expects a variable `sl_error err`. */
#define assert_ok(call)                                                          \
    do {                                                                         \
        sl_status status_ = (call);                                              \
        if (status_ != SL_OK)                                                    \
            fail_msg("%s: %s: %s", #call, sl_status_name(status_), err.message); \
    } while (0)

#define assert_status(call, expected) assert_string_equal(sl_status_name(call), sl_status_name(expected))

/* `escaped` is written as the HBase shell prints bytes. */
#define assert_bytes(bytes, escaped) assert_string_equal(sl_show(bytes).text, escaped)

#define assert_contains(text, part)                                 \
    do {                                                            \
        if (!strstr(text, part))                                    \
            fail_msg("\"%s\" does not contain \"%s\"", text, part); \
    } while (0)

/* An environment that fails its Nth allocation or its Nth I/O call, counting from 1; 0 fails none. */
typedef struct faulty_env {
    sl_env env;
    long fail_allocation, fail_io;
    _Atomic long allocations, io_calls, live_allocations; /* a server's network thread counts too */
    int error_number;                                     /* of the I/O call; EIO at first */
    bool removals_fail;                                   /* whether removals count among the I/O calls */
    bool fired;
} faulty_env;

/* The environment points back at `faulty`, which must not move. */
void faulty_env_init(faulty_env *faulty);

/* Counts from zero again. */
void faulty_env_arm(faulty_env *faulty, long fail_allocation, long fail_io);

/* A new, empty directory, and its removal with all that it holds. */
typedef struct scratch_dir {
    char path[256];
} scratch_dir;

scratch_dir scratch_dir_make(void);
void scratch_dir_remove(const scratch_dir *dir);

/* How many this process has open. */
int open_descriptors(void);

/* A seeded number below `bound`. */
uint64_t random_below(uint64_t *state, uint64_t bound);

/* HBase's defaults for a store file. */
sl_hfile_options default_file_options(void);

#endif
