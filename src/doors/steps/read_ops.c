/* The ops that read cells. */
#include "src/doors/steps/ops.h"
#include "src/doors/steps/scan_fields.h"
#include "src/engine/client/scanner.h"
#include "src/observe/describe.h"

static json_t *cell_json(sl_step_run *run, const sl_cell *cell)
{
    sl_bytes qualifier = sl_cell_qualifier(cell);
    return json_pack("[o I o s*]", sl_column_json(run, sl_cell_family(cell), &qualifier),
                     (json_int_t)cell->timestamp, sl_bytes_json(run, sl_cell_value(cell)),
                     cell->type == SL_PUT ? NULL : sl_cell_type_name(cell->type));
}

static json_t *result_json(sl_step_run *run, const sl_result *result)
{
    json_t *object = json_object();
    sl_answer_set(run, object, "row", sl_bytes_json(run, sl_result_row(result)));
    json_t *cells = sl_set_list(run, object, "cells");
    for (size_t i = 0; i < sl_result_count(result); i++)
        sl_answer_append(run, cells, cell_json(run, sl_result_cell(result, i)));
    sl_set_bool(run, object, "more", sl_result_is_partial(result), false);
    sl_set_bool(run, object, "cursor", sl_result_is_cursor(result), false);
    return object;
}

void sl_answer_add_result(sl_step_run *run, const sl_result *result)
{
    if (!json_object_get(run->answer, "count")) {
        sl_answer_set(run, run->answer, "count", json_integer(0));
        if (!sl_bool_field(run, "quiet", false))
            sl_answer_set(run, run->answer, "results", json_array());
    }
    if (!result || sl_result_row(result).size == 0)
        return;
    json_t *count = json_object_get(run->answer, "count"), *results = json_object_get(run->answer, "results");
    json_integer_set(count, json_integer_value(count) + 1);
    if (results)
        sl_answer_append(run, results, result_json(run, result));
}

static sl_scanner *open_scanner(sl_step_run *run)
{
    sl_scan *scan = sl_read_scan_fields(run);
    sl_scan_set_explain(scan, sl_bool_field(run, "explain", false));
    sl_scanner *scanner = NULL;
    if (sl_step_ok(run))
        sl_scanner_open(run->server, run->table, scan, &scanner, &run->error);
    sl_scan_free(scan);
    return scanner;
}

static void take(sl_step_run *run, sl_scanner *scanner, int64_t wanted)
{
    sl_answer_add_result(run, NULL);
    const sl_result *result;
    for (; wanted > 0 && sl_step_ok(run) && sl_scanner_next(scanner, &result, &run->error) == SL_OK; wanted--)
        sl_answer_add_result(run, result);
}

static void close_with_metrics(sl_step_run *run, sl_scanner *scanner)
{
    sl_scanner_finish(scanner);
    sl_counts metrics = {0};
    for (int i = 0; i < SL_SCAN_METRIC_COUNT; i++)
        metrics.of[i] = sl_scanner_counter(scanner, (sl_counter)i);
    sl_answer_set(run, run->answer, "metrics",
                  sl_counts_json(&metrics, SL_RPC_CALLS, SL_BYTES_READ_FROM_MEMSTORE));
    if (sl_step_ok(run) && sl_scanner_wants_explaining(scanner))
        sl_scanner_add_explanation(scanner, run->answer, &run->error);
    sl_scanner_close(scanner);
}

static void scan(sl_step_run *run)
{
    sl_scanner *scanner = open_scanner(run);
    if (!scanner)
        return;
    take(run, scanner, INT64_MAX);
    close_with_metrics(run, scanner);
}

typedef struct named_scanner {
    sl_scanner *scanner;
    char name[];
} named_scanner;

/* Not a malformed step: the `open` may have been refused, after which a replay goes on. */
static named_scanner *open_one(sl_step_run *run)
{
    const char *name = sl_required_text(run, "scanner");
    named_scanner *named = sl_map_find(&run->session->scanners, sl_text(name));
    if (!named && sl_step_ok(run))
        sl_error_set(&run->error, SL_ILLEGAL_STATE, "no scanner named \"%s\" is open",
                     sl_show(sl_text(name)).text);
    return named;
}

