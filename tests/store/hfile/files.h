/* Cells in memory, and whole files made of them, for the HFile tests. */
#ifndef TESTS_STORE_HFILE_FILES_H
#define TESTS_STORE_HFILE_FILES_H

#include "store/base/vector.h"
#include "store/hfile/hfile.h"
#include "store/hfile/writer.h"
#include "tests/support/support.h"

#define SAMPLES FIXTURES "/hfiles"

extern const sl_compression all_compressions[5];
extern const sl_encoding all_encodings[5];

/* With tags, and with sizes at which a few dozen cells need every type of block. */
sl_hfile_options small_block_options(void);

/* Empty when zeroed. Its memory is the system's, so it never fails with the code under test. */
typedef struct cell_list {
    SL_VECTOR(sl_cell) cells;
    sl_arena bytes;
} cell_list;

void cell_list_add(cell_list *list, const sl_cell *cell);
void cell_list_free(cell_list *list);

/* Sorted cells with awkward bytes, repeated keys and values, every type, tags and extreme numbers. */
cell_list invent_cells(uint64_t seed, size_t count);

/* A put in family "f". */
sl_cell put_cell(const char *row, const char *qualifier, sl_bytes value);

/* Whether `read` starts with, or is, what a file of this format keeps of `written`. */
void assert_cells_start_alike(const cell_list *read, const cell_list *written, const sl_block_format *format);
void assert_same_cells(const cell_list *read, const cell_list *written, const sl_block_format *format);

/* Replaces the file. Its sequence id is the cells' highest. */
sl_status write_cells(const sl_env *env, const char *path, const sl_hfile_options *options,
                      const cell_list *list, sl_error *err);

/* On failure `list` has the cells up to there. */
sl_status read_cells(const sl_env *env, const char *path, cell_list *list, sl_error *err);

/* With a terminator after the contents. */
sl_buffer load_file(const char *path);
void save_file(const char *path, sl_bytes contents);

/* The state of a group of tests: a scratch directory, and the name of a file in it. */
typedef struct workspace {
    scratch_dir dir;
    char path[300];
    sl_env env;
} workspace;

int workspace_make(void **state);
int workspace_remove(void **state);

#endif
