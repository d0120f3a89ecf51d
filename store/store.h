/* One column family of one region: a memstore, and store files from the oldest to the newest. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "store/base/vector.h"
#include "store/files/store_file.h"
#include "store/memstore/memstore.h"

typedef SL_VECTOR(sl_store_file *) sl_store_files;

typedef struct sl_store {
    sl_store_context *context;
    sl_family family;
    sl_memstore *memstore; /* NULL until the first write after a flush */
    sl_store_files files;
    sl_store_files compacted; /* replaced, but perhaps still being read */
    SL_VECTOR(struct sl_store_scanner *) scanners;
    SL_VECTOR(uint64_t) leaked_files; /* deleted, but with blocks in the cache until the region closes */
    bool has_leaked_scanner;          /* which would go on opening each file that is flushed */
} sl_store;

/* NULL when memory has run out. */
sl_store *sl_store_new(sl_store_context *context, const sl_family *family);

/* Accepts NULL, and wants every scanner closed. Only compacted files leave the disk. */
void sl_store_free(sl_store *store);

static inline bool sl_store_has_unflushed(const sl_store *store)
{
    return store->memstore && store->memstore->cell_count > 0;
}

/* As sl_memstore_prepare(); insert the node into the store's memstore. */
sl_memstore_node *sl_store_prepare(sl_store *store, const sl_cell *cell);

/* A change of files takes two steps, so that it can be recorded in between and never be left half done. The
 * first makes room, and the others cannot fail. The store takes over a file that is added. */
sl_status sl_store_reserve(sl_store *store, size_t new_files, sl_error *err);
void sl_store_add_file(sl_store *store, sl_store_file *file);
void sl_store_retire_files(sl_store *store, const sl_store_files *files);

typedef struct sl_file_range {
    size_t first, end;
} sl_file_range;

/* Of files in their store's order, no others can hold any of the rows. Where keys rise with time these are
 * few, and finding them takes no look at the rest. */
sl_file_range sl_store_files_reaching(const sl_store_files *files, const sl_row_span *rows);

/* Puts the file in the memstore's place, also for open scanners. */
void sl_store_finish_flush(sl_store *store, sl_store_file *file);

/* Deletes the compacted files that no scanner reads any more, and takes their blocks out of the cache. */
void sl_store_sweep(sl_store *store);

/* What closing and opening the region do to the cache. Closing wants every scanner closed. */
void sl_store_go_offline(sl_store *store, bool evict);
void sl_store_go_online(sl_store *store);

/* Removes every block of the store from the cache, and returns how many there were. */
size_t sl_store_evict(const sl_store *store);

#endif