/* A scanner of the same name is closed. */
static void open_named(sl_step_run *run)
{
    sl_session *session = run->session;
    const char *name = sl_required_text(run, "scanner");
    sl_scanner *scanner = open_scanner(run);
    named_scanner *named = sl_map_find(&session->scanners, sl_text(name));
    if (scanner && named) {
        sl_scanner_close(named->scanner);
        named->scanner = scanner;
    } else if (scanner) {
        if (sl_map_reserve(&session->scanners, run->memory) &&
            (named = sl_alloc(run->memory, sizeof *named + strlen(name) + 1))) {
            named->scanner = scanner;
            sl_map_add(&session->scanners, sl_text(memcpy(named->name, name, strlen(name) + 1)), named);
            return;
        }
        sl_scanner_close(scanner);
        sl_step_out_of_memory(run);
    }
}

static void next(sl_step_run *run)
{
    int64_t wanted = sl_long_field(run, "n", INT64_MAX);
    if (wanted < 0)
        sl_step_refuse(run, "n cannot be negative");
    bool fetch_once = sl_bool_field(run, "fetch_once", false);
    const named_scanner *named = open_one(run);
    if (!named)
        return;
    take(run, named->scanner, fetch_once && wanted > 0 ? 1 : wanted);
    int64_t ready = (int64_t)sl_scanner_ready(named->scanner);
    if (fetch_once)
        take(run, named->scanner, ready < wanted - 1 ? ready : wanted - 1);
}

static void close_named(sl_step_run *run)
{
    const named_scanner *named = open_one(run);
    if (!named)
        return;
    close_with_metrics(run, named->scanner);
    sl_map_remove(&run->session->scanners, sl_text(named->name));
    sl_free(run->memory, named);
}

void sl_session_close_scanners(sl_session *session)
{
    for (size_t i = 0; i < session->scanners.capacity; i++) {
        const named_scanner *named = session->scanners.slots[i].value;
        sl_scanner_close(named ? named->scanner : NULL);
        sl_free(session->listener.memory, named);
    }
    sl_map_free(&session->scanners, session->listener.memory);
}

/* Java's client tries a get again after a plain IOException, and each try uses the cache. */
static void get_row(sl_step_run *run, sl_get_request get, int32_t retries)
{
    do {
        run->error.status = SL_OK;
        sl_step_execute(run, &(sl_request){SL_GET, run->table, .get = get});
    } while (run->error.status == SL_IO && retries-- > 0);
}

static void get_rows(sl_step_run *run, bool existence_only)
{
    sl_view view;
    bool is_open = sl_view_begin(&view, run->server, NULL, NULL) == SL_OK;
    int32_t retries = sl_int_field(run, "retries", is_open ? view.config->client.retries : 0);
    sl_view_end(&view, SL_OK);
    const json_t *rows = sl_required_list(run, "rows");
    sl_scan *selection = sl_read_get_fields(run);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        sl_bytes row = sl_as_bytes(run, json_array_get(rows, i), "a row");
        if (sl_step_ok(run))
            get_row(run, (sl_get_request){row, selection, .existence_only = existence_only}, retries);
    }
    sl_scan_free(selection);
}

static void get(sl_step_run *run)
{
    sl_answer_add_result(run, NULL);
    get_rows(run, false);
}

static void exists(sl_step_run *run)
{
    sl_set_list(run, run->answer, "exists");
    get_rows(run, true);
}

const sl_op sl_read_ops[] = {
    {"get", "table rows retries " SL_GET_FIELDS, .run = get},
    {"exists", "table rows retries " SL_GET_FIELDS, .run = exists},
    {"scan", "table explain " SL_SCAN_FIELDS, .run = scan},
    {"open", "table scanner explain " SL_SCAN_FIELDS, .run = open_named},
    {"next", "scanner n fetch_once quiet", .run = next},
    {"close", "scanner quiet", .run = close_named},
    {0},
};
