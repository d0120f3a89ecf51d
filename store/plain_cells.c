#include "store/plain_cells.h"

enum {
    PREFETCH_BYTES = 1024,
    KEY_TAIL = 8 + 1, /* timestamp and type */
};

/* Copies, because the compiler must assume that writing a cell changes whatever a pointer leads to. */
typedef struct reader {
    const uint8_t *data;
    const uint32_t *offsets;
    uint32_t cell_count;
    sl_block_format format;
    bool off_heap;
    ptrdiff_t look_ahead;
} reader;

static reader reader_of(const sl_block_cursor *cursor, bool reversed)
{
    return (reader){.data = cursor->block->data.data,
                    .offsets = cursor->block->cell_offsets,
                    .cell_count = cursor->block->cell_count,
                    .format = cursor->format,
                    .off_heap = cursor->fetched.off_heap,
                    .look_ahead = reversed ? -PREFETCH_BYTES : PREFETCH_BYTES};
}

static inline const uint8_t *key_at(const reader *in, uint32_t index)
{
    return in->data + in->offsets[index] + SL_KEY_VALUE_HEADER;
}

static inline sl_bytes row_at(const reader *in, uint32_t index)
{
    const uint8_t *key = key_at(in, index);
    return (sl_bytes){key + 2, sl_load_u16(key)};
}

static SL_ALWAYS_INLINE bool is_in_row(const reader *in, uint32_t index, sl_bytes row)
{
    sl_bytes own = row_at(in, index);
    return sl_equal(own.data, own.size, row.data, row.size);
}

static SL_ALWAYS_INLINE int64_t sequence_id_after(const reader *in, const uint8_t *value_end)
{
    return in->format.has_sequence_ids ? sl_load_sequence_id(value_end) : 0;
}

static SL_ALWAYS_INLINE size_t size_at(const reader *in, uint32_t index)
{
    const uint8_t *at = in->data + in->offsets[index];
    return (size_t)SL_KEY_VALUE_HEADER + sl_load_u32(at) + sl_load_u32(at + 4);
}

static SL_ALWAYS_INLINE bool is_visible(const reader *in, uint32_t index, int64_t read_point)
{
    return sequence_id_after(in, in->data + in->offsets[index] + size_at(in, index)) <= read_point;
}

/* Takes cells from `index` on while they are in the row and family of the key `model`, and returns where it
 * stopped. `column` is the qualifier before them, if `has_column`. */
static SL_ALWAYS_INLINE uint32_t take_cells(const reader *in, uint32_t index, const uint8_t *model,
                                            bool has_column, sl_bytes column, sl_plain_cells *cells)
{
    /* The keys of a row start alike: the row and the family, each after its size. */
    size_t row_size = sl_load_u16(model), family_size = model[2 + row_size];
    size_t shared = 2 + row_size + 1 + family_size, room = cells->most_cells - cells->count;
    uint32_t end = room < in->cell_count - index ? index + (uint32_t)room : in->cell_count;
    if (!has_column)
        column = (sl_bytes){model, SIZE_MAX}; /* equal to no qualifier */
    sl_cell *cell = cells->out + cells->count;
    for (; index < end; index++, cell++) {
        const uint8_t *key = key_at(in, index);
        __builtin_prefetch(key + in->look_ahead);
        size_t key_size = sl_load_u32(key - 8), value_size = sl_load_u32(key - 4);
        if (key_size < shared || !sl_equal(key, shared, model, shared) || key[key_size - 1] != SL_PUT)
            break;
        sl_bytes qualifier = {key + shared, key_size - shared - KEY_TAIL};
        int64_t timestamp = (int64_t)sl_load_u64(key + key_size - KEY_TAIL);
        int64_t sequence_id = sequence_id_after(in, key + key_size + value_size);
        if (sequence_id > cells->read_point || timestamp < cells->oldest_timestamp ||
            sl_equal(qualifier.data, qualifier.size, column.data, column.size))
            break;
        size_t size = SL_KEY_VALUE_HEADER + key_size + value_size;
        uint32_t weight = sl_block_untagged_cell_weight(&in->format, size, in->off_heap);
        if (cells->bytes + cells->heap_bytes + (int64_t)(4 + size + weight) >= cells->most_bytes)
            break;
        cell->row = key + 2;
        cell->family = qualifier.data - family_size;
        cell->qualifier = qualifier.data;
        cell->value = key + key_size;
        cell->timestamp = timestamp;
        cell->sequence_id = sequence_id;
        cell->qualifier_size = (uint32_t)qualifier.size;
        cell->value_size = (uint32_t)value_size;
        cell->heap_size = weight;
        cell->row_size = (uint16_t)row_size;
        cell->tags_size = 0;
        cell->family_size = (uint8_t)family_size;
        cell->type = SL_PUT;
        cell->in_byte_buffer = in->off_heap;
        column = qualifier;
        cells->bytes += (int64_t)(4 + size);
        cells->heap_bytes += weight;
    }
    cells->count = (size_t)(cell - cells->out);
    return index;
}

void sl_read_plain_cells(const sl_block_cursor *cursor, sl_plain_cells *cells)
{
    const reader in = reader_of(cursor, false);
    sl_plain_cells taken = *cells;
    take_cells(&in, cursor->index + 1, key_at(&in, cursor->index), true, sl_cell_qualifier(&cursor->cell),
               &taken);
    *cells = taken;
}

/* The first cell of the row before the one that begins at `index`, or 0. */
static uint32_t start_of_row_before(const reader *in, uint32_t index)
{
    if (index == 0)
        return 0;
    sl_bytes row = row_at(in, --index);
    while (index > 0 && is_in_row(in, index - 1, row))
        index--;
    return index;
}

static bool reaches_bound(const sl_plain_rows *rows, sl_bytes row)
{
    if (!rows->bound)
        return false;
    int order = sl_bytes_compare(row, *rows->bound);
    return rows->reversed ? order <= 0 : order >= 0;
}

void sl_read_plain_rows(const sl_block_cursor *cursor, sl_plain_rows *rows)
{
    const reader in = reader_of(cursor, rows->reversed);
    sl_plain_cells taken = rows->cells;
    sl_row_run *run = rows->run;
    uint32_t first = cursor->index;
    if (rows->reversed && first > 0 && is_in_row(&in, first - 1, row_at(&in, first)))
        return; /* the row begins with cells that are too new */
    while (run->rows < run->most_rows) {
        /* In either direction a row is known to be over only at a visible cell of the row above it. */
        uint32_t end = take_cells(&in, first, key_at(&in, first), false, (sl_bytes){0}, &taken);
        if (end == in.cell_count || is_in_row(&in, end, row_at(&in, first)) ||
            !is_visible(&in, end, taken.read_point))
            return;
        uint32_t next = rows->reversed ? start_of_row_before(&in, first) : end;
        if ((rows->reversed && (next == 0 || !is_visible(&in, next, taken.read_point))) ||
            reaches_bound(rows, row_at(&in, next)))
            return;
        int64_t first_cell_bytes = 4 + (int64_t)size_at(&in, next);
        taken.most_bytes -= first_cell_bytes; /* a scanner sees that cell twice */
        if (taken.bytes >= taken.most_bytes)
            return;
        run->cells_in_row[run->rows++] = end - first;
        rows->cells.count = taken.count;
        rows->cells.bytes = taken.bytes;
        rows->cells.heap_bytes = taken.heap_bytes;
        rows->first_cell_bytes += first_cell_bytes;
        rows->next = first = next;
    }
}
