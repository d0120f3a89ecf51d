/* What a store holds: the state of HBase's HStore. Scanners, flushes and compactions read it; store/store.h
 * changes it. */
#ifndef STORE_READ_STORE_STATE_H
#define STORE_READ_STORE_STATE_H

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

static inline bool sl_store_has_unflushed(const sl_store *store)
{
    return store->memstore && store->memstore->cell_count > 0;
}

typedef struct sl_file_range {
    size_t first, end;
} sl_file_range;

/* Of files in their store's order, no others can hold any of the rows. Where keys rise with time these are
 * few, and finding them takes no look at the rest. */
sl_file_range sl_store_files_reaching(const sl_store_files *files, const sl_row_span *rows);

#endif
