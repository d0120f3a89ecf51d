#include "store/hfile/data_builder.h"

#include "store/base/stored_cell.h"
#include "store/hfile/block_writer.h"
#include "store/hfile/delta.h"
#include "store/hfile/wire.h"

void sl_data_builder_init(sl_data_builder *builder, const sl_allocator *memory, const sl_block_format *format)
{
    *builder = (sl_data_builder){
        .format = *format, .plain.memory = memory, .encoded.memory = memory, .row_offsets.memory = memory};
}

/* Quicker than reading back what has only just been stored. */
static void point_at_copy(sl_cell *copy, const sl_cell *cell, const uint8_t *key_value)
{
    copy->row = key_value + SL_KEY_VALUE_HEADER + 2;
    copy->row_size = cell->row_size;
    copy->family = copy->row + cell->row_size + 1;
    copy->family_size = cell->family_size;
    copy->qualifier = copy->family + cell->family_size;
    copy->qualifier_size = cell->qualifier_size;
    copy->timestamp = cell->timestamp;
    copy->type = cell->type;
}

static sl_status add_plain(sl_data_builder *builder, const sl_cell *cell, sl_error *err)
{
    sl_buffer *plain = &builder->plain;
    size_t room = sl_cell_size(cell) + SL_TAGS_HEADER + SL_LONGEST_VLONG;
    if (plain->size + room > SL_MAX_BLOCK_SIZE)
        return sl_block_too_large(plain->size + room, err);
    if (!sl_buffer_reserve(plain, room))
        return sl_out_of_memory(err);
    uint8_t *start = plain->data + plain->size, *at = sl_cell_copy_key_value(cell, start);
    if (builder->format.has_tags) {
        sl_store_u16(at, cell->tags_size);
        at = sl_copy(at + SL_TAGS_HEADER, sl_cell_tags(cell).data, cell->tags_size);
    }
    if (builder->format.has_sequence_ids)
        at = sl_store_vlong(at, cell->sequence_id);
    plain->size = (size_t)(at - plain->data);
    point_at_copy(&builder->last, cell, start);
    return SL_OK;
}

sl_status sl_data_builder_add(sl_data_builder *builder, const sl_cell *cell, bool new_row, sl_error *err)
{
    size_t previous_offset = builder->last_offset, offset = builder->plain.size;
    sl_status status = add_plain(builder, cell, err);
    if (status != SL_OK)
        return status;
    builder->last_offset = offset;
    if (sl_encoding_is_delta(builder->format.encoding))
        return sl_delta_encode(&builder->format, sl_buffer_bytes(&builder->plain), previous_offset, offset,
                               &builder->dictionary, &builder->encoded, err);
    if (builder->format.encoding == SL_ENCODING_ROW_INDEX_V1 && (new_row || offset == 0))
        sl_buffer_add_u32(&builder->row_offsets, (uint32_t)offset);
    return sl_buffer_status(&builder->row_offsets, err);
}

void sl_data_builder_append_encoded(const sl_data_builder *builder, sl_buffer *out)
{
    sl_buffer_add_u16(out, (uint16_t)builder->format.encoding);
    if (sl_encoding_is_delta(builder->format.encoding)) {
        sl_buffer_add_u32(out, (uint32_t)builder->plain.size);
        sl_buffer_add(out, sl_buffer_bytes(&builder->encoded));
        return;
    }
    sl_buffer_add(out, sl_buffer_bytes(&builder->plain));
    sl_buffer_add_u32(out, (uint32_t)(builder->row_offsets.size / 4));
    sl_buffer_add(out, sl_buffer_bytes(&builder->row_offsets));
    sl_buffer_add_u32(out, (uint32_t)builder->plain.size);
}

void sl_data_builder_clear(sl_data_builder *builder)
{
    sl_buffer_clear(&builder->plain);
    sl_buffer_clear(&builder->encoded);
    sl_buffer_clear(&builder->row_offsets);
    builder->last_offset = 0;
    builder->dictionary.count = builder->dictionary.clock = 0;
}
