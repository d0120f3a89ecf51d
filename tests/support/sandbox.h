/* Runs the scanlab program in a scratch directory, and shows what a table holds. */
#ifndef TESTS_SUPPORT_SANDBOX_H
#define TESTS_SUPPORT_SANDBOX_H

#include "src/scanlab.h"
#include "store/files/directory.h"
#include "tests/support/support.h"

/* A test's state. `out` and `err` are the last command's, and `cells` the last table's. */
typedef struct sandbox {
    scratch_dir dir;
    sl_buffer out, err, cells;
    int status; /* of the last command */
} sandbox;

int sandbox_make(void **state);
int sandbox_remove(void **state);
#define sandbox_test(test) cmocka_unit_test_setup_teardown(test, sandbox_make, sandbox_remove)

sl_path sandbox_path(const sandbox *box, const char *name);
void sandbox_write(const sandbox *box, const char *name, sl_bytes contents);

/* These replace the buffer's contents, and leave a terminator after them. The first returns them, and takes a
 * missing file for an empty one. */
const char *read_text(sl_buffer *into, const char *directory, const char *name);
void sandbox_read(const sandbox *box, const char *name, sl_buffer *into);

/* A line of sh, in which `scanlab` is the program that has been built. Returns its status. */
int sandbox_run(sandbox *box, const char *format, ...) SL_PRINTF(2, 3);

/* Replaces this process by the program, whose home is the sandbox. `arguments` ends with NULL. */
void program_exec(const sandbox *self, const char *const *arguments);

/* Returns standard output, in which each Took time reads 0.0000. It lasts until the next run. */
const char *program_run_with(sandbox *self, sl_bytes input, const char *const *arguments);
#define program_run(self, input, ...) \
    program_run_with(self, sl_text(input), (const char *[]){__VA_ARGS__, NULL})

/* For bytes that include zeros. */
#define LITERAL(text) ((sl_bytes){(const uint8_t *)(text), sizeof(text) - 1})

#define text_of(buffer) ((const char *)(buffer).data)

/* Every version, each as "row family:qualifier@timestamp=value" and a line feed. */
const char *cells_of(sandbox *box, sl_server *server, const char *table);

/* The same, from the server directory "d". */
const char *stored_cells(sandbox *box, const char *table);

#endif
