#include "src/doors/steps/mutation_fields.h"

#include "src/doors/steps/filter_tree.h"
#include "src/doors/steps/scan_fields.h"

static const char *const kind_names[] = {[SL_MUTATION_PUT] = "put",
                                         [SL_MUTATION_DELETE] = "delete",
                                         [SL_MUTATION_INCREMENT] = "increment",
                                         [SL_MUTATION_APPEND] = "append"};

static const char *const comparisons[] = {"<", "<=", "=", "!=", ">=", ">"};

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

static const char *const marker_names[] = {[SL_DELETE] = "Delete",
                                           [SL_DELETE_FAMILY_VERSION] = "DeleteFamilyVersion",
                                           [SL_DELETE_COLUMN] = "DeleteColumn",
                                           [SL_DELETE_FAMILY] = "DeleteFamily"};

static void read_mark(sl_step_run *run, sl_mutation *mutation, const json_t *written)
{
    const json_t *mark =
        sl_as_tuple(run, written, "a mark is [\"family:qualifier\", timestamp or null, type]", 3, 3);
    sl_bytes family, qualifier;
    sl_as_column(run, json_array_get(mark, 0), "a column", &family, &qualifier);
    int64_t timestamp = sl_as_long(run, json_array_get(mark, 1), "a timestamp", SL_LATEST);
    int type = sl_as_name(run, json_array_get(mark, 2), "a mark's type",
                          &(sl_names){marker_names, SL_COUNT_OF(marker_names)}, SL_DELETE);
    sl_mutation_add(mutation, SL_MUTATION_DELETE, (sl_cell_type)type, family, qualifier, timestamp,
                    (sl_bytes){0});
}

static void read_sent_cell(sl_step_run *run, sl_mutation *mutation, sl_mutation_kind kind,
                           const json_t *written)
{
    const json_t *cell = sl_as_tuple(
        run, written, "a sent cell is [\"family:qualifier\", timestamp or null, value], and a marker's type",
        3, 4);
    sl_bytes family, qualifier, value = sl_as_bytes(run, json_array_get(cell, 2), "a value");
    sl_as_column(run, json_array_get(cell, 0), "a column", &family, &qualifier);
    int64_t timestamp = sl_as_long(run, json_array_get(cell, 1), "a timestamp", SL_LATEST);
    int type = sl_as_name(run, json_array_get(cell, 3), "a marker's type",
                          &(sl_names){marker_names, SL_COUNT_OF(marker_names)}, SL_PUT);
    bool covers_family = type == SL_DELETE_FAMILY || type == SL_DELETE_FAMILY_VERSION;
    if ((covers_family && qualifier.size > 0) || (kind >= SL_MUTATION_INCREMENT && type != SL_PUT) ||
        (kind == SL_MUTATION_INCREMENT && value.size != sizeof(int64_t)))
        sl_step_refuse(run, "no client could send that cell");
    /* Added as a put, so that a family's marker does not replace the cells before it. */
    sl_mutation_add(mutation, kind, SL_PUT, family, qualifier, timestamp, value);
    if (sl_builder_is_sound(mutation))
        mutation->cells.items[mutation->cells.count - 1].type = (uint8_t)type;
}

sl_mutation *sl_read_mutation(sl_step_run *run, const json_t *fields, sl_mutation_kind kind,
                              const json_t *row)
{
    sl_mutation *mutation = sl_mutation_new_in(run->memory, sl_as_bytes(run, row, "row"));
    size_t i;
    const json_t *value;
    if (kind == SL_MUTATION_DELETE)
        sl_mutation_delete_row(mutation, sl_as_long(run, sl_field(fields, "ts"), "ts", SL_LATEST));
    json_array_foreach (sl_as_list(run, sl_field(fields, "marks"), "marks"), i, value) {
        read_mark(run, mutation, value);
    }
    const json_t *sent = sl_as_list(run, sl_field(fields, "sent"), "sent");
    if (sent && (sl_field(fields, "cells") || sl_field(fields, "marks")))
        sl_step_refuse(run, "sent stands in place of cells and marks");
    if (sent && mutation) {
        mutation->as_sent = true;
        mutation->kind = kind;
    }
    json_array_foreach (sent, i, value) {
        read_sent_cell(run, mutation, kind, value);
    }
    const json_t *cells = kind == SL_MUTATION_DELETE || sent ? NULL : sl_required_field(run, fields, "cells");
    json_array_foreach (sl_as_list(run, cells, "cells"), i, value) {
        if (sl_step_ok(run))
            read_cell(run, mutation, kind, value);
    }
    sl_mutation_set_ttl(mutation, sl_as_long(run, sl_field(fields, "ttl"), "ttl", SL_LATEST));
    if (mutation)
        mutation->durability = (sl_durability)sl_as_name(run, sl_field(fields, "durability"), "durability",
                                                         &sl_durability_names, SL_USE_DEFAULT);
    sl_time_range range;
    if (sl_as_time_range(run, sl_field(fields, "time_range"), "time_range", &range))
        sl_mutation_set_time_range(mutation, range.min, range.max);
    return mutation;
}

