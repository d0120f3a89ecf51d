#include "tests/fuzz/targets.h"
#include "src/doors/doors.h"
#include "tests/support/inside.h"

#include <dirent.h>
#include <stdlib.h>

#include "src/doors/steps/step.h"
#include "src/tools/http/door.h"
#include "src/tools/simulate/jmx.h"
#include "src/tools/simulate/output.h"
#include "store/base/crc.h"
#include "tests/doors/rpc/wire_client.h"
#include "tests/fuzz/fields.h"
#include "tests/store/hfile/files.h"

enum {
    TRAILER_SIZE = 4096,
    VERSION_SIZE = 4,
};

/* Makes the folders on the way. */
static sl_path path_on(stage *on, const char *folder, const char *within)
{
    sl_error err;
    sl_path path;
    sl_env env = sl_system_env();
    sl_directory directory = {.env = &env, .path = on->dir.path};
    assert_ok(sl_directory_path(&directory, &path, &err, "%s/%s", folder, within));
    assert_ok(sl_directory_prepare(&directory, &path, &err));
    return path;
}

static void copy_files(stage *on, const char *from, const char *folder)
{
    DIR *listing = opendir(from);
    assert_non_null(listing);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        sl_path source, below;
        snprintf(source.text, sizeof source.text, "%s/%s", from, entry->d_name);
        snprintf(below.text, sizeof below.text, "%s/%s", folder, entry->d_name);
        if (entry->d_type == DT_REG) {
            sl_buffer file = load_file(source.text);
            save_file(path_on(on, folder, entry->d_name).text, sl_buffer_bytes(&file));
            sl_buffer_free(&file);
        } else if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
            copy_files(on, source.text, below.text);
        }
    }
    closedir(listing);
}

void open_stage_with_sample(stage *on)
{
    sl_error err;
    stage_open(on);
    sl_env env = sl_system_env();
    sl_hfile_options options = small_block_options();
    cell_list cells = invent_cells(1, 10);
    assert_ok(write_cells(&env, on->sample_path, &options, &cells, &err));
    assert_ok(write_cells(&env, path_on(on, "export", "archive/data/default/x/ab/cf/cd").text, &options,
                          &cells, &err));
    copy_files(on, FIXTURES "/snapshots/export/archive", "export/archive");
    cell_list_free(&cells);
}

/* A version 3 trailer is mostly padding, on which mutations would be wasted, so an input may leave it out. */
static void save_padded(const char *path, sl_bytes input)
{
    size_t padding = 0;
    bool is_version_3 = input.size >= VERSION_SIZE && input.data[input.size - 1] == 3;
    for (size_t size = 12; is_version_3 && !padding && size < TRAILER_SIZE && size <= input.size; size++)
        if (memcmp(input.data + input.size - size, "TRABLK\"$", 8) == 0)
            padding = TRAILER_SIZE - size;
    sl_buffer file = {.memory = &sl_system_allocator};
    size_t tail = padding ? VERSION_SIZE : 0;
    sl_buffer_add(&file, (sl_bytes){input.data, input.size - tail});
    memset(sl_buffer_extend(&file, padding), 0, padding);
    sl_buffer_add(&file, (sl_bytes){input.data + input.size - tail, tail});
    save_file(path, sl_buffer_bytes(&file));
    sl_buffer_free(&file);
}

static sl_status keep_cell(void *cells, const sl_cell *cell, sl_error *err)
{
    (void)err;
    cell_list_add(cells, cell);
    return SL_OK;
}

/* Loading reads only the data blocks. Seeks and gets go through the indexes and the blooms. */
static void load_and_read(stage *on, const cell_list *cells)
{
    sl_server *server = stage_server(on);
    if (sl_bulk_load(server, "loaded", (const char *[]){SAMPLE_NAME}, 1, NULL) != SL_OK)
        return;
    sl_scan *scan = sl_scan_new();
    for (size_t i = 0; i < cells->cells.count; i += 1 + cells->cells.count / 4) {
        const sl_cell *cell = &cells->cells.items[i];
        sl_scan *get = sl_scan_new();
        sl_scan_add_column(get, "cf", sl_cell_qualifier(cell));
        sl_exists(server, "loaded", sl_cell_row(cell), get, &(bool){false}, NULL);
        sl_scan_free(get);
    }
    stage_scan(server, "loaded", scan);
    sl_scan_set_reversed(scan, true);
    stage_scan(server, "loaded", scan);
    sl_scan_free(scan);
    sl_split(server, "loaded", (sl_bytes){0}, NULL);
}

