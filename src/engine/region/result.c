#include "src/engine/region/result.h"

typedef struct owned_result {
    sl_result result;
    sl_allocator memory; /* a copy, because a result may outlive its server */
    sl_cell cells[];
} owned_result;

/* Returns the end of the cell. */
static inline const uint8_t *point_at(sl_cell *cell, const uint8_t *packed)
{
    cell->row = packed + 4 + SL_KEY_VALUE_HEADER + 2;
    cell->family = cell->row + cell->row_size + 1;
    cell->qualifier = cell->family + cell->family_size;
    cell->value = cell->row - 2 + sl_cell_key_size(cell);
    return cell->value + cell->value_size;
}

const uint8_t *sl_point_at_packed(sl_cell *cells, size_t count, const uint8_t *packed)
{
    for (size_t i = 0; i < count; i++)
        packed = point_at(&cells[i], packed);
    return packed;
}

int64_t sl_pack_cells(sl_cell *cells, size_t count, uint8_t *out)
{
    int64_t heap_bytes = 0;
    for (sl_cell *cell = cells; count > 0; cell++, count--) {
        /* A stored key is in one piece, and its value follows it unless a filter has replaced that. */
        const uint8_t *key = cell->row - 2;
        size_t key_size = sl_cell_key_size(cell), size = SL_KEY_VALUE_HEADER + key_size + cell->value_size;
        sl_store_u32(out, (uint32_t)size);
        sl_store_u32(out + 4, (uint32_t)key_size);
        sl_store_u32(out + 8, cell->value_size);
        if (cell->value == key + key_size)
            memcpy(out + 4 + SL_KEY_VALUE_HEADER, key, key_size + cell->value_size);
        else
            sl_copy(sl_copy(out + 4 + SL_KEY_VALUE_HEADER, key, key_size), cell->value, cell->value_size);
        point_at(cell, out);
        cell->tags_size = 0;
        cell->heap_size = (uint32_t)sl_jvm_cell_with_own_array(size);
        heap_bytes += cell->heap_size;
        out += 4 + size;
    }
    return heap_bytes;
}

void sl_list_tags(const sl_cells *cells, size_t first, sl_buffer *out)
{
    for (size_t i = first; i < cells->count; i++) {
        if (cells->items[i].tags_size == 0)
            continue;
        sl_buffer_add_u32(out, (uint32_t)i);
        sl_buffer_add_u16(out, cells->items[i].tags_size);
        sl_buffer_add(out, sl_cell_tags(&cells->items[i]));
    }
}

sl_result *sl_result_copy_of(const sl_allocator *memory, const sl_cell *cells, size_t count)
{
    owned_result *owned =
        sl_alloc(memory, sizeof *owned + count * sizeof *cells + sl_packed_size(cells, count));
    if (!owned)
        return NULL;
    owned->result = (sl_result){.cells = owned->cells, .count = count};
    owned->memory = *memory;
    sl_pack_cells(owned->cells, count, sl_copy((uint8_t *)owned->cells, cells, count * sizeof *cells));
    return &owned->result;
}

void sl_result_free(sl_result *result)
{
    if (!result)
        return;
    sl_allocator memory = ((owned_result *)result)->memory;
    sl_free(&memory, result);
}

sl_bytes sl_result_row(const sl_result *result)
{
    return result && (result->count > 0 || result->cursor) ? sl_cell_row(result->cells) : (sl_bytes){0};
}

size_t sl_result_count(const sl_result *result)
{
    return result ? result->count : 0;
}

const sl_cell *(sl_result_cell)(const sl_result *result, size_t index)
{
    return sl_result_cell(result, index);
}

const sl_cell *sl_result_find(const sl_result *result, const char *family, sl_bytes qualifier)
{
    sl_bytes name = sl_text(family);
    for (size_t i = 0; i < sl_result_count(result); i++) {
        const sl_cell *cell = &result->cells[i];
        if (sl_bytes_equal(sl_cell_qualifier(cell), qualifier) && sl_bytes_equal(sl_cell_family(cell), name))
            return cell;
    }
    return NULL;
}

bool sl_result_is_partial(const sl_result *result)
{
    return result && result->partial;
}

bool sl_result_is_cursor(const sl_result *result)
{
    return result && result->cursor;
}
