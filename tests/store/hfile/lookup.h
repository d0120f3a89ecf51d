/* Finding keys in an HFile the slow and plain way. */
#ifndef TESTS_STORE_HFILE_LOOKUP_H
#define TESTS_STORE_HFILE_LOOKUP_H

#include "store/hfile/hfile.h"

/* Whether the filter may hold the key. */
bool bloom_admits(const sl_hfile *hfile, const sl_bloom *bloom, sl_bytes key);

/* The index must lead to each cell's block, the blooms admit it, and the file info's ranges include it. */
void assert_every_cell_is_found(const sl_env *env, const char *path);

#endif
