#include "src/tools/simulate/hollow.h"

#include "store/hfile/wire.h"
#include "store/shortcuts/runs.h"

enum {
    KEPT_FILLED = 32, /* of each kind, beyond those that scanners stand in */
    MOST_EXPECTED = 64,
};

static const sl_allocator *const memory = &sl_system_allocator;

typedef struct hollow_file {
    sl_hfile hfile; /* first */
    const sl_layout *layout;
} hollow_file;

static const sl_layout *layout_of(const sl_hfile *hfile)
{
    return ((const hollow_file *)hfile)->layout;
}

static sl_status make_block(const sl_hfile *hfile, int64_t offset, sl_block **out, sl_error *err)
{
    static const uint8_t every_key = 0xFF; /* only rows that are there are asked for */
    sl_found_block found = sl_layout_find(layout_of(hfile), offset);
    sl_block *block = *out = sl_block_new(hfile->arena.memory, offset, found.is.disk_size);
    if (!block)
        return sl_out_of_memory(err);
    sl_block_describe(block, found.is.type, found.is.payload_size, found.is.packed_size,
                      found.previous_offset);
    block->next_disk_size = found.next_disk_size;
    if (found.is.type == SL_BLOCK_BLOOM_CHUNK)
        block->data = (sl_bytes){&every_key, 1};
    else if (found.payload)
        block->data = (sl_bytes){found.payload, found.is.payload_size};
    return SL_OK;
}

sl_status sl_hollow_load(sl_region *region, const sl_layout *layout, sl_error *err)
{
    sl_store *store = region->stores.items[0];
    hollow_file *hollow =
        sl_store_reserve(store, 1, err) == SL_OK ? sl_alloc(store->context->memory, sizeof *hollow) : NULL;
    if (!hollow)
        return sl_out_of_memory(err);
    *hollow = (hollow_file){layout->opened, layout};
    hollow->hfile.file.path = "a simulated file";
    hollow->hfile.arena.memory = store->context->memory;
    hollow->hfile.make_block = make_block;
    sl_store_file *file;
    sl_status status = sl_store_file_adopt(store->context, &store->family, &hollow->hfile,
                                           sl_manifest_new_id(region->host->manifest), &file, err);
    if (status != SL_OK)
        return status;
    region->sequence = layout->opened.max_cell_sequence_id + SL_IDS_FOR_FLUSH;
    sl_store_add_file(store, file);
    sl_store_file_prefetch(file);
    return SL_OK;
}

/* Filling blocks. */

void sl_hollow_init(sl_hollow *hollow, bool with_values)
{
    *hollow = (sl_hollow){.with_values = with_values, .got_row = -1};
    hollow->entries.keys.memory = hollow->key.memory = memory;
}

static void empty_all(sl_filled_blocks *blocks)
{
    while (blocks->count > 0) {
        sl_block *block = blocks->items[--blocks->count];
        block->cached.empty(&block->cached);
        sl_block_release(block);
    }
}

void sl_hollow_destroy(sl_hollow *hollow)
{
    sl_filled_blocks *lists[] = {&hollow->for_get, &hollow->with_cells, &hollow->with_entries};
    for (size_t i = 0; i < SL_COUNT_OF(lists); i++) {
        empty_all(lists[i]);
        sl_vector_free(memory, lists[i]);
    }
    sl_vector_free(memory, &hollow->entries.entries);
    sl_arena_free(&hollow->entries.keys);
    sl_buffer_free(&hollow->key);
}

void sl_hollow_begin_get(sl_hollow *hollow, int64_t row)
{
    hollow->got_row = row;
}

void sl_hollow_end_get(sl_hollow *hollow)
{
    hollow->got_row = -1;
    empty_all(&hollow->for_get);
}

/* Two for each that is filled, so that the list shrinks again once scanners have let go. */
static void empty_oldest(sl_filled_blocks *blocks)
{
    for (int turn = 0; turn < 2 && blocks->count > KEPT_FILLED; turn++) {
        sl_block *block = blocks->items[0];
        sl_vector_remove(blocks, 0);
        if (sl_cached_block_holders(&block->cached) > 1) {
            blocks->items[blocks->count++] = block;
        } else {
            block->cached.empty(&block->cached);
            sl_block_release(block);
        }
    }
}

/* Narrows rows or data blocks to the wanted one and the next. A get looks no further. */
static void narrow(sl_placed_block *place, int64_t wanted)
{
    int64_t last = place->first + place->count - 1;
    place->first = sl_least(wanted > place->first ? wanted : place->first, last);
    place->count = sl_least(2, last - place->first + 1);
}

