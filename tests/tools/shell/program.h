/* Runs the scanlab program in a scratch directory, which is also its home. */
#ifndef TESTS_TOOLS_SHELL_PROGRAM_H
#define TESTS_TOOLS_SHELL_PROGRAM_H

#include "tests/support/support.h"

typedef struct program {
    scratch_dir dir;
    int status;    /* of the last run */
    sl_buffer out; /* each Took time reads 0.0000 */
    sl_buffer errors;
} program;

/* cmocka's setup and teardown. The state is a `program`. */
int program_setup(void **state);
int program_teardown(void **state);

#define program_test(test) cmocka_unit_test_setup_teardown(test, program_setup, program_teardown)

/* Replaces this process. `arguments` ends with NULL. */
void program_exec(const program *self, const char *const *arguments);

/* Returns standard output, which lasts until the next run. */
const char *program_run_with(program *self, sl_bytes input, const char *const *arguments);
#define program_run(self, input, ...) \
    program_run_with(self, sl_text(input), (const char *[]){__VA_ARGS__, NULL})

void program_write_file(const program *self, const char *name, sl_bytes contents);

/* Replaces the buffer's contents, and returns them as a string: empty if there is no such file. */
const char *read_text(sl_buffer *text, const char *directory, const char *name);

static inline const char *text_of(const sl_buffer *text)
{
    return (const char *)text->data;
}

#endif
