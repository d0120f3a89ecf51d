#include "src/tools/shrink/grounds.h"

#include <stdlib.h>

#include "src/tools/shrink/difference.h"

#define READING_OPS "get exists " SL_SCANNING_OPS
#define WATCHING_OPS "describe regions describe_regions files locate counters scans admit "
#define WRITING_OPS "put delete increment append batch mutate_row check_and_mutate load "
#define LABELS "at as name about id client "

static bool mentions(const json_t *value, const char *text)
{
    char *whole = value ? json_dumps(value, JSON_ENCODE_ANY) : NULL;
    bool found = whole && strstr(whole, text);
    free(whole);
    return found;
}

/* It errs towards yes. */
static bool is_in_range(const json_t *read, const char *row)
{
    const json_t *rows = sl_field(read, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (sl_compare_escaped(sl_string_of(json_array_get(rows, i)), row) == 0)
            return true;
    if (json_is_array(rows))
        return false;
    bool reversed = sl_flag_of(read, "reversed", false);
    const char *low = sl_string_of(sl_field(read, reversed ? "stop" : "start"));
    const char *high = sl_string_of(sl_field(read, reversed ? "start" : "stop"));
    const char *prefix = sl_string_of(sl_field(read, "prefix"));
    if (!*low && !*high && !strchr(prefix, '\\') && !strchr(row, '\\'))
        return strncmp(row, prefix, strlen(prefix)) == 0;
    return sl_compare_escaped(row, low) >= 0 && (!*high || sl_compare_escaped(row, high) <= 0);
}

/* As answers spell it. */
static const json_t *find_escaped(const json_t *object, const char *key)
{
    sl_buffer bytes = {.memory = &sl_system_allocator}, text = bytes;
    sl_unescape(&bytes, sl_text(key));
    sl_escape(&text, sl_buffer_bytes(&bytes));
    sl_buffer_add_u8(&text, 0);
    const json_t *found = text.failed ? NULL : sl_field(object, (const char *)text.data);
    sl_buffer_free(&bytes);
    sl_buffer_free(&text);
    return found ? found : sl_field(object, key);
}

static void add_whole(json_t *facts, const json_t *step)
{
    json_t *fact = json_deep_copy(step);
    sl_remove_fields(fact, LABELS);
    json_array_append_new(facts, fact);
}

static void add_load(const sl_failure *failure, json_t *facts, const json_t *step)
{
    const char *prefix = sl_string_of(sl_field(step, "prefix")), *row;
    json_int_t from = sl_number_of(step, "from");
    json_t *columns;
    json_object_foreach (failure->disputed, row, columns) {
        if (strncmp(row, prefix, strlen(prefix)) != 0)
            continue;
        json_int_t number = strtoll(row + strlen(prefix), NULL, 10);
        if (number < from || number - from >= sl_number_of(step, "rows"))
            continue;
        bool matters = failure->whole_rows;
        for (size_t i = 0; i < json_array_size(sl_field(step, "columns")); i++)
            matters |=
                find_escaped(columns, sl_string_of(json_array_get(sl_field(step, "columns"), i))) != NULL;
        if (!matters)
            continue;
        json_t *fact = json_deep_copy(step);
        json_object_del(fact, "from");
        json_object_set_new(fact, "rows", json_string(row));
        add_whole(facts, fact);
        json_decref(fact);
    }
}

static void add_write(const sl_failure *failure, const json_t *read, json_t *facts, const json_t *write,
                      const char *row)
{
    row = sl_field(write, "row") ? sl_string_of(sl_field(write, "row")) : row;
    json_t *each;
    size_t i;
    json_array_foreach (sl_field(write, "mutations"), i, each) {
        add_write(failure, read, facts, each, row);
    }
    if (sl_field(write, "mutations")) {
        if (json_array_size(facts) > 0 && sl_field(write, "if"))
            json_array_append_new(facts, json_deep_copy(sl_field(write, "if")));
        return;
    }
    const json_t *columns = find_escaped(failure->disputed, row);
    if (failure->kind != SL_WRONG_ANSWER ? !columns : !is_in_range(read, row))
        return;
    if (!columns || failure->whole_rows || !sl_field(write, "cells")) {
        add_whole(facts, write);
        return;
    }
    json_array_foreach (sl_field(write, "cells"), i, each) {
        const char *column = sl_string_of(json_array_get(each, 0));
        if (!strchr(column, ':') || find_escaped(columns, column))
            json_array_append_new(facts, json_pack("[sOO*]", row, each, sl_field(write, "ttl")));
    }
}

/* The last resort: of all the writes, only one of a missing cell's value. */
static bool writes_a_missing_value(const sl_failure *failure, const json_t *facts)
{
    json_t *missing = sl_disputed_cells(failure->expected, failure->got, true), *place;
    const char *key;
    bool found = false;
    json_object_foreach (missing, key, place) {
        char *value = json_dumps(json_array_get(json_array_get(place, 1), 2), JSON_ENCODE_ANY);
        found |= value && mentions(facts, value);
        free(value);
    }
    json_decref(missing);
    return found;
}

static json_t *facts_of(const sl_failure *failure, const json_t *read, const sl_line *line)
{
    const json_t *step = line->step, *table = sl_field(step, "table"), *wanted = sl_field(read, "table");
    bool by_cells = failure->kind == SL_WRONG_CELLS;
    bool same_table = !wanted || failure->any_table || json_equal(table, wanted);
    json_t *facts = json_array(), *row;
    size_t i;
    if (line->reads) {
        if (!by_cells || failure->by_position || !line->opener)
            json_array_append(facts, json_true());
        json_array_foreach (sl_field(step, "rows"), i, row) {
            if (find_escaped(failure->disputed, sl_string_of(row)))
                json_array_append(facts, row);
        }
    } else if (sl_is_op(step, "load ") && same_table && failure->kind != SL_WRONG_ANSWER) {
        add_load(failure, facts, step);
    } else if (sl_is_op(step, WRITING_OPS) && !sl_is_op(step, "load ")) {
        if (same_table)
            add_write(failure, read, facts, step, "");
    } else if (sl_is_op(step, SL_MAINTAINING_OPS SL_DISTURBING_OPS)) {
        if (same_table && (!by_cells || sl_flag_of(read, "raw", false)))
            add_whole(facts, step);
    } else if (same_table ? !sl_is_op(step, READING_OPS WATCHING_OPS "clock ")
                          : !by_cells && sl_field(step, "config")) {
        add_whole(facts, step);
    }
    if (json_array_size(facts) > 0 &&
        (line->reads || failure->looseness != SL_LOOSEST || writes_a_missing_value(failure, facts)))
        return facts;
    json_decref(facts);
    return NULL;
}

/* Whether the failing step holds all that its read returns, and was expected to. */
static bool is_whole_read(const sl_failure *failure, const sl_scenario *scenario)
{
    size_t steps = 0;
    for (size_t i = 0; i < scenario->lines.count; i++)
        steps += scenario->lines.items[i].reads;
    const json_t *step = scenario->lines.items[scenario->lines.count - 1].step;
    if (sl_is_op(step, "scan_call "))
        return steps == 1 && sl_field(failure->got, "region_ended") &&
               sl_field(failure->expected, "region_ended");
    if (!sl_is_op(step, "next "))
        return true;
    size_t room = sl_field(step, "n") ? (size_t)sl_number_of(step, "n") : SIZE_MAX;
    return steps == 2 && !sl_flag_of(step, "fetch_once", false) &&
           json_array_size(sl_field(failure->got, "results")) < room &&
           json_array_size(sl_field(failure->expected, "results")) < room;
}

static void dispute_cells(sl_failure *failure, const sl_scenario *scenario)
{
    json_decref(failure->disputed);
    failure->disputed = json_object();
    json_t *cells = sl_disputed_cells(failure->expected, failure->got, !failure->by_position), *place;
    json_object_update_new(cells, sl_disputed_cells(failure->got, failure->expected, !failure->by_position));
    for (const sl_line *line = scenario->lines.items; line <= sl_last_line(scenario); line++)
        if (line->reads && (failure->by_position || failure->kind == SL_TOO_COSTLY))
            json_object_update_new(cells, sl_disputed_cells(line->answer, NULL, false));
    const char *key;
    json_object_foreach (cells, key, place) {
        const char *row = sl_string_of(json_array_get(place, 0));
        if (!sl_field(failure->disputed, row))
            json_object_set_new(failure->disputed, row, json_object());
        json_object_set(sl_field(failure->disputed, row),
                        sl_string_of(json_array_get(json_array_get(place, 1), 0)), json_true());
    }
    json_decref(cells);
}

void sl_take_facts(sl_failure *failure, const sl_scenario *scenario)
{
    for (size_t i = 0; i < scenario->lines.count; i++) {
        json_decref(scenario->lines.items[i].facts);
        scenario->lines.items[i].facts = NULL;
    }
    if (!sl_has_grounds(failure))
        return;
    const json_t *read = sl_failing_read(scenario), *filter = sl_field(read, "filter");
    bool limited = sl_number_of(read, "limit") > 0 || mentions(filter, "Page") || mentions(filter, "WHILE");
    failure->by_position = failure->looseness == SL_STRICT && !failure->swapped &&
                           (!is_whole_read(failure, scenario) || sl_number_of(read, "batch") > 0 ||
                            sl_flag_of(read, "allow_partial", false) || (failure->surplus && limited));
    bool limits_families = sl_field(read, "family_limit") && sl_number_of(read, "family_limit") >= 0;
    failure->whole_rows = filter || limits_families || sl_number_of(read, "family_offset") > 0;
    for (size_t i = 0; i < scenario->lines.count; i++)
        failure->any_table |= sl_is_op(scenario->lines.items[i].step, "clone_snapshot restore_snapshot ");
    if (failure->kind != SL_WRONG_ANSWER)
        dispute_cells(failure, scenario);
    for (size_t i = 0; i < scenario->lines.count; i++) {
        sl_line *line = &scenario->lines.items[i];
        line->facts = facts_of(failure, read, line);
        failure->expires |= mentions(line->facts, "\"ttl\"") || mentions(line->facts, "\"TTL\"");
        bool has_timestamps = sl_is_op(line->step, "put ") && !mentions(line->facts, "null");
        bool timed = sl_is_op(line->step, WRITING_OPS) ? failure->expires || !has_timestamps
                                                       : failure->expires && line->reads;
        line->time = timed ? line->now : -1;
    }
}

bool sl_keeps_facts(const sl_failure *failure, const sl_scenario *scenario, const sl_line *line)
{
    if (!sl_has_grounds(failure))
        return true;
    json_t *facts = facts_of(failure, sl_failing_read(scenario), line);
    bool same = facts ? json_equal(facts, line->facts) : !line->facts;
    json_decref(facts);
    return same;
}

bool sl_may_change(const sl_failure *failure, const sl_line *line, const char *field, bool widens)
{
    if (!sl_has_grounds(failure) || !line->reads || sl_is_among(field, LABELS))
        return true;
    if (failure->kind != SL_WRONG_CELLS || failure->looseness == SL_LOOSEST)
        return failure->looseness == SL_LOOSEST;
    if (sl_is_among(field, "caching max_result_size read_type cache_blocks load_on_demand n fetch_once "
                           "max_results call timeout read_point "))
        return !failure->by_position;
    if (sl_is_among(field,
                    "start stop prefix filter columns time_range family_time_ranges limit family_limit "))
        return widens ? !failure->surplus : !failure->missing;
    return strcmp(field, "rows") == 0;
}

bool sl_may_rename(const sl_failure *failure, const sl_scenario *scenario)
{
    for (size_t i = 0; sl_has_grounds(failure) && i < scenario->lines.count; i++) {
        const json_t *step = scenario->lines.items[i].step;
        if (failure->kind != SL_WRONG_CELLS || sl_field(step, "filter") || sl_field(step, "prefix") ||
            sl_field(step, "if") || sl_field(step, "files") || mentions(step, "\"increment\"") ||
            mentions(step, "\"append\""))
            return false;
    }
    return true;
}