/* The corpus has files without checksums, which would stop nearly every mutation. */
static void fuzz_hfile(stage *on, sl_bytes input)
{
    sl_error err;
    sl_hfile *hfile;
    save_padded(on->sample_path, input);
    stage_renew_rations(on);
    if (sl_hfile_open(&on->env, SAMPLE_NAME, &hfile, &err) != SL_OK)
        return;
    cell_list cells = {0};
    sl_status status = sl_hfile_each_cell(hfile, keep_cell, &cells, &err);
    sl_hfile_close(hfile);
    if (status == SL_OK)
        load_and_read(on, &cells);
    cell_list_free(&cells);
}

/* What follows the reading of references: each of these reads them, or writes them anew. */
static void use_table(sl_server *server, const char *table)
{
    sl_scan *scan = sl_scan_new();
    stage_scan(server, table, scan);
    sl_scan_set_reversed(scan, true);
    stage_scan(server, table, scan);
    sl_scan_free(scan);
    sl_take_snapshot(server, "again", table, true, NULL);
    sl_major_compact(server, table, NULL);
    sl_merge_regions(server, table, (sl_bytes){0}, NULL);
}

/* A message whose two fields are an export's .snapshotinfo and data.manifest. The export has the store files
 * of fixtures/snapshots, and one with the link name x=ab-cd. */
static void fuzz_snapshot(stage *on, sl_bytes input)
{
    sl_server *server = stage_server(on);
    sl_input in = sl_input_of(input);
    save_file(path_on(on, "export", ".hbase-snapshot/s/.snapshotinfo").text, take_field(&in).bytes);
    save_file(path_on(on, "export", ".hbase-snapshot/s/data.manifest").text, take_field(&in).bytes);
    if (sl_open_snapshot(server, "s", path_on(on, "export", "").text, NULL, NULL) != SL_OK ||
        sl_clone_snapshot(server, "s", "clone", NULL) != SL_OK)
        return;
    on->reached++;
    use_table(server, "clone");
    sl_restore_snapshot(server, "s", NULL);
}

/* With a right header and checksum, which would otherwise stop every mutation. */
static void save_manifest(const char *path, sl_bytes changes)
{
    sl_buffer file = {.memory = &sl_system_allocator};
    sl_buffer_add(&file, sl_text("scanlab\n"));
    uint8_t *header = sl_buffer_extend(&file, 3 * 8);
    sl_store_u64(header, 2);
    sl_store_u64(header + 8, file.size + changes.size);
    sl_store_u64(header + 16, sl_crc64(0, changes));
    sl_buffer_add(&file, changes);
    save_file(path, sl_buffer_bytes(&file));
    sl_buffer_free(&file);
}

/* The changes in a directory's manifest, which is where a server keeps its references, links and snapshots.
 * The directory has the store files of corpus/data. */
static void fuzz_directory(stage *on, sl_bytes input)
{
    sl_env env = sl_system_env();
    sl_path path = path_on(on, "d", "");
    sl_remove_tree(&env, path.text, NULL, NULL);
    copy_files(on, CORPUS "/data", "d/data");
    save_manifest(path_on(on, "d", SL_MANIFEST_NAME).text, input);
    stage_renew_rations(on);
    long allocations = on->live_allocations;
    sl_server *server;
    if (sl_server_open_with(&on->env, path.text, NULL, &server, NULL) == SL_OK) {
        on->reached++;
        sl_clone_snapshot(server, "s", "clone", NULL);
        use_table(server, "clone");
        use_table(server, "t");
        sl_step(server, "{\"op\":\"run_janitor\"}", NULL, NULL);
        sl_delete_snapshot(server, "s", NULL);
        sl_server_close(server);
    }
    assert_int_equal(on->live_allocations, allocations);
}

/* A tree if it starts with a bracket, and otherwise the filter language. */
static void fuzz_filter(stage *on, sl_bytes input)
{
    sl_server *server = stage_server(on);
    sl_scan *scan = sl_scan_new();
    if (sl_bytes_start_with(input, sl_text("["))) {
        char *tree = strndup((const char *)input.data, input.size);
        sl_scan_set_filter_tree(scan, tree);
        free(tree);
    } else {
        sl_scan_set_filter(scan, input);
    }
    sl_scan_set_versions(scan, 2);
    sl_scan_set_reversed(scan, input.size % 2 == 1);
    sl_scan_set_load_families_on_demand(scan, input.size % 3 == 1);
    stage_scan(server, "t", scan);
    sl_scan_free(scan);
}

/* As the control port serves them. */
static void fuzz_steps(stage *on, sl_bytes input)
{
    stage_converse(on, &sl_control_protocol, (sl_bytes){0}, input);
    on->changed |= input.size > 0 && memchr(input.data, '{', input.size); /* some line may have been a step */
}

