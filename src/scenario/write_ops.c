/* The ops that write cells. */
#include <inttypes.h>

#include "src/region/mutation.h"
#include "src/scenario/ops.h"

enum {
    ROWS_PER_LOAD_BATCH = 100,
    LARGEST_LOAD_BATCH = 1024 * 1024 * 1024,
};

#define PUT_FIELDS "row cells ttl"
#define DELETE_FIELDS "row marks ts"
#define DELTA_FIELDS "row cells ttl time_range"

static const char *const kind_names[] = {[SL_MUTATION_PUT] = "put",
                                         [SL_MUTATION_DELETE] = "delete",
                                         [SL_MUTATION_INCREMENT] = "increment",
                                         [SL_MUTATION_APPEND] = "append"};

static void read_cell(sl_step_run *run, sl_mutation *mutation, sl_mutation_kind kind, const json_t *written)
{
    static const char *const shapes[] = {[SL_MUTATION_PUT] =
                                             "a cell is [\"family:qualifier\", timestamp or null, value]",
                                         [SL_MUTATION_INCREMENT] = "a cell is [\"family:qualifier\", amount]",
                                         [SL_MUTATION_APPEND] = "a cell is [\"family:qualifier\", value]"};
    size_t size = kind == SL_MUTATION_PUT ? 3 : 2;
    const json_t *cell = sl_as_tuple(run, written, shapes[kind], size, size),
                 *last = json_array_get(cell, size - 1);
    sl_bytes family, qualifier;
    sl_as_column(run, json_array_get(cell, 0), "a column", &family, &qualifier);
    int64_t timestamp = kind == SL_MUTATION_PUT
                            ? sl_as_long(run, json_array_get(cell, 1), "a timestamp", SL_LATEST)
                            : SL_LATEST;
    if (kind == SL_MUTATION_INCREMENT && json_is_null(last))
        sl_step_refuse(run, "%s", shapes[kind]);
    uint8_t amount[8];
    sl_bytes value = {amount, sizeof amount};
    if (kind == SL_MUTATION_INCREMENT)
        sl_store_u64(amount, (uint64_t)sl_as_long(run, last, "an amount", 1));
    else
        value = sl_as_bytes(run, last, "a value");
    sl_mutation_add(mutation, kind, SL_PUT, family, qualifier, timestamp, value);
}

static void read_mark(sl_step_run *run, sl_mutation *mutation, const json_t *written)
{
    static const char *const types[] = {[SL_DELETE] = "Delete",
                                        [SL_DELETE_FAMILY_VERSION] = "DeleteFamilyVersion",
                                        [SL_DELETE_COLUMN] = "DeleteColumn",
                                        [SL_DELETE_FAMILY] = "DeleteFamily"};
    const json_t *mark =
        sl_as_tuple(run, written, "a mark is [\"family:qualifier\", timestamp or null, type]", 3, 3);
    sl_bytes family, qualifier;
    sl_as_column(run, json_array_get(mark, 0), "a column", &family, &qualifier);
    int64_t timestamp = sl_as_long(run, json_array_get(mark, 1), "a timestamp", SL_LATEST);
    int type = sl_as_name(run, json_array_get(mark, 2), "a mark's type",
                          &(sl_names){types, SL_COUNT_OF(types)}, SL_DELETE);
    sl_mutation_add(mutation, SL_MUTATION_DELETE, (sl_cell_type)type, family, qualifier, timestamp,
                    (sl_bytes){0});
}

static sl_mutation *read_mutation(sl_step_run *run, const json_t *fields, sl_mutation_kind kind,
                                  const json_t *row)
{
    sl_mutation *mutation = sl_mutation_new_in(run->server->memory, sl_as_bytes(run, row, "row"));
    size_t i;
    const json_t *value;
    if (kind == SL_MUTATION_DELETE)
        sl_mutation_delete_row(mutation, sl_as_long(run, sl_field(fields, "ts"), "ts", SL_LATEST));
    json_array_foreach (sl_as_list(run, sl_field(fields, "marks"), "marks"), i, value) {
        read_mark(run, mutation, value);
    }
    const json_t *cells = kind == SL_MUTATION_DELETE ? NULL : sl_required_field(run, fields, "cells");
    json_array_foreach (sl_as_list(run, cells, "cells"), i, value) {
        if (sl_step_ok(run))
            read_cell(run, mutation, kind, value);
    }
    sl_mutation_set_ttl(mutation, sl_as_long(run, sl_field(fields, "ttl"), "ttl", SL_LATEST));
    sl_time_range range;
    if (sl_as_time_range(run, sl_field(fields, "time_range"), "time_range", &range))
        sl_mutation_set_time_range(mutation, range.min, range.max);
    return mutation;
}

