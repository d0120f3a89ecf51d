#include "src/tools/shrink/difference.h"

#include <stdlib.h>

#include "src/doors/steps/fields.h"

static const char *const groups[] = {"metrics", "cache"};

static const char *row_of(const json_t *result)
{
    return sl_string_of(sl_field(result, "row"));
}

static char *cell_key(const json_t *result, const json_t *cell)
{
    json_t *pair = json_pack("[sO]", row_of(result), cell);
    char *key = json_dumps(pair, JSON_COMPACT);
    json_decref(pair);
    return key;
}

static bool holds(const json_t *cells, const json_t *result, const json_t *cell)
{
    char *key = cell_key(result, cell);
    bool found = json_object_get(cells, key);
    free(key);
    return found;
}

json_t *sl_disputed_cells(const json_t *answer, const json_t *other, bool first_row)
{
    json_t *cells = json_object(), *others = other ? sl_disputed_cells(other, NULL, false) : NULL, *result,
           *cell;
    const char *first = NULL;
    size_t i, j;
    json_array_foreach (sl_field(answer, "results"), i, result) {
        if (first_row && first && strcmp(first, row_of(result)) != 0)
            break;
        json_array_foreach (sl_field(result, "cells"), j, cell) {
            char *key = cell_key(result, cell);
            if (!json_object_get(others, key) &&
                json_object_set_new(cells, key, json_pack("[sO]", row_of(result), cell)) == 0)
                first = row_of(result);
            free(key);
        }
    }
    json_decref(others);
    return cells;
}

bool sl_has_more_cells(const json_t *answer, const json_t *other)
{
    json_t *cells = sl_disputed_cells(answer, other, true);
    bool has = json_object_size(cells) > 0;
    json_decref(cells);
    return has;
}

sl_difference sl_main_difference(const json_t *expected, const json_t *answer)
{
    json_t *differences = sl_answer_differences(expected, answer), *each;
    sl_difference found = {0};
    int most = -1;
    size_t i;
    json_array_foreach (differences, i, each) {
        const char *key = sl_string_of(json_array_get(each, 0)), *group = NULL;
        for (size_t g = 0; g < SL_COUNT_OF(groups); g++)
            if (sl_field(sl_field(expected, groups[g]), key) || sl_field(sl_field(answer, groups[g]), key))
                group = groups[g];
        int weight = strcmp(key, "error") == 0 ? 3 : strcmp(key, "results") == 0 ? 2 : !group;
        if (weight > most)
            found = (sl_difference){sl_say("%s", key), group, json_integer_value(json_array_get(each, 1)),
                                    json_integer_value(json_array_get(each, 2))};
        most = weight > most ? weight : most;
    }
    json_decref(differences);
    return found;
}

static bool has_cursor(const json_t *answer)
{
    for (size_t i = 0; i < json_array_size(sl_field(answer, "results")); i++)
        if (sl_field(json_array_get(sl_field(answer, "results"), i), "cursor"))
            return true;
    return false;
}

sl_words sl_manner_of(const json_t *expected, const json_t *answer)
{
    sl_difference difference = sl_main_difference(expected, answer);
    if (!*difference.key.text)
        return difference.key;
    if (strcmp(difference.key.text, "results") != 0)
        return sl_say("%s %d %s/%s", difference.key.text, SL_ORDER(difference.due, difference.got),
                      sl_string_of(sl_field(expected, "error")), sl_string_of(sl_field(answer, "error")));
    bool missing = sl_has_more_cells(expected, answer), surplus = sl_has_more_cells(answer, expected);
    return sl_say("results %d %d %d %d",
                  SL_ORDER(json_array_size(sl_field(expected, "results")),
                           json_array_size(sl_field(answer, "results"))),
                  missing, surplus, !missing && !surplus && has_cursor(answer));
}

static void copy_nulls(json_t *expected, const json_t *model)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)model, key, value) {
        if (json_is_null(value))
            json_object_set(expected, key, value);
        else if (json_is_object(value))
            copy_nulls(sl_field(expected, key), value);
    }
}

json_t *sl_expectation_from(const json_t *answer, const json_t *model, bool counters)
{
    json_t *expected = json_deep_copy(answer);
    json_object_del(expected, "message");
    copy_nulls(expected, model);
    for (size_t i = 0; !counters && i < SL_COUNT_OF(groups); i++)
        if (json_object_get(expected, groups[i]))
            json_object_set_new(expected, groups[i], json_null());
    return expected;
}

