#include "src/tools/simulate/layout.h"

#include <math.h>

#include "src/engine/region/region.h"
#include "store/hfile/bloom_writer.h"
#include "store/hfile/frame.h"
#include "store/hfile/wire.h"

enum {
    ROWS_PER_SEQUENCE_ID = 100, /* the batches of a `load` step */
    MOST_OTHER_BLOCKS = 2000000,
};

int64_t sl_layout_sequence_id(const sl_layout *layout, int64_t row)
{
    return SL_NEW_REGION_SEQUENCE + 1 + (row - layout->first_row) / ROWS_PER_SEQUENCE_ID;
}

void sl_layout_index_key(const sl_layout *layout, int64_t first_row, sl_buffer *key)
{
    const sl_rows *rows = &layout->table->rows;
    bool is_first = first_row == layout->first_row;
    sl_row_key left_key = sl_key_of_row(rows, first_row - !is_first),
               right_key = sl_key_of_row(rows, first_row);
    sl_cell left = sl_cell_of_row(rows, &left_key), right = sl_cell_of_row(rows, &right_key);
    sl_index_key_between(is_first ? NULL : &left, &right, key);
}

/* Making one. */

typedef struct maker {
    sl_layout *layout;
    sl_hfile_options options;
    sl_block_writer blocks;
    sl_index_writer index;
    sl_bloom_writer bloom;
    int64_t data_blocks, indexed_blocks, rows_in_bloom, other_bytes;
    size_t *others_left;
} maker;

static ssize_t discard(void *context, int fd, const void *from, size_t size, int64_t offset)
{
    (void)context, (void)fd, (void)from, (void)offset;
    return (ssize_t)size;
}

static sl_status note_other_block(void *context, sl_block_type type, int64_t offset, sl_bytes stored,
                                  sl_error *err)
{
    maker *self = context;
    sl_layout *layout = self->layout;
    if (*self->others_left == 0)
        return sl_fail(
            err, SL_ILLEGAL_ARGUMENT,
            "the tables have over %d index and bloom blocks, which is the limit; make those larger",
            MOST_OTHER_BLOCKS);
    --*self->others_left;
    sl_frame frame;
    sl_bytes payload;
    sl_status status = sl_frame_open(stored, &frame, &payload, err);
    if (status != SL_OK)
        return status;
    sl_other_block block = {.is = {type, offset, (uint32_t)stored.size, (uint32_t)payload.size,
                                   .packed_size = (uint32_t)payload.size},
                            .data_blocks_before = self->data_blocks,
                            .other_bytes_so_far = self->other_bytes += (int64_t)stored.size};
    if (type == SL_BLOCK_LEAF_INDEX) {
        block.is.first = self->indexed_blocks;
        block.is.count = self->data_blocks - self->indexed_blocks;
        self->indexed_blocks = self->data_blocks;
    } else if (type == SL_BLOCK_INTERMEDIATE_INDEX) {
        if (!sl_arena_keep(&layout->arena, &payload))
            return sl_out_of_memory(err);
        block.payload = payload.data;
    }
    return sl_vector_push(&sl_system_allocator, &layout->others, block) ? SL_OK : sl_out_of_memory(err);
}

/* A cell ends in its sequence id, which takes a byte more at each of these. */
static int64_t end_of_equal_cells(const sl_layout *layout, int64_t row)
{
    int64_t id = sl_layout_sequence_id(layout, row), longer = id < 128 ? 128 : 256;
    while (longer <= id)
        longer *= 256;
    int64_t end = layout->first_row + (longer - SL_NEW_REGION_SEQUENCE - 1) * ROWS_PER_SEQUENCE_ID;
    return end < layout->end_row ? end : layout->end_row;
}

/* A block takes cells until it has reached its size. */
static sl_placed_block block_from(const maker *self, int64_t first_row)
{
    const sl_layout *layout = self->layout;
    int64_t row = first_row, payload = 0, full = self->options.block_size > 0 ? self->options.block_size : 1;
    while (payload < full && row < layout->end_row) {
        uint8_t id[SL_LONGEST_VLONG];
        int64_t size = (int64_t)layout->table->rows.cell_size +
                       (sl_store_vlong(id, sl_layout_sequence_id(layout, row)) - id);
        int64_t wanted = (full - payload + size - 1) / size, equal = end_of_equal_cells(layout, row) - row;
        int64_t taken = wanted < equal ? wanted : equal;
        payload += taken * size;
        row += taken;
    }
    size_t packed = (size_t)ceil((double)payload * layout->table->stored_share);
    return (sl_placed_block){.type = SL_BLOCK_DATA,
                             .offset = self->blocks.offset - self->other_bytes,
                             .disk_size =
                                 (uint32_t)sl_frame_size(packed, (uint32_t)self->options.bytes_per_checksum),
                             .payload_size = (uint32_t)payload,
                             .packed_size = (uint32_t)packed,
                             .first = first_row,
                             .count = row - first_row};
}