/* The first byte chooses a service and a codec to greet with, or that the input has its own greeting. */
static void fuzz_rpc(stage *on, sl_bytes input)
{
    static const char *const services[] = {"ClientService", "MasterService", "AdminService",
                                           "ClientMetaService"};
    if (input.size == 0)
        return;
    uint8_t choice = input.data[0];
    sl_buffer greeting = {.memory = &sl_system_allocator};
    if (choice / 2 < SL_COUNT_OF(services))
        wire_add_greeting(&greeting, services[choice / 2], choice % 2 ? WIRE_CODEC : NULL);
    stage_converse(on, &sl_rpc_protocol, sl_buffer_bytes(&greeting),
                   (sl_bytes){input.data + 1, input.size - 1});
    sl_buffer_free(&greeting);
}

static void fuzz_zookeeper(stage *on, sl_bytes input)
{
    stage_converse(on, &sl_zookeeper_protocol, (sl_bytes){0}, input);
}

static void fuzz_thrift(stage *on, sl_bytes input)
{
    stage_converse(on, &sl_thrift_protocol, (sl_bytes){0}, input);
}

/* The server has watched one get, so that /read has something to show. */
static void fuzz_http(stage *on, sl_bytes input)
{
    sl_error err;
    sl_server *server = stage_server(on);
    if (sl_server_counter(server, SL_GETS, SL_READ_REQUESTS) == 0) {
        assert_ok(sl_watch_reads(server, true, &err));
        assert_ok(sl_step(server, "{\"op\":\"get\",\"table\":\"t\",\"rows\":[\"a\"]}", NULL, &err));
    }
    stage_converse(on, &sl_http_protocol, (sl_bytes){0}, input);
}

/* A valid workload may take minutes, so only a small one is run. */
static bool is_small(const sl_workload *workload)
{
    double calls = 0;
    for (const sl_flow *flow = workload->flows; flow < workload->flows + workload->flow_count; flow++)
        calls += flow->kind == SL_FLOW_OF_SCANS ? (double)sl_flow_rows(flow) * (double)flow->copies
                                                : flow->rate * (double)workload->duration / SL_SECOND *
                                                      (1 + (double)flow->table->rows.value_size / 1e3);
    return calls < 2e4 && sl_workload_bytes(workload) < 1e7 && workload->tables.count < 10;
}

static void fuzz_workload(stage *on, sl_bytes input)
{
    sl_error err;
    sl_study study = {0};
    sl_buffer out = {.memory = &sl_system_allocator};
    if (sl_workload_parse(&study.workload, input, &err) == SL_OK && is_small(&study.workload) &&
        sl_study_run(&study, NULL, NULL, &err) == SL_OK) {
        on->reached++;
        if (input.size % 4 == 0 && !sl_remedies_problem(&study.workload)) /* they are ten more runs */
            assert_ok(sl_study_remedies(&study, NULL, &err));
        sl_write_study_text(&out, &study);
        sl_write_study_json(&out, &study);
        sl_write_study_page(&out, &study, "a workload");
        assert_false(out.failed);
    }
    sl_study_free(&study);
    sl_buffer_free(&out);
}

/* A /jmx page, and perhaps on its last line a second one. The draft may pass a workload's limits, but it must
 * be YAML. */
static void fuzz_jmx(stage *on, sl_bytes input)
{
    sl_error err;
    size_t last_line = input.size > 0 ? input.size - 1 : 0;
    while (last_line > 0 && input.data[last_line - 1] != '\n')
        last_line--;
    json_t *dump, *other = NULL;
    if (last_line > 0 && input.data[0] == '{')
        sl_jmx_parse((sl_bytes){input.data + last_line, input.size - last_line}, &other, &err);
    sl_buffer draft = {.memory = &sl_system_allocator};
    if (sl_jmx_parse(input, &dump, &err) == SL_OK && sl_jmx_draft(dump, other, &draft, &err) == SL_OK) {
        sl_study study = {0};
        if (sl_workload_parse(&study.workload, sl_buffer_bytes(&draft), &err) == SL_OK)
            on->reached++;
        else
            assert_null(strstr(err.message, "not YAML"));
        sl_study_free(&study);
    }
    json_decref(dump);
    json_decref(other);
    sl_buffer_free(&draft);
}

const fuzz_target fuzz_targets[] = {
    {"hfile", fuzz_hfile, SHAPE_BYTES},         {"filter", fuzz_filter, SHAPE_JSON_LINES},
    {"steps", fuzz_steps, SHAPE_JSON_LINES},    {"rpc", fuzz_rpc, SHAPE_RPC_CALLS},
    {"zookeeper", fuzz_zookeeper, SHAPE_BYTES}, {"thrift", fuzz_thrift, SHAPE_BYTES},
    {"snapshot", fuzz_snapshot, SHAPE_MESSAGE}, {"directory", fuzz_directory, SHAPE_CHANGES},
    {"http", fuzz_http, SHAPE_BYTES},           {"workload", fuzz_workload, SHAPE_JSON_LINES},
    {"jmx", fuzz_jmx, SHAPE_JSON_LINES},
};