static void answer_with(sl_step_run *run, sl_result *result)
{
    if (result && sl_result_count(result) > 0)
        sl_answer_add_result(run, result);
    sl_result_free(result);
}

static sl_mutation_kind kind_of(sl_step_run *run, const json_t *fields)
{
    const json_t *op = sl_required_field(run, fields, "op");
    return (sl_mutation_kind)sl_as_name(run, op, "op", &(sl_names){kind_names, SL_COUNT_OF(kind_names)},
                                        SL_MUTATION_PUT);
}

static void mutate(sl_step_run *run)
{
    sl_mutation *mutation = read_mutation(run, run->fields, kind_of(run, run->fields),
                                          sl_required_field(run, run->fields, "row"));
    sl_result *result = NULL;
    if (sl_step_ok(run))
        sl_mutate(run->server, run->table, mutation, &result, &run->error);
    answer_with(run, result);
    sl_mutation_free(mutation);
}

typedef SL_VECTOR(sl_mutation *) mutations;

/* A mutation without a row takes the step's. */
static mutations read_mutations(sl_step_run *run)
{
    mutations list = {0};
    size_t i;
    const json_t *value;
    json_array_foreach (sl_as_list(run, sl_required_field(run, run->fields, "mutations"), "mutations"), i,
                        value) {
        const json_t *fields = sl_as_object(run, value, "a mutation");
        sl_mutation_kind kind = kind_of(run, fields);
        sl_step_allow_fields(run, fields,
                             kind == SL_MUTATION_PUT      ? PUT_FIELDS
                             : kind == SL_MUTATION_DELETE ? DELETE_FIELDS
                                                          : DELTA_FIELDS,
                             "op");
        const json_t *row = sl_required_field(run, sl_field(fields, "row") ? fields : run->fields, "row");
        const json_t *common_row = sl_field(run->fields, "row");
        if (common_row &&
            !sl_bytes_equal(sl_as_bytes(run, row, "row"), sl_as_bytes(run, common_row, "row")) &&
            sl_step_ok(run))
            sl_error_set(&run->error, SL_WRONG_ROW, "a mutation's row is not the step's");
        if (!sl_vector_reserve(run->server->memory, &list, 1))
            sl_step_out_of_memory(run);
        if (!sl_step_ok(run))
            break;
        list.items[list.count++] = read_mutation(run, fields, kind, row);
    }
    return list;
}

static void free_mutations(const sl_step_run *run, mutations *list)
{
    for (size_t i = 0; i < list->count; i++)
        sl_mutation_free(list->items[i]);
    sl_vector_free(run->server->memory, list);
}

static void batch(sl_step_run *run)
{
    mutations list = read_mutations(run);
    if (sl_step_ok(run))
        sl_mutate_batch(run->server, run->table, list.items, list.count, NULL, &run->error);
    free_mutations(run, &list);
}

static void mutate_row(sl_step_run *run)
{
    mutations list = read_mutations(run);
    sl_result *result = NULL;
    if (sl_step_ok(run))
        sl_mutate_row(run->server, run->table, list.items, list.count, &result, &run->error);
    answer_with(run, result);
    free_mutations(run, &list);
}

static sl_condition *read_condition(sl_step_run *run, const json_t *fields)
{
    static const char *const comparisons[] = {"<", "<=", "=", "!=", ">=", ">"};
    const json_t *filter = sl_field(fields, "filter");
    sl_step_allow_fields(run, fields, filter ? "filter time_range" : "column compare value time_range", "");
    sl_condition *condition;
    if (filter) {
        condition = sl_condition_on_filter((sl_bytes){0});
        sl_scan_set_filter_json(condition ? condition->probe : NULL, (json_t *)filter);
    } else {
        sl_bytes family, qualifier;
        sl_as_column(run, sl_required_field(run, fields, "column"), "column", &family, &qualifier);
        int comparison = sl_as_name(run, sl_field(fields, "compare"), "compare",
                                    &(sl_names){comparisons, SL_COUNT_OF(comparisons)}, SL_EQUAL);
        condition = sl_condition_on_column_bytes(family, qualifier, (sl_comparison)comparison,
                                                 sl_as_bytes(run, sl_field(fields, "value"), "value"));
    }
    sl_time_range range;
    if (sl_as_time_range(run, sl_field(fields, "time_range"), "time_range", &range))
        sl_condition_set_time_range(condition, range.min, range.max);
    return condition;
}

