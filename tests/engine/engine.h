/* What the engine's tests share. JSON is written here with ' for ", and ` for '. */
#ifndef TESTS_ENGINE_ENGINE_H
#define TESTS_ENGINE_ENGINE_H

#include "src/doors/steps/step.h"
#include "tests/support/support.h"

/* Expects a variable `sl_error err`. */
#define assert_refused(call, expected, part) \
    do {                                     \
        assert_status(call, expected);       \
        assert_contains(err.message, part);  \
    } while (0)

/* A fixture: *state is an empty server, with the clock frozen at 1000 and no table sanity checks. */
int open_server(void **state);
int close_server(void **state);
#define server_test(test) cmocka_unit_test_setup_teardown(test, open_server, close_server)

json_t *parse_json(const char *text);

/* As sl_run_step(). `answer` may be NULL. */
sl_status try_step(sl_server *server, const char *step, json_t **answer, sl_error *err);

/* The step has to succeed. */
void run_step(sl_server *server, const char *format, ...) SL_PRINTF(2, 3);

/* Compares only the keys that `expected` has. */
void assert_answer(sl_server *server, const char *step, const char *expected);

sl_buffer new_text(void);

/* Valid until the buffer changes. */
const char *text_of(sl_buffer *text);

/* Appends "row/family:qualifier/timestamp=value " for each cell. */
void describe_result(sl_buffer *text, const sl_result *result);

/* The same for all that a scan returns, up to its end or its failure. */
sl_status describe_scan(sl_server *server, const char *table, const sl_scan *scan, sl_buffer *text,
                        sl_error *err);

/* Every version in the table. */
sl_status describe_cells(sl_server *server, const char *table, sl_buffer *text, sl_error *err);
void assert_cells(sl_server *server, const char *table, const char *expected);

typedef struct file_path {
    char text[320];
} file_path;

file_path path_in(const scratch_dir *dir, const char *name);
file_path write_text(const scratch_dir *dir, const char *name, const char *text);

/* A faulty_env whose wall clock moves only when `now` is changed. */
typedef struct timed_env {
    faulty_env faulty;
    int64_t now;
} timed_env;

/* A server whose clock is running. `env` must not move. */
sl_server *open_timed_server(timed_env *env, int64_t now);

#endif
