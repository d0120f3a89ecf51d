#include "store/base/cell.h"

/* A lookup that finds no cell gives NULL, which users pass straight on. */
static const sl_cell *or_empty(const sl_cell *cell)
{
    static const sl_cell empty;
    return cell ? cell : &empty;
}

sl_bytes(sl_cell_row)(const sl_cell *cell)
{
    return sl_cell_row(or_empty(cell));
}

sl_bytes(sl_cell_family)(const sl_cell *cell)
{
    return sl_cell_family(or_empty(cell));
}

sl_bytes(sl_cell_qualifier)(const sl_cell *cell)
{
    return sl_cell_qualifier(or_empty(cell));
}

sl_bytes(sl_cell_value)(const sl_cell *cell)
{
    return sl_cell_value(cell);
}

int64_t sl_cell_timestamp(const sl_cell *cell)
{
    return or_empty(cell)->timestamp;
}

sl_cell_type sl_cell_get_type(const sl_cell *cell)
{
    return (sl_cell_type)or_empty(cell)->type;
}

static bool is_last_on_row(const sl_cell *cell)
{
    return cell->type == SL_TYPE_MINIMUM && cell->family_size == 0 && cell->qualifier_size == 0;
}

int sl_compare_within_row(const sl_cell *a, const sl_cell *b)
{
    if (is_last_on_row(a))
        return 1;
    if (is_last_on_row(b))
        return -1;
    int order = sl_compare(a->family, a->family_size, b->family, b->family_size);
    if (order == 0)
        order = sl_compare_qualifiers(a, b);
    if (order == 0)
        order = SL_ORDER(b->timestamp, a->timestamp);
    return order != 0 ? order : b->type - a->type;
}

bool sl_key_is_valid(sl_bytes key)
{
    if (key.size < SL_KEY_OVERHEAD || key.size > INT32_MAX)
        return false;
    size_t row_size = sl_load_u16(key.data), parts = key.size - SL_KEY_OVERHEAD;
    return row_size <= parts && key.data[2 + row_size] <= parts - row_size;
}

uint8_t *sl_cell_write_key(const sl_cell *cell, uint8_t *out)
{
    sl_store_u16(out, cell->row_size);
    out = sl_copy_part(out + 2, cell->row, cell->row_size);
    *out++ = cell->family_size;
    out = sl_copy_part(out, cell->family, cell->family_size);
    out = sl_copy_part(out, cell->qualifier, cell->qualifier_size);
    sl_store_u64(out, (uint64_t)cell->timestamp);
    out[8] = cell->type;
    return out + 9;
}

__attribute__((flatten)) uint8_t *sl_cell_write_key_value(const sl_cell *cell, uint8_t *out)
{
    sl_store_u32(out, (uint32_t)sl_cell_key_size(cell));
    sl_store_u32(out + 4, cell->value_size);
    return sl_copy(sl_cell_write_key(cell, out + SL_KEY_VALUE_HEADER), cell->value, cell->value_size);
}

uint8_t *sl_cell_write(const sl_cell *cell, uint8_t *out)
{
    out = sl_cell_write_key_value(cell, out);
    if (cell->tags_size == 0)
        return out;
    sl_store_u16(out, cell->tags_size);
    return sl_copy(out + SL_TAGS_HEADER, sl_cell_tags(cell).data, cell->tags_size);
}

sl_status sl_cell_copy_key(const sl_cell *cell, sl_buffer *storage, sl_cell *copy, sl_error *err)
{
    sl_buffer_clear(storage);
    uint8_t *key = sl_buffer_extend(storage, sl_cell_key_size(cell));
    if (!key)
        return sl_out_of_memory(err);
    sl_cell_write_key(cell, key);
    *copy = (sl_cell){.sequence_id = cell->sequence_id};
    sl_cell_read_key(copy, key, storage->size);
    return SL_OK;
}

/* A tag is  u16 size of the rest | u8 type | value. */
sl_bytes sl_cell_find_tag(const sl_cell *cell, uint8_t type)
{
    sl_bytes tags = sl_cell_tags(cell);
    for (size_t at = 0, size; at + 3 <= tags.size; at += 2 + size) {
        size = sl_load_u16(tags.data + at);
        if (tags.data[at + 2] == type && size > 0 && at + 2 + size <= tags.size)
            return (sl_bytes){tags.data + at + 3, size - 1};
    }
    return (sl_bytes){0};
}

int64_t sl_cell_ttl(const sl_cell *cell)
{
    sl_bytes ttl = sl_cell_find_tag(cell, SL_TAG_TTL);
    return ttl.size >= 8 ? (int64_t)sl_load_u64(ttl.data) : SL_LATEST;
}

const char *sl_cell_type_name(uint8_t type)
{
    static const char *const names[] = {
        [SL_PUT] = "Put",
        [SL_DELETE] = "Delete",
        [SL_DELETE_FAMILY_VERSION] = "DeleteFamilyVersion",
        [SL_DELETE_COLUMN] = "DeleteColumn",
        [SL_DELETE_FAMILY] = "DeleteFamily",
    };
    return type < SL_COUNT_OF(names) ? names[type] : NULL;
}