/* The writer sees the keys that begin and end a chunk. Of the others it needs only the number. */
static void add_to_bloom(maker *self, int64_t end_row)
{
    sl_bloom_writer *bloom = &self->bloom;
    while (bloom->type != SL_BLOOM_NONE && self->rows_in_bloom < end_row &&
           sl_block_writer_status(&self->blocks) == SL_OK) {
        int64_t room = bloom->open_keys > 0 ? (int64_t)bloom->keys_per_chunk - bloom->open_keys - 1 : 0;
        int64_t unseen = room < end_row - self->rows_in_bloom ? room : end_row - self->rows_in_bloom;
        bloom->open_keys += (uint32_t)unseen;
        self->rows_in_bloom += unseen;
        if (self->rows_in_bloom < end_row)
            sl_bloom_writer_add(
                bloom, sl_text(sl_key_of_row(&self->layout->table->rows, self->rows_in_bloom++).text));
    }
}

/* In the order of store/hfile/writer.c, where the next block's first cell sets the writing off. */
static void place_blocks(maker *self)
{
    sl_layout *layout = self->layout;
    sl_buffer key = {.memory = &self->blocks.pool.memory};
    sl_placed_block block = {0};
    for (int64_t row = layout->first_row;
         row < layout->end_row && sl_block_writer_status(&self->blocks) == SL_OK; row += block.count) {
        sl_placed_block before = block;
        block = block_from(self, row);
        if ((block.count != before.count || block.payload_size != before.payload_size) &&
            !sl_vector_push(&sl_system_allocator, &layout->stretches, (sl_stretch){self->data_blocks, block}))
            self->blocks.pool.failed = true;
        bool last = row + block.count == layout->end_row;
        add_to_bloom(self, row + block.count + !last);
        sl_layout_index_key(layout, row, &key);
        sl_index_entry entry = {sl_buffer_bytes(&key), self->blocks.offset, block.disk_size};
        layout->opened.last_data_offset = entry.offset;
        self->blocks.offset += block.disk_size;
        self->data_blocks++;
        sl_index_writer_add(&self->index, entry, last);
        sl_bloom_writer_write_chunks(&self->bloom, last);
    }
}

/* NULL when memory has run out. */
static const sl_index_entry *keep_entries(sl_arena *arena, const sl_entry_list *list)
{
    sl_index_entry *kept = sl_arena_alloc(arena, (list->entries.count + 1) * sizeof *kept);
    for (size_t i = 0; kept && i < list->entries.count; i++) {
        kept[i] = list->entries.items[i];
        if (!sl_arena_keep(arena, &kept[i].key))
            return NULL;
    }
    return kept;
}

static sl_status describe_file(maker *self, sl_error *err)
{
    sl_layout *layout = self->layout;
    const sl_rows *rows = &layout->table->rows;
    sl_hfile *file = &layout->opened;
    file->load_on_open_offset = sl_index_writer_finish(&self->index);
    if (sl_block_writer_status(&self->blocks) != SL_OK)
        return self->blocks.status;
    layout->last_key = sl_key_of_row(rows, layout->end_row - 1);
    file->size = file->trailer_offset = self->blocks.offset;
    file->format = (sl_block_format){layout->table->family.file.format.compression, .has_sequence_ids = true};
    file->cell_count = layout->end_row - layout->first_row;
    file->index_levels = self->index.levels;
    file->root = keep_entries(&layout->arena, &self->index.top);
    file->root_count = self->index.top.entries.count;
    file->last_key = sl_cell_of_row(rows, &layout->last_key);
    file->has_time_span = true;
    file->time_span = (sl_time_span){SL_LOAD_TIME, SL_LOAD_TIME};
    file->earliest_put = SL_LOAD_TIME;
    file->max_cell_sequence_id = sl_layout_sequence_id(layout, layout->end_row - 1);
    file->max_sequence_id = file->max_cell_sequence_id + 1;
    file->bulk_load_time = INT64_MAX;
    file->general_bloom = (sl_bloom){.type = self->bloom.type,
                                     .chunks = keep_entries(&layout->arena, &self->bloom.chunks),
                                     .chunk_count = self->bloom.chunks.entries.count};
    return file->root && file->general_bloom.chunks ? SL_OK : sl_out_of_memory(err);
}

static sl_status make_layout(sl_layout *layout, size_t *others_left, sl_error *err)
{
    sl_env nowhere = {.pwrite = discard};
    maker self = {.layout = layout,
                  .options = layout->table->family.file,
                  .rows_in_bloom = layout->first_row,
                  .others_left = others_left};
    self.options.format.compression = SL_COMPRESSION_NONE;
    self.options.on_block = note_other_block;
    self.options.on_block_context = &self;
    sl_block_writer_init(&self.blocks, &sl_system_allocator, &self.options);
    self.blocks.file.env = &nowhere;
    self.blocks.err = err;
    sl_index_writer_init(&self.index, &self.blocks);
    sl_bloom_writer_init(&self.bloom, &self.blocks, self.options.bloom);
    place_blocks(&self);
    sl_status status = sl_block_writer_status(&self.blocks);
    if (status == SL_OK)
        status = describe_file(&self, err);
    sl_block_writer_free(&self.blocks);
    return status;
}