static void write_value(uint8_t *at, size_t size, const uint8_t *key, size_t key_size)
{
    size_t done = (size_t)(sl_copy(at, key, size < key_size ? size : key_size) - at);
    for (; done < size; done *= 2)
        memcpy(at + done, at, size - done < done ? size - done : done);
}

static void count_up(uint8_t *key, size_t size)
{
    for (uint8_t *digit = key + size - 1; ++*digit == '9' + 1; digit--)
        *digit = '0';
}

static bool fill_with_cells(const sl_hollow *hollow, const sl_layout *layout, sl_placed_block place,
                            sl_block *block)
{
    const sl_rows *rows = &layout->table->rows;
    size_t count = (size_t)place.count;
    uint8_t *data = sl_alloc(block->memory, count * (rows->cell_size + SL_LONGEST_VLONG)), *at = data;
    uint32_t *offsets = sl_alloc(block->memory, (count + 1) * sizeof *offsets);
    block->storage = data;
    block->cell_offsets = offsets;
    if (!data || !offsets)
        return false;
    sl_row_key key = sl_key_of_row(rows, place.first);
    sl_cell cell = sl_cell_of_row(rows, &key);
    size_t head = rows->cell_size - rows->value_size, row_at = SL_KEY_VALUE_HEADER + sizeof cell.row_size;
    sl_store_u32(at, (uint32_t)(head - SL_KEY_VALUE_HEADER));
    sl_store_u32(at + 4, (uint32_t)rows->value_size);
    sl_cell_write_key(&cell, at + SL_KEY_VALUE_HEADER);
    for (size_t i = 0; i < count; i++) {
        offsets[i] = (uint32_t)(at - data);
        if (i > 0)
            count_up((uint8_t *)memcpy(at, data + offsets[i - 1], head) + row_at, rows->key_size);
        if (hollow->with_values)
            write_value(at + head, rows->value_size, at + row_at, rows->key_size);
        at = sl_store_vlong(at + rows->cell_size, sl_layout_sequence_id(layout, place.first + (int64_t)i));
    }
    offsets[count] = (uint32_t)(at - data);
    block->data = (sl_bytes){data, offsets[count]};
    block->cell_count = (uint32_t)count;
    return true;
}

static bool fill_with_entries(sl_hollow *hollow, const sl_layout *layout, sl_placed_block place,
                              sl_block *block)
{
    sl_entry_list *list = &hollow->entries;
    sl_entry_list_clear(list);
    for (int64_t number = place.first; number < place.first + place.count; number++) {
        sl_placed_block data = sl_layout_data_block(layout, number);
        sl_layout_index_key(layout, data.first, &hollow->key);
        if (hollow->key.failed || !sl_entry_list_add(list, (sl_index_entry){sl_buffer_bytes(&hollow->key),
                                                                            data.offset, data.disk_size}))
            return false;
    }
    sl_buffer payload = {.memory = block->memory};
    sl_entry_list_append_lower(list, &payload);
    block->storage = payload.data;
    block->data = sl_buffer_bytes(&payload);
    return !payload.failed;
}

sl_status sl_hollow_fill(sl_hollow *hollow, const sl_store_file *file, sl_block *block, sl_error *err)
{
    if (block->data.data || hollow->passing)
        return SL_OK;
    const sl_layout *layout = layout_of(file->hfile);
    sl_placed_block place = sl_layout_find(layout, block->cached.key.offset).is;
    bool of_cells = block->type == SL_BLOCK_DATA;
    sl_filled_blocks *list = of_cells ? &hollow->with_cells : &hollow->with_entries;
    if (hollow->got_row >= 0) {
        list = &hollow->for_get;
        narrow(&place, of_cells ? hollow->got_row : sl_layout_block_of_row(layout, hollow->got_row));
    } else {
        empty_oldest(list);
    }
    if (!sl_vector_push(memory, list, block))
        return sl_out_of_memory(err);
    sl_block_retain(block);
    bool filled = of_cells ? fill_with_cells(hollow, layout, place, block)
                           : fill_with_entries(hollow, layout, place, block);
    return filled ? SL_OK : sl_out_of_memory(err);
}

/* Passing rows. It is a row run (store/shortcuts/row_runs.h) that may span blocks, and whose rows are counted
 * and not sent. */

