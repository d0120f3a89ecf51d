/* Filters from the wire. recorded.jsonl holds random messages, as Java's client and as others write them,
 * with the trace (tests/engine/filter/trace.h) of what HBase 2.6.4's server builds from each. A trace that
 * ends in ? is where HBase crashed. */
#include <stdio.h>
#include <stdlib.h>

#include "src/doors/rpc/filters/filters.h"
#include "src/doors/rpc/filters/stock.pb-c.h"
#include "src/engine/filter/builder.h"
#include "tests/engine/filter/trace.h"
#include "tests/support/inside.h"

#define BYTES(literal) ((sl_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})
#define STOCK(name) SL_STOCK_PACKAGE name
#define TWO_ROWS "[[`a`,`f`,`q`,1,`x`],[`b`,`f`,`q`,1,`yy`]]"

/* The tree as a recording holds it, or NULL with the failure in b->err. */
static json_t *read_tree(bench *b, const char *name, sl_bytes serialized)
{
    sl_arena arena = {.memory = &b->faulty.env.memory};
    sl_rpc_call call = {.arena = &arena};
    SlPb__Filter filter = SL_PB__FILTER__INIT;
    filter.name = (char *)name;
    filter.serialized = sl_bytes_field(serialized);
    sl_filter_description description;
    sl_status status = sl_rpc_read_filter(&call, &filter, &description);
    json_t *tree = status == SL_OK ? sl_filter_to_tree(&sl_system_allocator, &description) : NULL;
    sl_arena_free(&arena);
    b->err = call.error;
    assert_int_equal(status, call.error.status);
    assert_int_equal(status == SL_OK, tree != NULL);
    char *text = json_dumps(tree, JSON_COMPACT);
    json_decref(tree);
    tree = text ? json_loads(text, 0, NULL) : NULL;
    free(text);
    return tree;
}

static const char *trace_of_wire(bench *b, const char *name, sl_bytes serialized, bool reversed)
{
    json_t *tree = read_tree(b, name, serialized);
    const char *trace = tree ? trace_of_json(b, tree, reversed) : "Exception";
    json_decref(tree);
    if (!strstr(trace, "Exception"))
        return trace;
    assert_string_equal(sl_rpc_exception_class(b->err.status), sl_status_class(SL_DO_NOT_RETRY));
    return "refused";
}

static void assert_refused(bench *b, const char *name, sl_bytes serialized, const char *reason)
{
    assert_string_equal(trace_of_wire(b, name, serialized, false), "refused");
    assert_contains(b->err.message, reason);
}