/* The count follows the results, and is off by as much as it was. */
static json_t *with_count(json_t *expected, const json_t *model)
{
    json_int_t off = sl_number_of(model, "count") - (json_int_t)json_array_size(sl_field(model, "results"));
    if (!json_is_integer(sl_field(model, "count")))
        off = 0;
    if (sl_field(model, "count"))
        json_object_set_new(expected, "count",
                            json_integer(off + (json_int_t)json_array_size(sl_field(expected, "results"))));
    else if (!json_object_get(model, "count"))
        json_object_del(expected, "count");
    return expected;
}

/* In the place of a surplus cell of its column; or else among its row's cells, or in a result of its own. */
static void put_back(json_t *results, const char *row, json_t *cell, const json_t *surplus, bool reversed)
{
    const char *column = sl_string_of(json_array_get(cell, 0));
    json_t *home = NULL, *result, *other;
    size_t i, j, results_before = 0, cells_before = 0;
    json_array_foreach (results, i, result) {
        int order = sl_compare_escaped(row_of(result), row);
        results_before += reversed ? order > 0 : order < 0;
        json_array_foreach (order == 0 ? sl_field(result, "cells") : NULL, j, other) {
            int by_column = sl_compare_escaped(sl_string_of(json_array_get(other, 0)), column);
            if (by_column == 0 && holds(surplus, result, other)) {
                json_array_set_new(sl_field(result, "cells"), j, json_deep_copy(cell));
                return;
            }
            bool before =
                by_column < 0 || (by_column == 0 && json_integer_value(json_array_get(other, 1)) >=
                                                        json_integer_value(json_array_get(cell, 1)));
            if (before || !home) {
                home = sl_field(result, "cells");
                cells_before = j + before;
            }
        }
    }
    if (home)
        json_array_insert_new(home, cells_before, json_deep_copy(cell));
    else
        json_array_insert_new(results, results_before,
                              json_pack("{sss[o]}", "row", row, "cells", json_deep_copy(cell)));
}

json_t *sl_expect_cells(const json_t *expected, const json_t *got, const json_t *answer, bool first_rows,
                        bool reversed)
{
    json_t *missing = sl_disputed_cells(expected, got, first_rows),
           *surplus = sl_disputed_cells(got, expected, first_rows);
    json_t *present = sl_disputed_cells(answer, NULL, false),
           *patched = sl_expectation_from(answer, expected, false);
    json_t *results = sl_field(patched, "results"), *place;
    const char *key;
    bool alike = results;
    json_object_foreach (surplus, key, place) {
        alike &= json_object_get(present, key) != NULL;
    }
    json_object_foreach (missing, key, place) {
        alike &= !json_object_get(present, key);
        if (alike)
            put_back(results, sl_string_of(json_array_get(place, 0)), json_array_get(place, 1), surplus,
                     reversed);
    }
    for (size_t i = json_array_size(results); alike && i-- > 0;) {
        json_t *result = json_array_get(results, i), *cells = sl_field(result, "cells");
        for (size_t j = json_array_size(cells); j-- > 0;)
            if (holds(surplus, result, json_array_get(cells, j)) && json_array_remove(cells, j) == 0 &&
                json_array_size(cells) == 0) {
                json_array_remove(results, i);
                break;
            }
    }
    json_decref(missing);
    json_decref(surplus);
    json_decref(present);
    if (alike)
        return with_count(patched, expected);
    json_decref(patched);
    return NULL;
}

json_t *sl_expect_counter(const json_t *expected, const json_t *got, const json_t *answer, json_int_t due)
{
    sl_difference was = sl_main_difference(expected, got);
    json_int_t now = sl_number_of(sl_field(answer, was.group), was.key.text);
    if (!sl_field(answer, "error") != !sl_field(got, "error"))
        return NULL;
    if (SL_ORDER(due, now) != SL_ORDER(was.due, was.got) || due < 0 || (now == 0) != (was.got == 0))
        return NULL;
    json_t *patched = sl_expectation_from(answer, expected, false), *counters = json_object(), *value;
    const char *key;
    json_object_foreach (sl_field(answer, was.group), key, value) {
        json_object_set_new(counters, key, json_null());
    }
    json_object_set_new(counters, was.key.text, json_integer(due));
    json_object_set_new(patched, was.group, counters);
    return patched;
}

static json_t *shifted(const json_t *due, const json_t *got, const json_t *now);