static void check_and_mutate(sl_step_run *run)
{
    sl_condition *condition =
        read_condition(run, sl_as_object(run, sl_required_field(run, run->fields, "if"), "if"));
    mutations list = read_mutations(run);
    sl_result *result = NULL;
    bool applied;
    if (sl_step_ok(run) && sl_check_and_mutate(run->server, run->table, condition, list.items, list.count,
                                               &applied, &result, &run->error) == SL_OK)
        sl_answer_set(run, run->answer, "applied", json_boolean(applied));
    answer_with(run, result);
    free_mutations(run, &list);
    sl_condition_free(condition);
}

typedef struct column {
    sl_bytes family, qualifier;
} column;

typedef struct generator {
    const char *prefix;
    column *columns;
    size_t column_count;
    int64_t timestamp;
    sl_bytes value;
    uint8_t *value_room;
} generator;

static void generate_row(sl_step_run *run, const generator *rows, int64_t number, sl_mutation *put)
{
    sl_buffer *key = &run->scratch;
    sl_buffer_clear(key);
    sl_buffer_printf(key, "%s%08" PRId64, rows->prefix, number);
    if (key->failed) {
        sl_step_out_of_memory(run);
        return;
    }
    for (size_t at = 0; at < rows->value.size; at += key->size)
        memcpy(rows->value_room + at, key->data,
               rows->value.size - at < key->size ? rows->value.size - at : key->size);
    sl_mutation_restart(put, sl_buffer_bytes(key));
    for (size_t i = 0; i < rows->column_count; i++)
        sl_mutation_add(put, SL_MUTATION_PUT, SL_PUT, rows->columns[i].family, rows->columns[i].qualifier,
                        rows->timestamp, rows->value);
}

static generator read_generator(sl_step_run *run, int64_t rows)
{
    const json_t *columns = sl_as_list(run, sl_required_field(run, run->fields, "columns"), "columns");
    generator made = {.prefix = sl_as_text(run, sl_required_field(run, run->fields, "prefix"), "prefix"),
                      .column_count = json_array_size(columns),
                      .timestamp = sl_long_field(run, "ts", SL_LATEST)};
    int32_t size = sl_as_int(run, sl_required_field(run, run->fields, "value_bytes"), "value_bytes", 0);
    int64_t cells = (rows < ROWS_PER_LOAD_BATCH ? rows : ROWS_PER_LOAD_BATCH) * (int64_t)made.column_count;
    if (size < 0 || rows < 0 || size > SL_MAX_CELL_SIZE || cells * size > LARGEST_LOAD_BATCH)
        sl_step_refuse(
            run,
            "rows and value_bytes cannot be negative, a value is at most 32 MiB, and 100 rows at most 1 GiB");
    if (!sl_step_ok(run))
        return made;
    made.columns = sl_arena_alloc(&run->arena, made.column_count * sizeof *made.columns);
    made.value = (sl_bytes){made.value_room = sl_arena_alloc(&run->arena, (size_t)size), (size_t)size};
    if (!made.columns || !made.value_room)
        sl_step_out_of_memory(run);
    for (size_t i = 0; made.columns && i < made.column_count; i++)
        sl_as_column(run, json_array_get(columns, i), "a column", &made.columns[i].family,
                     &made.columns[i].qualifier);
    return made;
}

static void load(sl_step_run *run)
{
    int64_t first = sl_int_field(run, "from", 0);
    int64_t rows = sl_as_int(run, sl_required_field(run, run->fields, "rows"), "rows", 0);
    generator made = read_generator(run, rows);
    sl_mutation *puts[ROWS_PER_LOAD_BATCH] = {0};
    for (int64_t i = 0; i < rows && sl_step_ok(run); i++) {
        size_t slot = (size_t)(i % ROWS_PER_LOAD_BATCH);
        if (!puts[slot])
            puts[slot] = sl_mutation_new_in(run->server->memory, (sl_bytes){0});
        generate_row(run, &made, first + i, puts[slot]);
        if (sl_step_ok(run) && (slot + 1 == ROWS_PER_LOAD_BATCH || i + 1 == rows))
            sl_mutate_batch(run->server, run->table, puts, slot + 1, NULL, &run->error);
    }
    for (size_t i = 0; i < ROWS_PER_LOAD_BATCH; i++)
        sl_mutation_free(puts[i]);
}

const sl_op sl_write_ops[] = {
    {"put", "table " PUT_FIELDS, .run = mutate},
    {"delete", "table " DELETE_FIELDS, .run = mutate},
    {"increment", "table " DELTA_FIELDS, .run = mutate},
    {"append", "table " DELTA_FIELDS, .run = mutate},
    {"batch", "table mutations", .run = batch},
    {"mutate_row", "table row mutations", .run = mutate_row},
    {"check_and_mutate", "table row if mutations", .run = check_and_mutate},
    {"load", "table prefix from rows columns value_bytes ts", .run = load},
    {0},
};
