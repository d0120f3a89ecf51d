/* An HFile that belongs to a store: its blocks are read through the cache, and counted. */
#ifndef STORE_FILES_STORE_FILE_H
#define STORE_FILES_STORE_FILE_H

#include "store/base/context.h"
#include "store/files/family.h"
#include "store/files/row_span.h"
#include "store/hfile/hfile.h"

/* One open handle on a file, as far as HBase's counters can tell. Each read also fetches the next block's
 * header, which the handle remembers. */
typedef struct sl_file_handle {
    int64_t known_header; /* its offset, or -1 */
} sl_file_handle;

#define SL_NEW_FILE_HANDLE ((sl_file_handle){-1})

typedef struct sl_store_file {
    sl_row_span rows;
    sl_row_span reach; /* at least its rows; neither end falls from one file of the store to the next */
    sl_store_context *context;
    const sl_family *family;
    sl_hfile *hfile;
    sl_signposts root_signposts;
    uint64_t id;
    int64_t sequence_id;
    bool bulk_loaded; /* then every cell takes the file's sequence id */
    size_t cursors;
    bool leaked; /* HBase has lost a scanner on it, so its blocks stay cached until its region closes */
    sl_file_handle shared_handle; /* for positional reads; each streaming cursor has its own */
} sl_store_file;

/* `bulk_sequence_id` is negative for a file that a flush or a compaction wrote. `family` outlives the file.
 */
sl_status sl_store_file_open(sl_store_context *context, const sl_family *family, const char *path,
                             uint64_t id, int64_t bulk_sequence_id, sl_store_file **out, sl_error *err);

/* Both accept NULL, and want every cursor closed. Deleting leaves the file's blocks in the cache. */
void sl_store_file_close(sl_store_file *file);
void sl_store_file_delete(sl_store_file *file);

/* Removes its blocks from the cache, and returns how many there were. */
size_t sl_store_file_evict(const sl_store_file *file);

/* Fills in what the cache knows a block by, apart from its weight. */
void sl_label_block(sl_block *block, const sl_family *family, uint64_t file);

typedef struct sl_block_request {
    int64_t offset;
    uint32_t disk_size; /* 0 if unknown */
    sl_block_kind kind;
    bool cache;
} sl_block_request;

typedef struct sl_fetched_block {
    sl_block_hold hold;
    bool off_heap; /* where HBase would have it, which changes what its cells weigh */
} sl_fetched_block;

/* From the cache or else from the file. Release the hold with sl_cache_release(). */
sl_status sl_store_file_fetch(sl_store_file *file, sl_file_handle *handle, sl_block_request request,
                              sl_fetched_block *out, sl_error *err);

/* Whether fetching this index block would be a hit. Asking counts as nothing. */
bool sl_store_file_has_cached_index(const sl_store_file *file, int64_t offset);

/* Does what so many fetches of that cached index block would. */
void sl_store_file_hit_index(const sl_store_file *file, int64_t offset, size_t times);

/* Reads the file into the cache if its family asks for that. As in HBase, a failure only ends the prefetch.
 */
void sl_store_file_prefetch(sl_store_file *file);

/* The newest timestamp that the file may hold. */
int64_t sl_store_file_newest(const sl_store_file *file);

#endif
