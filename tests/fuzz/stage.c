#include "tests/fuzz/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/support/inside.h"

enum {
    ALLOCATIONS = 20000,
    BYTES = 64 * 1024 * 1024, /* allocated and written together */
    LARGEST_ALLOCATION = 4 * 1024 * 1024,
};

static void *rationed_resize(void *context, void *memory, size_t size)
{
    stage *self = context;
    if (size > LARGEST_ALLOCATION ||
        (size > 0 && (--self->allocations_left < 0 || (self->bytes_left -= (long)size) < 0)))
        return NULL;
    self->live_allocations += (size > 0) - (memory != NULL);
    return sl_system_allocator.resize(NULL, memory, size);
}

static ssize_t rationed_write(void *context, int fd, const void *from, size_t size, int64_t offset)
{
    stage *self = context;
    errno = ENOSPC;
    self->changed = true;
    return (self->bytes_left -= (long)size) < 0 ? -1 : sl_system_env().pwrite(NULL, fd, from, size, offset);
}

static bool is_inside(const stage *self, const char *path)
{
    size_t size = strlen(self->dir.path);
    return strncmp(path, self->dir.path, size) == 0 && path[size] == '/' && !strstr(path, "/../");
}

/* An input may ask to read any path, but must never decide where the server writes. */
static int confined_open(void *context, const char *path, int flags)
{
    stage *self = context;
    if ((flags & O_ACCMODE) != O_RDONLY)
        assert_true(is_inside(self, path));
    if (strcmp(path, SAMPLE_NAME) == 0)
        path = self->sample_path;
    errno = ENOENT;
    return is_inside(self, path) ? sl_system_env().open(NULL, path, flags) : -1;
}

static int confined_mkdir(void *context, const char *path)
{
    assert_true(is_inside(context, path));
    return sl_system_env().mkdir(NULL, path);
}

static int confined_rename(void *context, const char *from, const char *to)
{
    assert_true(is_inside(context, from) && is_inside(context, to));
    return sl_system_env().rename(NULL, from, to);
}

static int confined_symlink(void *context, const char *target, const char *path)
{
    assert_true(is_inside(context, path));
    return sl_system_env().symlink(NULL, target, path);
}

static int confined_remove(void *context, const char *path)
{
    assert_true(is_inside(context, path));
    return sl_system_env().remove(NULL, path);
}

static int no_sync(void *context, int fd)
{
    (void)context;
    (void)fd;
    return 0;
}

static int64_t still_clock(void *context)
{
    (void)context;
    return SL_START_OF_TIME;
}

void stage_open(stage *self)
{
    *self = (stage){.env = sl_system_env()};
    scratch_dir made = scratch_dir_make();
    char *real = realpath(made.path, NULL);
    assert_non_null(real);
    snprintf(self->dir.path, sizeof self->dir.path, "%s", real);
    free(real);
    snprintf(self->sample_path, sizeof self->sample_path, "%s" SAMPLE_NAME, self->dir.path);
    assert_int_equal(setenv("TMPDIR", self->dir.path, true), 0);
    self->env.memory = (sl_allocator){.resize = rationed_resize, .context = self};
    self->env.context = self;
    self->env.open = confined_open;
    self->env.pwrite = rationed_write;
    self->env.mkdir = confined_mkdir;
    self->env.rename = confined_rename;
    self->env.symlink = confined_symlink;
    self->env.remove = confined_remove;
    self->env.fsync = no_sync;
    self->env.wall_clock_ms = still_clock;
}

static void close_server(stage *self)
{
    sl_server_close(self->server);
    self->server = NULL;
    assert_int_equal(self->live_allocations, 0);
}

void stage_close(stage *self)
{
    close_server(self);
    scratch_dir_remove(&self->dir);
}

void stage_renew_rations(stage *self)
{
    self->allocations_left = ALLOCATIONS;
    self->bytes_left = BYTES;
}

/* Not by steps, which would take most of a fuzzer's time. */
static void create_table(sl_server *server, const char *table, const char *family)
{
    sl_error err;
    sl_schema *schema = sl_schema_new(table);
    sl_schema_add_family(schema, family);
    sl_schema_set(schema, family, "VERSIONS", "3");
    if (strcmp(table, "t") == 0) {
        sl_schema_set(schema, family, "BLOCKSIZE", "64");
        sl_schema_add_family(schema, "g");
        sl_schema_add_split(schema, sl_text("m"));
    }
    assert_ok(sl_create_table(server, schema, &err));
    sl_schema_free(schema);
}

