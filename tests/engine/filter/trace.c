#include "tests/engine/filter/trace.h"

#include <inttypes.h>
#include <stdlib.h>

int bench_open(void **state)
{
    bench *b = *state = calloc(1, sizeof *b);
    assert_non_null(b);
    faulty_env_init(&b->faulty);
    const sl_allocator *memory = &b->faulty.env.memory;
    b->registry = sl_filter_registry_new(memory);
    sl_filter_registry_seed(b->registry, 42);
    b->context = (sl_filter_context){.memory = memory, .scratch = {.memory = memory}};
    b->cell_bytes.memory = b->trace.memory = &sl_system_allocator;
    return 0;
}

int bench_close(void **state)
{
    bench *b = *state;
    sl_filter_registry_free(b->registry);
    sl_arena_free(&b->context.scratch);
    sl_arena_free(&b->cell_bytes);
    sl_buffer_free(&b->trace);
    long leaked = b->faulty.live_allocations;
    free(b);
    assert_int_equal(leaked, 0);
    return 0;
}

json_t *loose_json(const char *text)
{
    char *strict = strdup(text);
    assert_non_null(strict);
    for (char *at = strict; (at = strchr(at, '`'));)
        *at = '"';
    json_t *json = json_loads(strict, JSON_DECODE_ANY, NULL);
    free(strict);
    assert_non_null(json);
    return json;
}

static sl_bytes field(bench *b, const json_t *cell, size_t index)
{
    sl_buffer_clear(&b->trace);
    sl_unescape(&b->trace, sl_text(json_string_value(json_array_get(cell, index))));
    sl_bytes bytes = sl_buffer_bytes(&b->trace);
    assert_true(sl_arena_keep(&b->cell_bytes, &bytes));
    return bytes;
}

void bench_set_cells(bench *b, const json_t *cells)
{
    b->cell_count = json_array_size(cells);
    assert_in_range(b->cell_count, 1, SL_COUNT_OF(b->cells));
    for (size_t i = 0; i < b->cell_count; i++) {
        const json_t *given = json_array_get(cells, i);
        sl_bytes value = field(b, given, 4);
        sl_cell *cell = &b->cells[i];
        *cell = sl_first_on_column(field(b, given, 0), field(b, given, 1), field(b, given, 2));
        cell->timestamp = json_integer_value(json_array_get(given, 3));
        cell->type = SL_PUT;
        cell->value = value.data;
        cell->value_size = (uint32_t)value.size;
    }
}

void bench_load(bench *b, const char *loose_cells)
{
    json_t *cells = loose_json(loose_cells);
    bench_set_cells(b, cells);
    json_decref(cells);
}

static bool has_failed(const bench *b)
{
    return b->context.failure.status != SL_OK;
}

/* Nothing that a filter says after a failure counts. */
#define note(b, ...) (has_failed(b) ? (void)0 : sl_buffer_printf(&(b)->trace, __VA_ARGS__))

static void note_hint(bench *b, const sl_cell *hint)
{
    if (!hint) {
        note(b, "()");
        return;
    }
    note(b, "(%s", sl_show(sl_cell_row(hint)).text);
    if (hint->family_size > 0)
        note(b, "/%s:%s", sl_show(sl_cell_family(hint)).text, sl_show(sl_cell_qualifier(hint)).text);
    if (hint->timestamp != SL_LATEST)
        note(b, "/%" PRId64, hint->timestamp);
    note(b, ")");
}

static void trace_cells(bench *b, sl_filter *filter, const sl_cell *cells, size_t count)
{
    sl_cell kept[SL_COUNT_OF(b->cells)];
    size_t kept_count = 0;
    for (size_t i = 0; i < count && !has_failed(b) && !sl_filter_is_done(filter); i++) {
        sl_filter_code code = sl_filter_judge(filter, &cells[i]);
        note(b, "%d", code);
        if (code == SL_FILTER_SEEK_NEXT_USING_HINT)
            note_hint(b, sl_filter_hint(filter, &cells[i]));
        if (code >= SL_FILTER_SKIP)
            continue;
        sl_cell *cell = &kept[kept_count++];
        *cell = cells[i];
        sl_filter_transform(filter, cell);
        if (!sl_bytes_equal(sl_cell_value(cell), sl_cell_value(&cells[i])))
            note(b, "<%s>", sl_show(sl_cell_value(cell)).text);
    }
    size_t unedited = kept_count;
    if (filter->needs_whole_rows)
        sl_filter_rewrite_row(filter, &(sl_cell *){kept}, &kept_count);
    if (kept_count < unedited)
        note(b, "-%zu", unedited - kept_count);
    if (kept_count > 0 && sl_filter_drops_row(filter))
        note(b, "D");
}

