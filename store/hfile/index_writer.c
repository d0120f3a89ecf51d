#include "store/hfile/index_writer.h"

#include "store/hfile/index.h"

enum {
    MOST_LEVELS = 16,
};

sl_entry_list sl_entry_list_make(const sl_allocator *memory)
{
    return (sl_entry_list){.entries.memory = memory, .starts.memory = memory};
}

sl_status sl_entry_list_add(sl_entry_list *list, sl_index_entry entry, sl_error *err)
{
    sl_buffer_add_u32(&list->starts, (uint32_t)list->entries.size);
    sl_buffer_add_u64(&list->entries, (uint64_t)entry.offset);
    sl_buffer_add_u32(&list->entries, entry.disk_size);
    sl_buffer_add(&list->entries, entry.key);
    if (list->starts.failed || list->entries.failed)
        return sl_out_of_memory(err);
    uint8_t key_size[SL_LONGEST_VLONG];
    size_t key_size_size = (size_t)(sl_store_vlong(key_size, (int64_t)entry.key.size) - key_size);
    list->root_size += SL_INDEX_ENTRY_HEADER + key_size_size + entry.key.size;
    list->count++;
    return SL_OK;
}

sl_index_entry sl_entry_list_get(const sl_entry_list *list, size_t index)
{
    size_t start = sl_load_u32(list->starts.data + 4 * index);
    size_t end =
        index + 1 < list->count ? sl_load_u32(list->starts.data + 4 * (index + 1)) : list->entries.size;
    return sl_index_entry_of((sl_bytes){list->entries.data + start, end - start});
}

void sl_entry_list_append_root(const sl_entry_list *list, sl_buffer *out)
{
    for (size_t i = 0; i < list->count; i++) {
        sl_index_entry entry = sl_entry_list_get(list, i);
        sl_buffer_add_u64(out, (uint64_t)entry.offset);
        sl_buffer_add_u32(out, entry.disk_size);
        sl_buffer_add_array(out, entry.key);
    }
}

void sl_entry_list_clear(sl_entry_list *list)
{
    sl_buffer_clear(&list->entries);
    sl_buffer_clear(&list->starts);
    list->count = list->root_size = 0;
}

void sl_entry_list_free(sl_entry_list *list)
{
    sl_buffer_free(&list->entries);
    sl_buffer_free(&list->starts);
}

void sl_index_writer_init(sl_index_writer *writer, const sl_allocator *memory, sl_block_writer *blocks)
{
    *writer = (sl_index_writer){
        .blocks = blocks, .leaf = sl_entry_list_make(memory), .top = sl_entry_list_make(memory), .levels = 1};
}

void sl_index_writer_free(sl_index_writer *writer)
{
    sl_vector_free(writer->top.entries.memory, &writer->leaf_ends);
    sl_entry_list_free(&writer->leaf);
    sl_entry_list_free(&writer->top);
}

static size_t lower_level_size(const sl_entry_list *list)
{
    return 4 + list->starts.size + 4 + list->entries.size;
}

/* Moves the entries of `list` into a block, which it adds to `parent`. */
static sl_status write_lower_block(sl_index_writer *writer, sl_block_type type, sl_entry_list *list,
                                   sl_entry_list *parent, sl_error *err)
{
    sl_buffer *payload = sl_block_writer_start(writer->blocks);
    sl_buffer_add_u32(payload, (uint32_t)list->count);
    sl_buffer_add(payload, sl_buffer_bytes(&list->starts));
    sl_buffer_add_u32(payload, (uint32_t)list->entries.size);
    sl_buffer_add(payload, sl_buffer_bytes(&list->entries));
    writer->payload_bytes += payload->size;
    sl_index_entry entry = {.key = sl_entry_list_get(list, 0).key};
    sl_status status = sl_block_writer_end(writer->blocks, type, &entry, err);
    if (status == SL_OK)
        status = sl_entry_list_add(parent, entry, err);
    sl_entry_list_clear(list);
    return status;
}

sl_status sl_index_writer_add(sl_index_writer *writer, sl_index_entry data_block, bool last, sl_error *err)
{
    if (writer->levels == 1 && last) {
        sl_entry_list empty = writer->top;
        writer->top = writer->leaf;
        writer->leaf = empty;
        return sl_entry_list_add(&writer->top, data_block, err);
    }
    sl_status status = sl_entry_list_add(&writer->leaf, data_block, err);
    writer->data_block_count++;
    size_t block_size = (size_t)writer->blocks->options->index_block_size;
    if (status != SL_OK || (!last && lower_level_size(&writer->leaf) < block_size))
        return status;
    if (!sl_vector_push(writer->top.entries.memory, &writer->leaf_ends, writer->data_block_count))
        return sl_out_of_memory(err);
    writer->levels = 2;
    return write_lower_block(writer, SL_BLOCK_LEAF_INDEX, &writer->leaf, &writer->top, err);
}

