/* A get needs no scanners if its row lies within one cached block, and its cells are plain (see runs.h). */
#ifndef STORE_SHORTCUTS_PLAIN_GET_H
#define STORE_SHORTCUTS_PLAIN_GET_H

#include "store/read/shortcuts.h"

/* Fills `out`, and returns the block that the cells lie in, for sl_block_release(). NULL if the scanners must
 * read this row, and then nothing has been counted. */
sl_block *sl_take_plain_get(sl_store *store, const sl_family_read *read, sl_cells *out,
                            sl_scanner_context *context);

#endif