sl_status sl_layouts_make(sl_layouts *layouts, const sl_workload *workload, sl_error *err)
{
    const sl_allocator *memory = &sl_system_allocator;
    *layouts = (sl_layouts){.workload = workload};
    size_t others_left = MOST_OTHER_BLOCKS;
    sl_status status =
        sl_vector_reserve(memory, &layouts->of_plan, workload->plan_count) ? SL_OK : sl_out_of_memory(err);
    for (size_t p = 0; p < workload->plan_count && status == SL_OK; p++) {
        const sl_table_plan *plan = &workload->plans[p];
        sl_layout *regions = sl_alloc_zeroed(memory, (size_t)plan->regions, sizeof *regions);
        if (!regions)
            return sl_out_of_memory(err);
        layouts->of_plan.items[layouts->of_plan.count++] = regions;
        for (int64_t i = 0; i < plan->regions && status == SL_OK; i++) {
            regions[i] = (sl_layout){.table = plan,
                                     .first_row = plan->rows.count * i / plan->regions,
                                     .end_row = plan->rows.count * (i + 1) / plan->regions,
                                     .arena.memory = memory};
            status = make_layout(&regions[i], &others_left, err);
        }
    }
    return status;
}

void sl_layouts_free(sl_layouts *layouts)
{
    const sl_allocator *memory = &sl_system_allocator;
    for (size_t p = 0; p < layouts->of_plan.count; p++) {
        sl_layout *regions = layouts->of_plan.items[p];
        for (int64_t i = 0; i < layouts->workload->plans[p].regions; i++) {
            sl_vector_free(memory, &regions[i].stretches);
            sl_vector_free(memory, &regions[i].others);
            sl_arena_free(&regions[i].arena);
        }
        sl_free(memory, regions);
    }
    sl_vector_free(memory, &layouts->of_plan);
}

/* Finding blocks. */

static sl_placed_block in_stretch(const sl_stretch *stretch, int64_t number)
{
    sl_placed_block block = stretch->first;
    block.offset += (number - stretch->first_block) * block.disk_size;
    block.first += (number - stretch->first_block) * block.count;
    return block;
}

/* Its offset leaves out the other blocks. */
static sl_placed_block among_data(const sl_layout *layout, int64_t number)
{
    size_t after;
    SL_SEARCH(after, layout->stretches.count, layout->stretches.items[after].first_block <= number);
    return in_stretch(&layout->stretches.items[after - 1], number);
}

static int64_t bytes_of_others(const sl_layout *layout, size_t count)
{
    return count > 0 ? layout->others.items[count - 1].other_bytes_so_far : 0;
}

sl_placed_block sl_layout_data_block(const sl_layout *layout, int64_t number)
{
    size_t others;
    SL_SEARCH(others, layout->others.count, layout->others.items[others].data_blocks_before <= number);
    sl_placed_block block = among_data(layout, number);
    block.offset += bytes_of_others(layout, others);
    return block;
}

int64_t sl_layout_block_of_row(const sl_layout *layout, int64_t row)
{
    size_t after;
    SL_SEARCH(after, layout->stretches.count, layout->stretches.items[after].first.first <= row);
    const sl_stretch *stretch = &layout->stretches.items[after - 1];
    return stretch->first_block + (row - stretch->first.first) / stretch->first.count;
}

sl_found_block sl_layout_find(const sl_layout *layout, int64_t offset)
{
    size_t others, after;
    SL_SEARCH(others, layout->others.count, layout->others.items[others].is.offset < offset);
    const sl_other_block *ahead = &layout->others.items[others];
    sl_found_block found = {.is = ahead->is, .previous_offset = -1, .payload = ahead->payload};
    int64_t next_data_block = ahead->data_blocks_before;
    if (ahead->is.offset == offset) {
        ahead++;
    } else {
        int64_t data_offset = offset - bytes_of_others(layout, others);
        SL_SEARCH(after, layout->stretches.count, layout->stretches.items[after].first.offset <= data_offset);
        const sl_stretch *stretch = &layout->stretches.items[after - 1];
        int64_t number =
            stretch->first_block + (data_offset - stretch->first.offset) / stretch->first.disk_size;
        found = (sl_found_block){.is = in_stretch(stretch, number), .previous_offset = -1};
        found.is.offset = offset;
        while (others > 0 && layout->others.items[others - 1].data_blocks_before == number)
            others--;
        if (number > 0)
            found.previous_offset =
                in_stretch(stretch - (number == stretch->first_block), number - 1).offset +
                bytes_of_others(layout, others);
        next_data_block = number + 1;
    }
    found.next_disk_size = ahead->is.offset == offset + found.is.disk_size
                               ? ahead->is.disk_size
                               : among_data(layout, next_data_block).disk_size;
    return found;
}