/* Calls `check` for each message, with its cells loaded. */
static void for_each_recorded(bench *b, void (*check)(bench *, const char *, sl_bytes, const json_t *, int))
{
    FILE *file = fopen(RECORDED, "r");
    assert_non_null(file);
    sl_buffer bytes = {.memory = &sl_system_allocator};
    int number = 0;
    for (json_t *line; (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(line)) {
        number++;
        if (json_object_get(line, "cells")) {
            bench_set_cells(b, json_object_get(line, "cells"));
            for (size_t i = 0; i < b->cell_count; i++)
                b->cells[i].in_byte_buffer = json_is_true(json_object_get(line, "in_byte_buffer"));
            continue;
        }
        char name[128];
        snprintf(name, sizeof name, STOCK("%s"), json_string_value(json_object_get(line, "class")));
        sl_buffer_clear(&bytes);
        sl_unescape(&bytes, sl_text(json_string_value(json_object_get(line, "bytes"))));
        check(b, name, sl_buffer_bytes(&bytes), line, number);
    }
    assert_true(feof(file) && number > 1);
    sl_buffer_free(&bytes);
    fclose(file);
}

static void check_trace(bench *b, const char *name, sl_bytes bytes, const json_t *line, int number)
{
    const char *trace = trace_of_wire(b, name, bytes, json_is_true(json_object_get(line, "reversed")));
    assert_recorded_trace(b, trace, line, number);
}

static void messages_mean_what_they_do_to_hbase(void **state)
{
    for_each_recorded(*state, check_trace);
}

static void check_without_memory(bench *b, const char *name, sl_bytes bytes, const json_t *line, int number)
{
    (void)number;
    if (strcmp(json_string_value(json_object_get(line, "trace")), "refused") == 0)
        return;
    for (long failing = 1;; failing++) {
        faulty_env_arm(&b->faulty, failing, 0);
        json_decref(read_tree(b, name, bytes));
        if (!b->faulty.fired)
            break;
        assert_status(b->err.status, SL_NO_MEMORY);
    }
    faulty_env_arm(&b->faulty, 0, 0);
}

static void running_out_of_memory_fails_cleanly(void **state)
{
    for_each_recorded(*state, check_without_memory);
}

static void malformed_messages_are_refused(void **state)
{
    bench *b = *state;
    assert_refused(b, STOCK("PrefixFilter"),
                   BYTES("\x0A\x05"
                         "ab"),
                   "PrefixFilter");
    assert_refused(b, STOCK("InclusiveStopFilter"), BYTES(""), "InclusiveStopFilter");
    assert_refused(b, STOCK("FilterList"), BYTES("\x08\x03"), "no operator 3");
    assert_refused(b, STOCK("RowFilter"), BYTES("\x0A\x02\x08\x07"), "no comparison 7");
    assert_refused(b, STOCK("RowFilter"), BYTES("\x0A\x02\x08\x02"), "no comparator");
    assert_refused(b, STOCK("FuzzyRowFilter"), BYTES("\x0A\x06\x0A\x01k\x12\x01\x31"), "but holds 49");
}

/* Puts `inner` into a message with its class's name, as field 1 of another. */
static void wrap(sl_buffer *inner, const char *name)
{
    SlPb__Filter member = SL_PB__FILTER__INIT;
    member.name = (char *)name;
    member.has_serialized = true;
    member.serialized = sl_bytes_field(sl_buffer_bytes(inner));
    SlPb__WrappingFilter wrapping = SL_PB__WRAPPING_FILTER__INIT;
    wrapping.member = &member;
    sl_buffer outer = {.memory = inner->memory};
    protobuf_c_message_pack(&wrapping.base,
                            sl_buffer_extend(&outer, protobuf_c_message_get_packed_size(&wrapping.base)));
    sl_buffer_swap(inner, &outer);
    sl_buffer_free(&outer);
}

static void nesting_has_the_limit_of_trees(void **state)
{
    bench *b = *state;
    bench_load(b, TWO_ROWS);
    sl_buffer bytes = {.memory = &sl_system_allocator};
    for (int depth = 0; depth < SL_FILTER_MAX_NESTING; depth++)
        wrap(&bytes, depth == 0 ? STOCK("FirstKeyOnlyFilter") : STOCK("SkipFilter"));
    assert_string_equal(trace_of_wire(b, STOCK("SkipFilter"), sl_buffer_bytes(&bytes), false), "Wfg 0 0");
    wrap(&bytes, STOCK("SkipFilter"));
    assert_refused(b, STOCK("SkipFilter"), sl_buffer_bytes(&bytes), "nested more than 100 deep");
    sl_buffer_free(&bytes);
}

static void size_is_limited_also_over_all_levels(void **state)
{
    bench *b = *state;
    sl_buffer bytes = {.memory = &sl_system_allocator};
    memset(sl_buffer_extend(&bytes, SL_FILTER_MAX_SIZE + 1), 'a', SL_FILTER_MAX_SIZE + 1);
    assert_refused(b, "Big", sl_buffer_bytes(&bytes), "larger than 16 MB");
    bytes.size = SL_FILTER_MAX_SIZE - 4096;
    for (int depth = 0; depth < 17; depth++)
        wrap(&bytes, depth == 0 ? "Big" : STOCK("SkipFilter"));
    assert_refused(b, STOCK("SkipFilter"), sl_buffer_bytes(&bytes), "together are larger than 256 MB");
    sl_buffer_free(&bytes);
}

/* Of a ValueFilter for <= with this comparator. */
static const char *trace_of_comparator(bench *b, const char *name, sl_bytes serialized)
{
    SlPb__Comparator comparator = SL_PB__COMPARATOR__INIT;
    comparator.name = (char *)name;
    comparator.has_serialized = true;
    comparator.serialized = sl_bytes_field(serialized);
    SlPb__Comparing comparing = SL_PB__COMPARING__INIT;
    comparing.op = 1;
    comparing.comparator = &comparator;
    SlPb__ComparingFilter filter = SL_PB__COMPARING_FILTER__INIT;
    filter.comparing = &comparing;
    uint8_t packed[256];
    return trace_of_wire(b, STOCK("ValueFilter"),
                         (sl_bytes){packed, protobuf_c_message_pack(&filter.base, packed)}, false);
}

static void unknown_classes_are_refused_by_name(void **state)
{
    bench *b = *state;
    assert_refused(b, "com.example.Mine", BYTES("x"), "unknown filter class com.example.Mine");
    assert_refused(b, STOCK("FilterAllFilter"), BYTES(""), "unknown filter class " STOCK("FilterAllFilter"));
    assert_refused(b, "PrefixFilter", BYTES("a"), "unknown filter class PrefixFilter");
    assert_refused(b, "RowSetFilter", BYTES("a"), "unknown filter class RowSetFilter");
    assert_string_equal(trace_of_comparator(b, "com.example.Mine", BYTES("")), "refused");
    assert_contains(b->err.message, "unknown comparator class com.example.Mine");
}

static void what_a_comparator_cannot_do_is_refused(void **state)
{
    bench *b = *state;
    const struct {
        const char *name;
        sl_bytes bytes;
        const char *trace, *reason;
    } cases[] = {
        {"a:b", BYTES(""), "refused", "cannot name a class"},
        {STOCK("BinaryComparator"), BYTES(""), "refused", "BinaryComparator"},
        {STOCK("BitComparator"), BYTES("\x0A\x00"), "refused", "no bitwise operator"},
        {STOCK("LongComparator"), BYTES("\x0A\x03\x0A\x01x"), "refused", "needs 8 bytes"},
        {STOCK("BigDecimalComparator"), BYTES("\x0A\x03\x0A\x01x"), "refused", "at least 5 bytes"},
        {STOCK("BigDecimalComparator"), BYTES("\x0A\x07\x0A\x05xxxxx"), "fg !",
         "5 bytes, but found 1 in row a"},
        {STOCK("RegexStringComparator"), BYTES("\x0A\x01x\x10\x00\x1A\x03XYZ"), "refused", "charset 'XYZ'"},
        {STOCK("RegexStringComparator"), BYTES("\x0A\x01x\x10\x00\x1A\x06UTF8:x"), "refused",
         "charset 'UTF8:x'"},
        {STOCK("RegexStringComparator"), BYTES("\x0A\x01x\x10\x80\x01\x1A\x00"), "refused", "CANON_EQ"},
        {STOCK("RegexStringComparator"), BYTES("\x0A\x01x\x10\x00\x1A\x00\x22\x04JONI"), "fg !", "JONI"},
    };
    bench_load(b, TWO_ROWS);
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        assert_string_equal(trace_of_comparator(b, cases[i].name, cases[i].bytes), cases[i].trace);
        assert_contains(b->err.message, cases[i].reason);
    }
}

