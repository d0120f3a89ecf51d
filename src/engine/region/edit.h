/* New store files that join their stores together, or not at all. */
#ifndef SRC_ENGINE_REGION_EDIT_H
#define SRC_ENGINE_REGION_EDIT_H

#include "src/engine/region/region.h"
#include "store/rewrite/rewrite.h"

typedef struct sl_edit_entry {
    sl_store *store;
    sl_store_file *file;
} sl_edit_entry;

/* Start one as `sl_edit edit = {.host = host, .now = now};`, and always end it with sl_edit_commit(). */
typedef struct sl_edit {
    sl_region_host *host;
    int64_t now;
    bool replaces_memstores;
    SL_VECTOR(sl_edit_entry) entries;
    sl_path path;
    sl_new_file next; /* for the writer of the next file */
} sl_edit;

/* Names the next file, and makes room for it on disk and in memory. */
sl_status sl_edit_prepare(sl_edit *edit, const sl_region *region, sl_store *store, sl_error *err);

/* Takes over the file that has been written since, if there is one. */
sl_status sl_edit_add(sl_edit *edit, const sl_region *region, sl_store *store, sl_error *err);

/* All three steps for a range of another file; see sl_store_write_range(). */
sl_status sl_edit_add_range(sl_edit *edit, const sl_region *region, sl_store *store, const sl_hfile *source,
                            int64_t bulk_sequence_id, sl_error *err);

/* If `status` is SL_OK, commits the files with whatever else has been gathered, and hands them to their
 * stores. Otherwise deletes them. */
sl_status sl_edit_commit(sl_edit *edit, sl_status status, sl_error *err);

#endif