static void trace_rows(bench *b, sl_filter *filter, bool reversed)
{
    for (size_t passed = 0, size; passed < b->cell_count && !sl_filter_is_done(filter); passed += size) {
        const sl_cell *edge = &b->cells[reversed ? b->cell_count - 1 - passed : passed];
        for (size = 1;
             passed + size < b->cell_count && sl_same_row(edge, reversed ? edge - size : edge + size);)
            size++;
        const sl_cell *first = reversed ? edge + 1 - size : edge;
        note(b, " ");
        if (sl_filter_skips_row(filter, first))
            note(b, "S");
        else
            trace_cells(b, filter, first, size);
        if (has_failed(b))
            return;
        sl_filter_reset(filter);
    }
    if (sl_filter_is_done(filter))
        note(b, ".");
}

const char *trace_of_plan(bench *b, const sl_filter_plan *plan, bool reversed)
{
    sl_filter *filter = NULL;
    b->context.reversed = reversed;
    b->context.failure.status = b->err.status = SL_OK;
    sl_status status = sl_filter_start(plan, &b->context, &filter, &b->err);
    if (status != SL_OK)
        return sl_status_name(status);
    assert_int_equal(filter->needs_whole_rows, sl_filter_plan_needs_whole_rows(plan));
    sl_buffer_clear(&b->trace);
    note(b, "%s%s%s", filter->needs_whole_rows ? "W" : "",
         sl_filter_needs_family(filter, sl_text("f")) ? "f" : "",
         sl_filter_needs_family(filter, sl_text("g")) ? "g" : "");
    trace_rows(b, filter, reversed);
    sl_buffer_printf(&b->trace, "%s", sl_filter_status(filter, &b->err) == SL_OK ? "" : "!");
    sl_filter_free(filter);
    sl_arena_free(&b->context.scratch);
    return (const char *)b->trace.data;
}

sl_status plan_of_json(bench *b, const json_t *filter, sl_filter_plan **out, sl_error *err)
{
    sl_arena arena = {.memory = &b->faulty.env.memory};
    sl_filter_description description;
    sl_status status = sl_filter_from_tree(&arena, filter, &description, err);
    if (status == SL_OK)
        status = sl_filter_plan_new(b->registry, &description, out, err);
    sl_arena_free(&arena);
    return status;
}

sl_status plan_of_text(bench *b, sl_bytes text, sl_filter_plan **out, sl_error *err)
{
    return sl_filter_plan_new(b->registry, &(sl_filter_description){.form = SL_FILTER_LANGUAGE, .name = text},
                              out, err);
}

const char *trace_of_json(bench *b, const json_t *filter, bool reversed)
{
    sl_filter_plan *plan = NULL;
    sl_status status = plan_of_json(b, filter, &plan, &b->err);
    if (status != SL_OK) {
        assert_null(plan);
        assert_int_equal(b->err.status, status);
        return sl_status_name(status);
    }
    const char *trace = trace_of_plan(b, plan, reversed);
    sl_filter_plan_release(plan);
    return trace;
}

static const char *trace_of_text(bench *b, const char *filter, bool reversed)
{
    json_t *json = filter[0] == '[' ? loose_json(filter) : json_string(filter);
    const char *trace = trace_of_json(b, json, reversed);
    json_decref(json);
    return trace;
}

const char *trace_of(bench *b, const char *filter)
{
    return trace_of_text(b, filter, false);
}

const char *reversed_trace_of(bench *b, const char *filter)
{
    return trace_of_text(b, filter, true);
}

void assert_recorded_trace(const bench *b, const char *trace, const json_t *line, int number)
{
    const char *expected = json_string_value(json_object_get(line, "trace"));
    size_t size = strlen(expected);
    if (strncmp(trace, expected, expected[size - 1] == '?' ? size - 1 : size + 1) != 0)
        fail_msg("line %d:\nHBase   %s\nscanlab %s\n%s", number, expected, trace, b->err.message);
}
