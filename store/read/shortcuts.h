/* What the plain read path knows of its shortcuts, which are in store/shortcuts. None changes a result or a
 * counter, so a reader can pass over each line that is marked "Shortcut". */
#ifndef STORE_READ_SHORTCUTS_H
#define STORE_READ_SHORTCUTS_H

#include "store/read/read.h"
#include "store/read/scanner_context.h"
#include "store/read/store_state.h"

typedef struct sl_store_scanner sl_store_scanner;

/* From `first` up to but excluding `end`. */
typedef struct sl_range {
    size_t first, end;
} sl_range;

typedef struct sl_shortcuts {
    /* No file outside the range holds a row of the read. */
    sl_range (*narrow_files)(sl_store_context *context, const sl_store_files *files, const sl_read *read);
    /* Of the `count` keys of a block, or with NULL of the file's root index: those before the range are in
     * earlier rows than this one, and those after it in later rows. */
    sl_range (*narrow_keys)(sl_store_file *file, sl_block *block, size_t count, sl_bytes row);
    /* Whether a read, apart from its filter, is simple enough for runs of cells and of rows. */
    bool (*allows_runs)(const sl_family *family, const sl_family_read *read);
    /* These two go ahead through the front cell's row, and leave the scanner ready to step once more. The
     * first includes the cells that it comes by, and the second skips them. */
    void (*include_cells)(sl_store_scanner *scanner, sl_cells *out, sl_scanner_context *context);
    void (*pass_cells)(sl_store_scanner *scanner);
} sl_shortcuts;

#endif