/* A null removes the field. False if there is no such value. */
static bool shift_field(json_t *out, const char *key, const json_t *due, const json_t *got, const json_t *now)
{
    json_t *value = shifted(sl_field(due, key), sl_field(got, key), sl_field(now, key));
    if (json_is_null(value))
        json_object_del(out, key);
    else if (value)
        json_object_set_new(out, key, value);
    return value;
}

static json_t *shifted_object(const json_t *due, const json_t *got, const json_t *now)
{
    json_t *out = json_deep_copy(now);
    sl_difference difference = sl_main_difference(due, got);
    copy_nulls(out, due);
    if (shift_field(out, difference.key.text, due, got, now))
        return out;
    json_decref(out);
    return NULL;
}

/* Where the items from `from` on end, or for results those of one row. */
static size_t end_of_row(const json_t *list, size_t from, size_t end)
{
    size_t at = from;
    while (at < end && strcmp(row_of(json_array_get(list, at)), row_of(json_array_get(list, from))) == 0)
        at++;
    return at;
}

static json_t *shifted_list(const json_t *due, const json_t *got, const json_t *now)
{
    size_t from = 0, due_end = json_array_size(due), got_end = json_array_size(got),
           size = json_array_size(now);
    while (from < due_end && json_equal(json_array_get(due, from), json_array_get(got, from)))
        from++;
    for (; from < due_end && from < got_end &&
           json_equal(json_array_get(due, due_end - 1), json_array_get(got, got_end - 1));
         due_end--)
        got_end--;
    due_end = end_of_row(due, from, due_end);
    got_end = end_of_row(got, from, got_end);
    const json_t *one = json_array_get(got, from);
    json_t *out = json_deep_copy(now);
    if (due_end == from + 1 && got_end == from + 1 && size > 0 && json_is_object(one) && !*row_of(one)) {
        size_t at = from < size ? from : size - 1;
        if (json_array_set_new(out, at, shifted(json_array_get(due, from), one, json_array_get(now, at))) ==
            0)
            return out;
        size = 0;
    } else if (got_end == from && from > 0) { /* what is only missing needs a neighbour to stand by */
        from--;
    }
    for (size_t at = 0; at + (got_end - from) <= size; at++) {
        size_t same = 0;
        while (from + same < got_end &&
               json_equal(json_array_get(now, at + same), json_array_get(got, from + same)))
            same++;
        if (from + same < got_end)
            continue;
        while (same-- > 0)
            json_array_remove(out, at);
        for (size_t i = from; i < due_end; i++)
            json_array_insert_new(out, at++, json_deep_copy(json_array_get(due, i)));
        return out;
    }
    json_decref(out);
    return NULL;
}

/* NULL if there is none; null for a value that is to be absent. */
static json_t *shifted(const json_t *due, const json_t *got, const json_t *now)
{
    json_int_t was = json_integer_value(got), is = json_integer_value(now), sum;
    if (json_is_integer(due) && (json_is_integer(got) || !got)) {
        bool fits =
            !__builtin_sub_overflow(json_integer_value(due), was - is, &sum) && (is == 0) == (was == 0);
        return fits && (now || !got) ? json_integer(sum > 0 || json_integer_value(due) < 0 ? sum : 0) : NULL;
    }
    if (json_is_object(due) && json_is_object(got) && json_is_object(now))
        return shifted_object(due, got, now);
    if (json_is_array(due) && json_is_array(got) && json_is_array(now))
        return shifted_list(due, got, now);
    if (!due)
        return now ? json_null() : NULL;
    return (got ? json_equal(now, got) : !now) ? json_deep_copy(due) : NULL;
}

json_t *sl_expect_alike(const json_t *expected, const json_t *got, const json_t *answer)
{
    sl_difference was = sl_main_difference(expected, got);
    const char *key = was.key.text;
    if (strcmp(sl_string_of(sl_field(got, "error")), sl_string_of(sl_field(answer, "error"))) != 0)
        return NULL;
    if (was.group) {
        json_int_t due, now = sl_number_of(sl_field(answer, was.group), key);
        bool fits = !__builtin_sub_overflow(was.due, was.got - now, &due);
        return fits ? sl_expect_counter(expected, got, answer, due > 0 ? due : 0) : NULL;
    }
    json_t *patched = sl_expectation_from(strcmp(key, "error") == 0 ? expected : answer, expected, false);
    if (strcmp(key, "error") == 0 || shift_field(patched, key, expected, got, answer))
        return strcmp(key, "results") == 0 && sl_field(patched, key) ? with_count(patched, expected)
                                                                     : patched;
    json_decref(patched);
    return NULL;
}
