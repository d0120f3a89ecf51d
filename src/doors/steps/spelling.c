/* A step may write 5 as "5", true as "TRUE" and "5" as 5. A tool that looks into steps wants one spelling. */
#include "src/doors/steps/fields.h"
#include "src/doors/steps/step.h"
#include "src/engine/filter/java_text.h"

typedef enum meaning {
    OTHER,
    NUMBER,
    FLAG,
    TEXT,
} meaning;

/* The fields of each meaning, or of a list of such values. */
static const char numbers[] =
    "advance at batch caching call count created family_limit family_offset from limit max_file_size "
    "max_result_size max_results max_rows ms_per_cell n read_point reads retries scan scanner_id "
    "seed server set threshold time_range timeout ts ttl value_bytes versions writes";
static const char flags[] =
    "admitted allow_partial always atomic bypass cache_blocks close crash direct dry_run explain "
    "fetch_once keep_regions keep_splits large later list load_on_demand match_all need_cursor offload "
    "on quiet raw renew replace reset reversed run_janitor running skip_flush stale_region "
    "start_inclusive stop_inclusive take takes_heartbeats takes_partials test_failed then_compact "
    "traces waits";
static const char texts[] =
    "about as client column columns delete_families id name namespace owner prefix row rows scanner "
    "snapshot split_row splits start stop table user value";

static meaning meaning_of(const json_t *fields, const char *key)
{
    if (sl_is_op(fields, "load") && strcmp(key, "rows") == 0)
        return NUMBER;
    if (sl_is_op(fields, "record shake") && sl_name_is_listed(key, "start stop", false))
        return FLAG;
    if (sl_name_is_listed(key, texts, false))
        return TEXT;
    if (sl_name_is_listed(key, numbers, false))
        return NUMBER;
    return sl_name_is_listed(key, flags, false) ? FLAG : OTHER;
}

/* A new reference, or NULL when memory has run out. What makes no sense stays, for its op to refuse. */
static json_t *plain_scalar(json_t *value, meaning meant)
{
    int64_t number;
    if (meant == NUMBER && !json_is_integer(value) && sl_is_whole(value, &number))
        return json_integer(number);
    if (meant == FLAG && json_is_string(value)) {
        sl_bytes text = {(const uint8_t *)json_string_value(value), json_string_length(value)};
        int flag = sl_names_find(&sl_boolean_names, text);
        return flag >= 0 ? json_boolean(flag) : json_incref(value);
    }
    if (meant == TEXT && json_is_integer(value))
        return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (meant == TEXT && json_is_boolean(value))
        return json_string(json_is_true(value) ? "true" : "false");
    return json_incref(value);
}

static bool respell_item(json_t *list, size_t at, meaning meant)
{
    json_t *item = json_array_get(list, at);
    return !item || json_array_set_new(list, at, plain_scalar(item, meant)) == 0;
}

static bool respell_field(json_t *object, void *field, meaning meant)
{
    json_t *value = json_object_iter_value(field);
    bool had_memory = json_object_iter_set_new(object, field, plain_scalar(value, meant)) == 0;
    value = json_object_iter_value(field);
    for (size_t i = 0; i < json_array_size(value); i++)
        had_memory &= respell_item(value, i, meant);
    return had_memory;
}

static bool respell_numbers(json_t *object)
{
    bool had_memory = true;
    for (void *field = json_object_iter(object); field; field = json_object_iter_next(object, field))
        had_memory &= respell_field(object, field, NUMBER);
    return had_memory;
}

/* A column, then a timestamp, an amount or an appended value, and then text. */
static bool respell_cells(json_t *cells, meaning second)
{
    bool had_memory = true;
    for (size_t i = 0; i < json_array_size(cells); i++)
        for (size_t at = 0; at < 3; at++)
            had_memory &= respell_item(json_array_get(cells, i), at, at == 1 ? second : TEXT);
    return had_memory;
}

/* Only its numbers may be spelled otherwise than in an answer. */
static bool respell_expect(json_t *expect)
{
    void *count = json_object_iter_at(expect, "count");
    bool had_memory = (!count || respell_field(expect, count, NUMBER)) &&
                      respell_numbers(sl_field(expect, "metrics")) &&
                      respell_numbers(sl_field(expect, "cache"));
    const json_t *results = sl_field(expect, "results");
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *cells = sl_field(json_array_get(results, i), "cells");
        for (size_t j = 0; j < json_array_size(cells); j++)
            had_memory &= respell_item(json_array_get(cells, j), 1, NUMBER);
    }
    return had_memory;
}

/* Of a step, or of a mutation, a condition or a disturbance in it. */
static bool respell_fields(json_t *fields)
{
    bool had_memory = respell_numbers(sl_field(fields, "family_time_ranges")) &&
                      respell_cells(sl_field(fields, "cells"), sl_is_op(fields, "append") ? TEXT : NUMBER) &&
                      respell_cells(sl_field(fields, "marks"), NUMBER) &&
                      respell_cells(sl_field(fields, "sent"), NUMBER);
    for (void *field = json_object_iter(fields); field; field = json_object_iter_next(fields, field))
        had_memory &= respell_field(fields, field, meaning_of(fields, json_object_iter_key(field)));
    return had_memory;
}

static bool respell_each(const json_t *list)
{
    bool had_memory = true;
    for (size_t i = 0; i < json_array_size(list); i++)
        had_memory &= respell_fields(json_array_get(list, i));
    return had_memory;
}

sl_status sl_spell_plainly(json_t *step, sl_error *err)
{
    bool had_memory = respell_fields(step) && respell_fields(sl_field(step, "if")) &&
                      respell_each(sl_field(step, "mutations")) && respell_each(sl_field(step, "only")) &&
                      respell_expect(sl_field(step, "expect"));
    return had_memory ? SL_OK : sl_out_of_memory(err);
}