static void *keep_argument(sl_filter_call *call, const sl_bytes *arguments, size_t count)
{
    assert_int_equal(count, 1);
    snprintf(call->context, sizeof(sl_shown), "%s", sl_show(arguments[0]).text);
    return NULL;
}

static void a_c_filter_stands_in_for_the_class_of_its_name(void **state)
{
    bench *b = *state;
    sl_shown seen;
    sl_error err;
    sl_custom_filter callbacks = {.size = sizeof callbacks, .parse = keep_argument};
    assert_ok(sl_filter_registry_add(b->registry, "com.example.Outer$Mine", &callbacks, seen.text, &err));
    bench_load(b, TWO_ROWS);
    assert_string_equal(trace_of_wire(b, "com.example.Outer$Mine", BYTES("\0\\x41\xFF"), false), "fg 0 0");
    assert_string_equal(seen.text, "\\x00\\x5Cx41\\xFF");
}

/* A loader whose every comparator stands for the size of what was serialized, and whose every filter fails.
 */
typedef struct size_comparator {
    sl_loaded_comparator base;
    size_t size;
} size_comparator;

static sl_status compare_sizes(sl_loaded_comparator *self, sl_bytes bytes, bool in_byte_buffer, int *order,
                               sl_error *err)
{
    (void)in_byte_buffer;
    *order = (int)((size_comparator *)self)->size - (int)bytes.size;
    return *order < -1 ? sl_fail(err, SL_DO_NOT_RETRY, "far too long") : SL_OK;
}