sl_mutation_kind sl_read_mutation_kind(sl_step_run *run, const json_t *fields)
{
    const json_t *op = sl_required_field(run, fields, "op");
    return (sl_mutation_kind)sl_as_name(run, op, "op", &(sl_names){kind_names, SL_COUNT_OF(kind_names)},
                                        SL_MUTATION_PUT);
}

sl_condition *sl_read_condition(sl_step_run *run, const json_t *fields)
{
    const json_t *filter = sl_field(fields, "filter");
    sl_step_allow_fields(run, fields, filter ? "filter time_range" : "column compare value time_range", "");
    sl_condition *condition;
    if (filter) {
        condition = sl_condition_on_filter((sl_bytes){0});
        sl_scan_set_filter_json(condition ? condition->probe : NULL, filter);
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

static json_t *cell_json(sl_step_run *run, sl_mutation_kind kind, const sl_cell *cell)
{
    json_t *parts = json_array();
    sl_bytes qualifier = sl_cell_qualifier(cell);
    sl_answer_append(run, parts, sl_column_json(run, sl_cell_family(cell), &qualifier));
    if (kind == SL_MUTATION_PUT || kind == SL_MUTATION_DELETE)
        sl_answer_append(run, parts,
                         cell->timestamp == SL_LATEST ? json_null() : json_integer(cell->timestamp));
    sl_answer_append(run, parts,
                     kind == SL_MUTATION_DELETE      ? json_string(sl_cell_type_name(cell->type))
                     : kind == SL_MUTATION_INCREMENT ? json_integer((int64_t)sl_load_u64(cell->value))
                                                     : sl_bytes_json(run, sl_cell_value(cell)));
    return parts;
}

static json_t *sent_cell_json(sl_step_run *run, const sl_cell *cell)
{
    json_t *parts = cell_json(run, SL_MUTATION_PUT, cell);
    if (cell->type != SL_PUT)
        sl_answer_append(run, parts, json_string(sl_cell_type_name(cell->type)));
    return parts;
}

/* Whether the usual fields, which go through the client's builders and checks, would give just these cells.
 */
static bool is_ordinary(const sl_mutation *mutation, int64_t largest)
{
    bool deletes = mutation->kind == SL_MUTATION_DELETE;
    for (size_t i = 0; i < mutation->cells.count; i++) {
        const sl_cell *cell = &mutation->cells.items[i];
        if ((cell->type != SL_PUT) != deletes || (deletes && cell->value_size > 0) ||
            (cell->type == SL_DELETE_FAMILY && i > 0) ||
            (largest > 0 && (int64_t)sl_cell_size(cell) > largest) ||
            (sl_mutation_is_delta(mutation) && cell->timestamp != SL_LATEST))
            return false;
    }
    return deletes || mutation->cells.count > 0;
}

void sl_write_mutation(sl_step_run *run, json_t *step, const sl_mutation *mutation, int64_t max_cell_size)
{
    sl_mutation_kind kind = mutation->kind == SL_MUTATION_EMPTY ? SL_MUTATION_PUT : mutation->kind;
    sl_answer_set(run, step, "op", json_string(kind_names[kind]));
    sl_answer_set(run, step, "row", sl_bytes_json(run, mutation->row));
    bool as_sent = mutation->as_sent && !is_ordinary(mutation, max_cell_size);
    json_t *cells = sl_set_list(run, step, as_sent ? "sent" : kind == SL_MUTATION_DELETE ? "marks" : "cells");
    for (size_t i = 0; i < mutation->cells.count; i++) {
        const sl_cell *cell = &mutation->cells.items[i];
        sl_answer_append(run, cells, as_sent ? sent_cell_json(run, cell) : cell_json(run, kind, cell));
    }
    if (kind == SL_MUTATION_DELETE)
        sl_set_long(run, step, "ts", mutation->row_timestamp, SL_LATEST);
    else
        sl_set_long(run, step, "ttl", mutation->ttl, SL_LATEST);
    if (mutation->durability != SL_USE_DEFAULT)
        sl_answer_set(run, step, "durability", json_string(sl_durability_names.names[mutation->durability]));
    if (sl_mutation_is_delta(mutation))
        sl_set_time_range(run, step, "time_range", mutation->time_range);
}

json_t *sl_condition_json(sl_step_run *run, const sl_condition *condition)
{
    json_t *fields = json_object();
    if (condition->on_filter) {
        sl_write_get_fields(run, fields, condition->probe);
        return fields;
    }
    const sl_scan_family *family = condition->probe->families.items;
    sl_answer_set(run, fields, "column", sl_column_json(run, family->name, family->qualifiers.items));
    sl_answer_set(run, fields, "compare", json_string(comparisons[condition->comparison]));
    sl_answer_set(run, fields, "value", sl_bytes_json(run, condition->value));
    sl_set_time_range(run, fields, "time_range", condition->probe->time_range);
    return fields;
}
