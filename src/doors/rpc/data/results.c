#include "src/doors/rpc/data/results.h"

sl_packed_cells sl_packed_cells_of(const sl_result *result)
{
    if (sl_result_count(result) == 0)
        return (sl_packed_cells){0};
    const sl_cell *last = &result->cells[result->count - 1];
    const uint8_t *start = result->cells->row - (4 + SL_KEY_VALUE_HEADER + 2);
    return (sl_packed_cells){{start, (size_t)(last->value + last->value_size - start)}, result->count};
}

sl_packed_cells sl_take_packed_cells(sl_bytes *block, size_t count)
{
    sl_packed_cells taken = {{block->data, 0}, count};
    for (size_t i = 0; i < count; i++) {
        size_t size = 4 + (size_t)sl_load_u32(block->data);
        taken.bytes.size += size;
        *block = (sl_bytes){block->data + size, block->size - size};
    }
    return taken;
}

sl_status sl_rpc_keep_cells(sl_rpc_call *call, sl_packed_cells *cells)
{
    return cells->count == 0 || sl_arena_keep(call->arena, &cells->bytes) ? SL_OK
                                                                          : sl_out_of_memory(&call->error);
}

static bool put_cells_inside(sl_rpc_call *call, sl_packed_cells cells, SlPb__Result *result)
{
    SlPb__Cell *messages = sl_rpc_alloc(call, cells.count, sizeof *messages + sizeof(void *));
    if (!messages)
        return false;
    result->cells = (SlPb__Cell **)(messages + cells.count);
    result->n_cells = cells.count;
    const uint8_t *at = cells.bytes.data;
    for (size_t i = 0; i < cells.count; i++) {
        sl_cell cell;
        at = sl_cell_read_key_value(&cell, at + 4);
        SlPb__Cell *message = result->cells[i] = &messages[i];
        sl_pb__cell__init(message);
        message->row = sl_bytes_field(sl_cell_row(&cell));
        message->family = sl_bytes_field(sl_cell_family(&cell));
        message->qualifier = sl_bytes_field(sl_cell_qualifier(&cell));
        message->value = sl_bytes_field(sl_cell_value(&cell));
        message->timestamp = cell.timestamp;
        message->type = cell.type;
    }
    return true;
}

SlPb__Result *sl_rpc_result(sl_rpc_call *call, sl_packed_cells cells, bool in_block)
{
    SlPb__Result *result = sl_rpc_alloc(call, 1, sizeof *result);
    if (!result)
        return NULL;
    sl_pb__result__init(result);
    if (cells.count == 0)
        return result;
    if (!in_block)
        return put_cells_inside(call, cells, result) ? result : NULL;
    result->has_cells_in_block = true;
    result->cells_in_block = (int32_t)cells.count;
    return result;
}

sl_status sl_rpc_query_metrics(sl_rpc_call *call, int64_t block_bytes, SlPb__QueryMetrics **out)
{
    *out = sl_rpc_alloc(call, 1, sizeof **out);
    if (!*out)
        return SL_NO_MEMORY;
    sl_pb__query_metrics__init(*out);
    (*out)->block_bytes_scanned = block_bytes;
    return SL_OK;
}