static sl_status value_of_size(sl_loaded_comparator *self, sl_arena *arena, sl_bytes *out, sl_error *err)
{
    *out = (sl_bytes){(const uint8_t *)"value", ((size_comparator *)self)->size};
    return sl_arena_keep(arena, out) ? SL_OK : sl_out_of_memory(err);
}

static sl_status load_size_comparator(sl_class_loader *loader, sl_bytes name, sl_bytes serialized,
                                      sl_loaded_comparator **out, sl_error *err)
{
    (void)loader;
    (void)err;
    assert_bytes(name, "Size");
    size_comparator *self = malloc(sizeof *self);
    assert_non_null(self);
    *self =
        (size_comparator){{.compare = compare_sizes, .value = value_of_size, .free = free}, serialized.size};
    *out = &self->base;
    return SL_OK;
}

static sl_status show_arguments(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    (void)builder;
    return sl_fail(err, SL_DO_NOT_RETRY, "%s of %s", sl_show(node->description->name).text,
                   sl_show(node->description->at[0].bytes).text);
}

static sl_class_loader size_loader(void)
{
    static const sl_filter_kind kind = {
        .name = "loaded", .signature = "s", .size = sizeof(sl_filter_node), .build = show_arguments};
    return (sl_class_loader){.filter_kind = &kind, .load_comparator = load_size_comparator};
}

static void other_classes_go_to_the_loader(void **state)
{
    bench *b = *state;
    sl_class_loader loader = size_loader();
    b->registry->loader = &loader;
    bench_load(b, TWO_ROWS);
    assert_refused(b, "caf\xC3\xA9", BYTES("a:\0"), "loaded: caf\\xC3\\xA9 of a:\\x00");
    assert_string_equal(trace_of_comparator(b, "Size", BYTES(":")), "fg 0 3");
    assert_string_equal(trace_of_comparator(b, "Size", BYTES("")), "fg 3 !");
    assert_string_equal(b->err.message, "far too long");
}

static sl_shown condition_value(sl_server *server, const char *name, sl_bytes serialized)
{
    sl_arena arena = {.memory = &sl_system_allocator};
    sl_rpc_call call = {.endpoint = &(sl_endpoint){.server = server}, .arena = &arena};
    SlPb__Comparator comparator = SL_PB__COMPARATOR__INIT;
    comparator.name = (char *)name;
    comparator.serialized = sl_bytes_field(serialized);
    sl_bytes value;
    sl_status status = sl_rpc_read_comparator_value(&call, &comparator, &value);
    sl_shown shown = sl_show(status == SL_OK ? value : sl_text(call.error.message));
    sl_arena_free(&arena);
    return shown;
}

static void a_condition_takes_only_its_comparators_value(void **state)
{
    (void)state;
    sl_server *server;
    sl_error err;
    assert_ok(sl_server_open(NULL, &server, &err));
    assert_string_equal(condition_value(server, STOCK("BinaryComparator"), BYTES("\x0A\x03\x0A\x01x")).text,
                        "x");
    assert_string_equal(condition_value(server, STOCK("BinaryComparator"), BYTES("\x0A\x00")).text, "");
    assert_string_equal(condition_value(server, STOCK("NullComparator"), BYTES("")).text, "");
    assert_string_equal(
        condition_value(server, STOCK("LongComparator"), BYTES("\x0A\x0B\x0A\x09stuvwxyz!")).text,
        "stuvwxyz");
    assert_string_equal(
        condition_value(server, STOCK("RegexStringComparator"), BYTES("\x0A\x02x*\x10\x00\x1A\x00")).text,
        "x*");
    assert_contains(condition_value(server, "Size", BYTES("...")).text, "unknown comparator class Size");
    sl_class_loader loader = size_loader();
    server->filters->loader = &loader;
    assert_string_equal(condition_value(server, "Size", BYTES("...")).text, "val");
    sl_server_close(server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        bench_test(messages_mean_what_they_do_to_hbase),
        bench_test(running_out_of_memory_fails_cleanly),
        bench_test(malformed_messages_are_refused),
        bench_test(nesting_has_the_limit_of_trees),
        bench_test(size_is_limited_also_over_all_levels),
        bench_test(unknown_classes_are_refused_by_name),
        bench_test(what_a_comparator_cannot_do_is_refused),
        bench_test(a_c_filter_stands_in_for_the_class_of_its_name),
        bench_test(other_classes_go_to_the_loader),
        cmocka_unit_test(a_condition_takes_only_its_comparators_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