/* The last row that the cursor may come to stand on: before the stop row, and any other cursor's row. */
static int64_t last_free_row(const sl_store_scanner *scanner, const sl_layout *layout)
{
    const sl_rows *rows = &layout->table->rows;
    const sl_cursors *waiting = &scanner->sources.merge.waiting;
    int64_t end = layout->end_row;
    if (scanner->read.read->stop.size > 0)
        end = sl_least(end, sl_rows_before(rows, scanner->read.read->stop));
    if (waiting->count > 0)
        end = sl_least(end, sl_row_of_key(sl_cell_row(waiting->items[0]->cell)));
    return end - 1;
}

/* A large cache lies far outside the processor's own. Asked for together, the look-ups wait only once. The
 * next blocks are most likely as large as this one. */
static void expect_blocks(const sl_block_cursor *cursor, int64_t blocks)
{
    sl_block_key keys[MOST_EXPECTED], key = cursor->block->cached.key;
    size_t count = 0;
    while ((int64_t)count < blocks && count < MOST_EXPECTED) {
        key.offset += cursor->block->disk_size;
        keys[count++] = key;
    }
    sl_cache_expect(cursor->file->context->cache, keys, count);
}

/* Moves the cursor towards a row, for as long as the call's limit on blocks allows. */
static sl_status pass_blocks(sl_hollow *hollow, sl_block_cursor *cursor, int64_t *row,
                             sl_scanner_context *context, sl_error *err)
{
    const sl_layout *layout = layout_of(cursor->file->hfile);
    int64_t number = sl_layout_block_of_row(layout, sl_row_of_key(sl_cell_row(&cursor->cell)));
    int64_t last = sl_layout_block_of_row(layout, *row);
    int64_t largest = layout->table->family.file.block_size + (int64_t)layout->table->rows.cell_size + 16;
    sl_status status = SL_OK;
    expect_blocks(cursor, last - number);
    hollow->passing = true;
    for (; number < last && status == SL_OK && context->block_bytes + largest < context->block_limit;
         number++) {
        status = sl_block_cursor_pass_block(cursor, err);
        context->block_bytes += cursor->base.uncharged_block_bytes;
        cursor->base.uncharged_block_bytes = 0;
    }
    hollow->passing = false;
    if (status == SL_OK)
        status = sl_hollow_fill(hollow, cursor->file, cursor->block, err);
    if (status != SL_OK)
        return status;
    sl_placed_block place = sl_layout_data_block(layout, number);
    *row = sl_least(*row, place.first + place.count - 1);
    sl_block_cursor_stand_on(cursor, (uint32_t)(*row - place.first));
    return SL_OK;
}

sl_status sl_hollow_pass_rows(sl_hollow *hollow, sl_store_scanner *scanner, sl_scanner_context *context,
                              sl_passed_rows *passed, sl_error *err)
{
    sl_file_cursor *front = sl_cursor_between_rows(scanner, context);
    if (!front || !front->blocks.file->hfile->make_block || scanner->read.read->reversed)
        return SL_OK;
    sl_block_cursor *cursor = &front->blocks;
    const sl_layout *layout = layout_of(cursor->file->hfile);
    /* Each cell is seen twice: as the end of the row before, and as its own row. */
    int64_t bytes = (int64_t)sl_cell_reply_size(&cursor->cell), heap_bytes = cursor->cell.heap_size;
    int64_t rows = sl_least(passed->most, (scanner->stream_after - scanner->bytes_seen - 1) / (2 * bytes));
    rows = sl_least(rows, (context->size_limit - context->taken.bytes - 1) / bytes);
    rows = sl_least(rows, (context->size_limit - context->taken.heap_bytes - 1) / heap_bytes);
    int64_t from = sl_row_of_key(sl_cell_row(&cursor->cell));
    int64_t to = sl_least(from + rows, last_free_row(scanner, layout));
    if (to <= from)
        return SL_OK;
    sl_status status = pass_blocks(hollow, cursor, &to, context, err);
    if (status != SL_OK)
        return status;
    passed->count = rows = to - from;
    passed->bytes = rows * bytes;
    passed->weight_in_client = rows * (int64_t)sl_jvm_cell_with_own_array(layout->table->rows.cell_size);
    sl_count_run(scanner, rows, rows * bytes, rows * heap_bytes, context);
    scanner->bytes_seen += rows * bytes;
    context->rows_scanned += (uint64_t)rows;
    if (context->last_row)
        sl_buffer_set(context->last_row, sl_cell_row(&cursor->cell), NULL);
    return SL_OK;
}
