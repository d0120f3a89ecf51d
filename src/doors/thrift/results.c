#include "src/doors/thrift/results.h"

#include <stdlib.h>

enum {
    LARGEST_REPLY = 1024 * 1024 * 1024,
};

static int signed_order(sl_bytes a, int after_a, sl_bytes b, int after_b)
{
    size_t at = 0;
    while (at < a.size && at < b.size && a.data[at] == b.data[at])
        at++;
    return (at < a.size ? (int8_t)a.data[at] : after_a) - (at < b.size ? (int8_t)b.data[at] : after_b);
}

int sl_thrift_column_order(sl_bytes family, sl_bytes qualifier, sl_bytes other_family,
                           sl_bytes other_qualifier)
{
    int order = signed_order(family, ':', other_family, ':');
    return order != 0 ? order : signed_order(qualifier, INT8_MIN - 1, other_qualifier, INT8_MIN - 1);
}

static int column_order(const sl_cell *a, const sl_cell *b)
{
    return sl_thrift_column_order(sl_cell_family(a), sl_cell_qualifier(a), sl_cell_family(b),
                                  sl_cell_qualifier(b));
}

/* The versions of a column keep their places. */
static int map_order(const void *a, const void *b)
{
    const sl_cell *left = *(const sl_cell *const *)a, *right = *(const sl_cell *const *)b;
    int order = column_order(left, right);
    return order != 0 ? order : SL_ORDER(left, right);
}

void sl_thrift_write_column(sl_thrift_writer *out, sl_bytes family, sl_bytes qualifier)
{
    sl_thrift_write_size(out, family.size + 1 + qualifier.size);
    sl_buffer_add(out->buffer, family);
    sl_buffer_add_u8(out->buffer, ':');
    sl_buffer_add(out->buffer, qualifier);
}

static void write_cell(sl_thrift_writer *out, const sl_cell *cell)
{
    sl_thrift_begin_struct(out);
    sl_thrift_write_bytes_field(out, 1, sl_cell_value(cell));
    sl_thrift_write_number_field(out, 2, SL_THRIFT_I64, sl_cell_timestamp(cell));
    sl_thrift_end_struct(out);
}

void sl_thrift_write_cells(sl_thrift_call *call, const sl_result *result)
{
    sl_thrift_write_field(&call->out, SL_THRIFT_RESULT, SL_THRIFT_LIST);
    sl_thrift_write_list(&call->out, SL_THRIFT_STRUCT, sl_result_count(result));
    for (size_t i = 0; i < sl_result_count(result); i++)
        write_cell(&call->out, sl_result_cell(result, i));
}

static void write_column_list(sl_thrift_writer *out, const sl_result *result)
{
    sl_thrift_write_field(out, 3, SL_THRIFT_LIST);
    sl_thrift_write_list(out, SL_THRIFT_STRUCT, sl_result_count(result));
    for (size_t i = 0; i < sl_result_count(result); i++) {
        const sl_cell *cell = sl_result_cell(result, i);
        sl_thrift_begin_struct(out);
        sl_thrift_write_field(out, 1, SL_THRIFT_BYTES);
        sl_thrift_write_column(out, sl_cell_family(cell), sl_cell_qualifier(cell));
        sl_thrift_write_field(out, 2, SL_THRIFT_STRUCT);
        write_cell(out, cell);
        sl_thrift_end_struct(out);
    }
}

/* `cells` has room for them all. Of a column that a raw scan gives twice, the gateway's map keeps the last.
 */
static void write_column_map(sl_thrift_writer *out, const sl_result *result, const sl_cell **cells)
{
    size_t count = sl_result_count(result), kept = 0;
    for (size_t i = 0; i < count; i++)
        cells[i] = sl_result_cell(result, i);
    qsort(cells, count, sizeof(const sl_cell *), map_order);
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || column_order(cells[i], cells[i + 1]) != 0)
            cells[kept++] = cells[i];

    sl_thrift_write_field(out, 2, SL_THRIFT_MAP);
    sl_thrift_write_map(out, SL_THRIFT_BYTES, SL_THRIFT_STRUCT, kept);
    for (size_t i = 0; i < kept; i++) {
        sl_thrift_write_column(out, sl_cell_family(cells[i]), sl_cell_qualifier(cells[i]));
        write_cell(out, cells[i]);
    }
}

sl_thrift_rows sl_thrift_begin_rows(sl_thrift_call *call, bool sort_columns)
{
    sl_thrift_write_field(&call->out, SL_THRIFT_RESULT, SL_THRIFT_LIST);
    return (sl_thrift_rows){.call = call, .sort_columns = sort_columns, .start = call->out.buffer->size};
}

sl_status sl_thrift_add_row(sl_thrift_rows *rows, const sl_result *result, sl_error *err)
{
    sl_thrift_writer *out = &rows->call->out;
    if (sl_result_count(result) == 0)
        return SL_OK;
    if (!sl_vector_reserve(rows->call->arena.memory, &rows->order, sl_result_count(result)))
        return sl_out_of_memory(err);
    sl_thrift_begin_struct(out);
    sl_thrift_write_bytes_field(out, 1, sl_result_row(result));
    if (rows->sort_columns)
        write_column_list(out, result);
    else
        write_column_map(out, result, rows->order.items);
    sl_thrift_end_struct(out);
    rows->count++;
    if (out->buffer->size - rows->start > LARGEST_REPLY)
        return sl_fail(err, SL_DO_NOT_RETRY, "the reply is larger than 1 GiB: ask for fewer rows at a time");
    return sl_buffer_status(out->buffer, err);
}

void sl_thrift_end_rows(sl_thrift_rows *rows)
{
    sl_thrift_wrap_in_list(&rows->call->out, rows->start, SL_THRIFT_STRUCT, rows->count);
    sl_vector_free(rows->call->arena.memory, &rows->order);
}