static void put_row(sl_server *server, const char *row, int64_t time)
{
    sl_error err;
    sl_mutation *put = sl_mutation_new(sl_text(row));
    sl_mutation_put(put, "f", sl_text("a"), time, sl_text(row));
    sl_mutation_put(put, "f", sl_text("q"), time, (sl_bytes){(const uint8_t *)"\0\0\0\0\0\0\0\7", 8});
    sl_mutation_put(put, "g", sl_text(""), time, sl_text("x\xC3\xA9\xFF"));
    assert_ok(sl_mutate(server, "t", put, NULL, &err));
    sl_mutation_free(put);
}

static void populate(sl_server *server)
{
    sl_error err;
    assert_ok(sl_clock_freeze(server, SL_START_OF_TIME, &err));
    create_table(server, "t", "f");
    create_table(server, "loaded", "cf");
    assert_ok(sl_create_namespace(server, "ns", &err));
    create_table(server, "ns:off", "f");
    assert_ok(sl_disable_table(server, "ns:off", &err));
    put_row(server, "a", 1);
    put_row(server, "ab", 1);
    put_row(server, "b", 2);
    assert_ok(sl_flush(server, "t", &err));
    put_row(server, "a", 3);
    put_row(server, "c\xFF", 3);
    put_row(server, "r", 3);
    sl_mutation *marker = sl_mutation_new(sl_text("ab"));
    sl_mutation_delete(marker, SL_DELETE_COLUMN, "f", sl_text("a"), 2);
    assert_ok(sl_mutate(server, "t", marker, NULL, &err));
    sl_mutation_free(marker);
}

sl_server *stage_server(stage *self)
{
    sl_error err;
    stage_renew_rations(self);
    if (self->server && !self->changed)
        return self->server;
    close_server(self);
    sl_setting tiny_blocks = {"hbase.table.sanity.checks", "false"};
    assert_ok(sl_server_open_with(&self->env, NULL, &(sl_settings){&tiny_blocks, 1, 1}, &self->server, &err));
    populate(self->server);
    assert_ok(sl_reset_counters(self->server, NULL, &err));
    self->changed = false;
    return self->server;
}

void stage_scan(sl_server *server, const char *table, sl_scan *scan)
{
    sl_scanner *scanner;
    sl_scan_set_explain(scan, true);
    if (sl_scanner_open(server, table, scan, &scanner, NULL) != SL_OK)
        return;
    for (const sl_result *result; sl_scanner_next(scanner, &result, NULL) == SL_OK;)
        for (size_t i = 0; i < sl_result_count(result); i++)
            assert_true(sl_bytes_equal(sl_cell_row(sl_result_cell(result, i)), sl_result_row(result)));
    char *json;
    sl_scanner_explain(scanner, &json, NULL, NULL);
    free(json);
    sl_scanner_close(scanner);
}

/* From a copy of the exact size, so that a sanitizer sees a read past its end. Returns how much was served.
 */
static size_t deliver(const sl_protocol *protocol, sl_connection *connection, sl_bytes input)
{
    uint8_t *copy = sl_duplicate(&sl_system_allocator, input.data, input.size);
    size_t at = 0;
    for (size_t served = 1; served > 0 && at < input.size && !connection->hang_up; at += served) {
        served = protocol->serve(connection, (sl_bytes){copy + at, input.size - at});
        assert_true(served <= input.size - at);
        connection->hang_up |= connection->output.failed;
        sl_buffer_clear(&connection->output);
    }
    sl_free(&sl_system_allocator, copy);
    return at;
}

void stage_converse(stage *self, const sl_protocol *protocol, sl_bytes greeting, sl_bytes input)
{
    sl_endpoint endpoint;
    sl_server *server = stage_server(self);
    init_endpoint(&endpoint, server);
    endpoint.rpc_port = 16020;
    sl_connection connection = {.endpoint = &endpoint,
                                .door = sl_alloc_zeroed(&sl_system_allocator, 1, protocol->door_size),
                                .session = sl_alloc_zeroed(&sl_system_allocator, 1, protocol->session_size),
                                .peer = "127.0.0.1:50000",
                                .host = "127.0.0.1",
                                .output = {.memory = &self->env.memory}};
    deliver(protocol, &connection, greeting);
    size_t served = deliver(protocol, &connection, (sl_bytes){input.data, input.size / 2});
    connection.input_ended = true;
    deliver(protocol, &connection, (sl_bytes){input.data + served, input.size - served});
    if (protocol->end_session)
        protocol->end_session(&connection);
    if (protocol->close_door)
        protocol->close_door(&endpoint, connection.door);
    sl_buffer_free(&connection.output);
    sl_free(&sl_system_allocator, connection.session);
    sl_free(&sl_system_allocator, connection.door);
    self->changed |= sl_server_counter(self->server, SL_ALL_TRAFFIC, SL_WRITE_REQUESTS) != 0 ||
                     sl_server_counter(self->server, SL_SCANS, SL_RPC_CALLS) != 0;
}
