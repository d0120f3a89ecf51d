/* Builds the index over a file's data blocks. Leaves are written among the data blocks as they fill, and the
 * levels above them at the end. index.h has the layouts. */
#ifndef STORE_HFILE_INDEX_WRITER_H
#define STORE_HFILE_INDEX_WRITER_H

#include "store/base/vector.h"
#include "store/hfile/block_writer.h"

/* Entries with copies of their keys. */
typedef struct sl_entry_list {
    sl_buffer entries, starts; /* as a lower level stores them */
    size_t count;
    size_t root_size; /* of the same entries in the root's layout */
} sl_entry_list;

sl_entry_list sl_entry_list_make(const sl_allocator *memory);
sl_status sl_entry_list_add(sl_entry_list *list, sl_index_entry entry, sl_error *err);
sl_index_entry sl_entry_list_get(const sl_entry_list *list, size_t index);
void sl_entry_list_append_root(const sl_entry_list *list, sl_buffer *out);
void sl_entry_list_clear(sl_entry_list *list);
void sl_entry_list_free(sl_entry_list *list);

typedef struct sl_index_writer {
    sl_block_writer *blocks;
    sl_entry_list leaf, top;
    SL_VECTOR(size_t) leaf_ends; /* how many data blocks each leaf and those before it cover */
    size_t data_block_count;
    uint32_t levels;
    uint64_t payload_bytes;
} sl_index_writer;

void sl_index_writer_init(sl_index_writer *writer, const sl_allocator *memory, sl_block_writer *blocks);
void sl_index_writer_free(sl_index_writer *writer);

/* Notes a data block, and writes the leaf if it is full. The file's last data block ends the leaf, unless it
 * is the only leaf: that one becomes the root. */
sl_status sl_index_writer_add(sl_index_writer *writer, sl_index_entry data_block, bool last, sl_error *err);

/* Writes the intermediate levels and the root, whose entries stay in `top`. */
sl_status sl_index_writer_finish(sl_index_writer *writer, int64_t *root_offset, sl_error *err);

/* Makes `key` the index key of a block that starts with `right`, after one that ends with `left`: as short a
 * key between them as HBase finds. `left` is NULL for the first block. */
sl_status sl_index_key_between(const sl_cell *left, const sl_cell *right, sl_buffer *key, sl_error *err);

#endif
