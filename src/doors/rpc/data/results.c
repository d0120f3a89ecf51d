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

sl_packed_cells sl_rpc_keep_cells(sl_rpc_call *call, sl_packed_cells cells)
{
    cells.bytes = sl_rpc_keep(call, cells.bytes);
    return call->out_of_memory ? (sl_packed_cells){0} : cells;
}

SlPb__QueryMetrics *sl_rpc_query_metrics(sl_rpc_call *call, int64_t block_bytes)
{
    SlPb__QueryMetrics *metrics = sl_rpc_new(call, &sl_pb__query_metrics__descriptor);
    metrics->block_bytes_scanned = block_bytes;
    return metrics;
}

SlPb__Result *sl_rpc_result(sl_rpc_call *call, sl_packed_cells cells, bool in_block)
{
    SlPb__Result *result = sl_rpc_new(call, &sl_pb__result__descriptor);
    result->has_cells_in_block = in_block && cells.count > 0;
    result->cells_in_block = (int32_t)cells.count;
    const uint8_t *at = cells.bytes.data;
    for (size_t i = 0; !in_block && i < cells.count; i++) {
        sl_cell cell;
        at = sl_cell_read_key_value(&cell, at + 4);
        SlPb__Cell *message = sl_rpc_new(call, &sl_pb__cell__descriptor);
        message->row = sl_bytes_field(sl_cell_row(&cell));
        message->family = sl_bytes_field(sl_cell_family(&cell));
        message->qualifier = sl_bytes_field(sl_cell_qualifier(&cell));
        message->value = sl_bytes_field(sl_cell_value(&cell));
        message->timestamp = cell.timestamp;
        message->type = cell.type;
        sl_rpc_append(call, &result->cells, &result->n_cells, message);
    }
    return result;
}
