/* The ops that write cells. */
#include <inttypes.h>

#include "src/doors/steps/mutation_fields.h"
#include "src/doors/steps/ops.h"

enum {
    ROWS_PER_LOAD_BATCH = 100,
    LARGEST_LOAD_BATCH = 1024 * 1024 * 1024, /* of values, and again of columns */
    CELL_OVERHEAD = 100, /* about what a cell takes in its mutation and in the memstore, besides its bytes */
};

#define PUT_FIELDS "row cells sent ttl durability"
#define DELETE_FIELDS "row marks sent ts durability"
#define DELTA_FIELDS "row cells sent ttl time_range durability"

static void mutate(sl_step_run *run)
{
    sl_mutation *mutation = sl_read_mutation(run, run->fields, sl_read_mutation_kind(run, run->fields),
                                             sl_required_field(run, run->fields, "row"));
    sl_step_execute(run, &(sl_request){SL_MUTATE_ROW, run->table, .write = {&mutation, .count = 1}});
    sl_mutation_free(mutation);
}

/* A mutation without a row takes the step's. */
static void run_mutations(sl_step_run *run, sl_request_kind how, const sl_condition *condition)
{
    const json_t *written = sl_required_list(run, "mutations");
    sl_mutation **list = sl_step_alloc(run, json_array_size(written) * sizeof(sl_mutation *));
    size_t count = 0;
    while (count < json_array_size(written) && sl_step_ok(run)) {
        const json_t *fields = sl_as_object(run, json_array_get(written, count), "a mutation");
        sl_mutation_kind kind = sl_read_mutation_kind(run, fields);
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
        list[count++] = sl_read_mutation(run, fields, kind, row);
    }
    sl_step_execute(run, &(sl_request){how, run->table, .write = {list, count, .condition = condition}});
    for (size_t i = 0; i < count; i++)
        sl_mutation_free(list[i]);
}

static void batch(sl_step_run *run)
{
    run_mutations(run, SL_BATCH, NULL);
}

static void mutate_row(sl_step_run *run)
{
    run_mutations(run, SL_MUTATE_ROW, NULL);
}

static void check_and_mutate(sl_step_run *run)
{
    sl_condition *condition =
        sl_read_condition(run, sl_as_object(run, sl_required_field(run, run->fields, "if"), "if"));
    if (!condition)
        sl_step_out_of_memory(run);
    run_mutations(run, SL_MUTATE_ROW, condition);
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
    const json_t *columns = sl_required_list(run, "columns");
    generator made = {.prefix = sl_required_text(run, "prefix"),
                      .column_count = json_array_size(columns),
                      .timestamp = sl_long_field(run, "ts", SL_LATEST)};
    int32_t size = sl_as_int(run, sl_required_field(run, run->fields, "value_bytes"), "value_bytes", 0);
    int64_t batch_rows = rows < ROWS_PER_LOAD_BATCH ? rows : ROWS_PER_LOAD_BATCH;
    int64_t cells = batch_rows * (int64_t)made.column_count;
    if (size < 0 || rows < 0 || size > SL_MAX_CELL_SIZE || cells * size > LARGEST_LOAD_BATCH)
        sl_step_refuse(
            run,
            "rows and value_bytes cannot be negative, a value is at most 32 MiB, and 100 rows at most 1 GiB");
    if (!sl_step_ok(run))
        return made;
    made.columns = sl_step_alloc(run, made.column_count * sizeof *made.columns);
    made.value = (sl_bytes){made.value_room = sl_step_alloc(run, (size_t)size), (size_t)size};
    int64_t column_bytes = 0;
    for (size_t i = 0; made.columns && i < made.column_count; i++) {
        column *named = &made.columns[i];
        sl_as_column(run, json_array_get(columns, i), "a column", &named->family, &named->qualifier);
        column_bytes += (int64_t)(named->family.size + named->qualifier.size) + CELL_OVERHEAD;
    }
    if (batch_rows * column_bytes > LARGEST_LOAD_BATCH)
        sl_step_refuse(run, "the columns of 100 rows take at most 1 GiB");
    return made;
}

static bool is_too_large_a_value(sl_step_run *run, size_t size)
{
    sl_view view;
    bool found = sl_view_begin(&view, run->server, run->table, NULL) == SL_OK;
    int64_t limit = found ? view.table->config.max_cell_size : 0;
    sl_view_end(&view, SL_OK);
    return limit > 0 && (int64_t)size >= limit;
}

static void load(sl_step_run *run)
{
    int64_t first = sl_int_field(run, "from", 0);
    int64_t rows = sl_as_int(run, sl_required_field(run, run->fields, "rows"), "rows", 0);
    generator made = read_generator(run, rows);
    if (rows > 1 && sl_step_ok(run) &&
        (strlen(made.prefix) > SL_MAX_ROW_SIZE || is_too_large_a_value(run, made.value.size)))
        rows = 1; /* enough to be refused, without making a gigabyte first */
    sl_mutation *puts[ROWS_PER_LOAD_BATCH] = {0};
    for (int64_t i = 0; i < rows && sl_step_ok(run); i++) {
        size_t slot = (size_t)(i % ROWS_PER_LOAD_BATCH);
        if (!puts[slot])
            puts[slot] = sl_mutation_new_in(run->memory, (sl_bytes){0});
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