/* The leaf that has the middle data block, and which of its entries that is. `top` lists the leaves. */
static void describe_mid_key(const sl_index_writer *writer, uint8_t out[SL_MID_KEY_SIZE])
{
    size_t middle = (writer->data_block_count - 1) / 2, leaf = 0, before = 0;
    while (writer->leaf_ends.items[leaf] <= middle)
        before = writer->leaf_ends.items[leaf++];
    sl_index_entry entry = sl_entry_list_get(&writer->top, leaf);
    sl_store_u64(out, (uint64_t)entry.offset);
    sl_store_u32(out + 8, entry.disk_size);
    sl_store_u32(out + 12, (uint32_t)(middle - before));
}

/* Two quirks of HBase's: these blocks are measured in the root's layout, which they do not have, and only a
 * level's first block is held to the least number of entries. */
static sl_status add_level(sl_index_writer *writer, sl_error *err)
{
    const sl_hfile_options *options = writer->blocks->options;
    sl_entry_list level = writer->top, *block = &writer->leaf;
    writer->top = sl_entry_list_make(level.entries.memory);
    writer->levels++;
    sl_status status = SL_OK;
    for (size_t i = 0; i < level.count && status == SL_OK; i++) {
        status = sl_entry_list_add(block, sl_entry_list_get(&level, i), err);
        bool full =
            i >= (size_t)options->index_min_entries && block->root_size >= (size_t)options->index_block_size;
        if (status == SL_OK && (full || i + 1 == level.count))
            status = write_lower_block(writer, SL_BLOCK_INTERMEDIATE_INDEX, block, &writer->top, err);
    }
    sl_entry_list_free(&level);
    return status;
}

static bool needs_level(const sl_index_writer *writer)
{
    const sl_hfile_options *options = writer->blocks->options;
    return writer->levels > 1 && writer->levels < MOST_LEVELS &&
           writer->top.root_size > (size_t)options->index_block_size &&
           writer->top.count > (size_t)options->index_min_entries;
}

sl_status sl_index_writer_finish(sl_index_writer *writer, int64_t *root_offset, sl_error *err)
{
    uint8_t mid_key[SL_MID_KEY_SIZE] = {0};
    if (writer->levels > 1)
        describe_mid_key(writer, mid_key);
    while (needs_level(writer)) {
        sl_status status = add_level(writer, err);
        if (status != SL_OK)
            return status;
    }
    sl_buffer *payload = sl_block_writer_start(writer->blocks);
    sl_entry_list_append_root(&writer->top, payload);
    if (writer->levels > 1)
        sl_buffer_add(payload, (sl_bytes){mid_key, sizeof mid_key});
    writer->payload_bytes += payload->size;
    *root_offset = writer->blocks->offset;
    return sl_block_writer_end(writer->blocks, SL_BLOCK_ROOT_INDEX, NULL, err);
}

/* Cuts `right` after its first byte that differs from `left`, which sorts before it. Returns what that byte
 * should become: the least that still sorts after `left`. */
static uint8_t cut_after_difference(sl_bytes left, sl_bytes *right)
{
    size_t same = 0;
    while (same < left.size && left.data[same] == right->data[same])
        same++;
    right->size = same + 1;
    return same < left.size ? (uint8_t)(left.data[same] + 1) : 0;
}

sl_status sl_index_key_between(const sl_cell *left, const sl_cell *right, sl_buffer *key, sl_error *err)
{
    sl_cell copy;
    if (!left || (sl_same_row(left, right) && sl_compare_qualifiers(left, right) == 0))
        return sl_cell_copy_key(right, key, &copy, err);
    bool same_row = sl_same_row(left, right);
    sl_bytes part = same_row ? sl_cell_qualifier(right) : sl_cell_row(right);
    uint8_t last_byte = cut_after_difference(same_row ? sl_cell_qualifier(left) : sl_cell_row(left), &part);
    sl_cell between = same_row ? sl_first_on_column(sl_cell_row(right), sl_cell_family(right), part)
                               : sl_first_on_row(part);
    sl_status status = sl_cell_copy_key(&between, key, &copy, err);
    if (status == SL_OK)
        key->data[(size_t)((same_row ? copy.qualifier : copy.row) - key->data) + part.size - 1] = last_byte;
    return status;
}
