#include "tests/durability/sharing.h"

#include <stdio.h>

#define SPLIT_STEP "{'op':'split','table':'t','row':'r00000020'}"
#define MERGE_STEP "{'op':'merge','table':'t','row':''}"
#define COMPACT_STEP "{'op':'major_compact','table':'t'}"
#define PUT_STEP "{'op':'put','table':'t','row':'r00000021','cells':[['b:late',9,'v']]}"
#define DISABLE_STEP "{'op':'disable','table':'t'}"
#define SNAPSHOT_STEP "{'op':'snapshot','table':'t','snapshot':'s'}"

const sharing_case sharing_cases[] = {
    {"split", {NULL}, SPLIT_STEP},
    {"merge", {SPLIT_STEP, COMPACT_STEP, PUT_STEP}, MERGE_STEP},
    {"compaction after a split", {SPLIT_STEP}, COMPACT_STEP},
    {"compaction after a merge", {SPLIT_STEP, COMPACT_STEP, MERGE_STEP}, COMPACT_STEP},
    {"janitor", {SPLIT_STEP, COMPACT_STEP}, "{'op':'run_janitor'}"},
    {"drop after a split", {SPLIT_STEP, DISABLE_STEP}, "{'op':'drop','table':'t'}"},
    {"snapshot", {SPLIT_STEP, PUT_STEP}, SNAPSHOT_STEP},
    {"clone", {SPLIT_STEP, SNAPSHOT_STEP}, "{'op':'clone_snapshot','table':'copy','snapshot':'s'}"},
    {"restore",
     {SPLIT_STEP, SNAPSHOT_STEP, PUT_STEP, COMPACT_STEP, DISABLE_STEP},
     "{'op':'restore_snapshot','snapshot':'s'}"},
    {"deletion of a snapshot", {SNAPSHOT_STEP, COMPACT_STEP}, "{'op':'delete_snapshot','snapshot':'s'}"},
    {0},
};

sl_status run_quoted(sl_server *server, sl_error *err, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return sl_step(server, text, NULL, err);
}

void prepare_case(sl_server *server, const sharing_case *which, int rows)
{
    sl_error err;
    assert_ok(run_quoted(
        server, &err, "{'op':'create','table':'t','families':[{'NAME':'a','BLOCKSIZE':1024},{'NAME':'b'}]}"));
    /* A split halves the first file, and links the others to either side. */
    const int from[] = {0, 0, 20}, counts[] = {rows, 10, 10};
    for (int i = 0; i < 3; i++) {
        assert_ok(
            run_quoted(server, &err,
                       "{'op':'load','table':'t','prefix':'r','from':%d,'rows':%d,'columns':['a:q','b:q'],"
                       "'value_bytes':100,'ts':%d}",
                       from[i], counts[i], i + 1));
        assert_ok(sl_flush(server, "t", &err));
    }
    assert_ok(
        run_quoted(server, &err, "{'op':'put','table':'t','row':'r00000003','cells':[['a:new',5,'v']]}"));
    for (const char *const *each = which->before; *each; each++)
        assert_ok(run_quoted(server, &err, "%s", *each));
}

const char *cells_in_snapshot(sandbox *box, const char *name)
{
    sl_error err;
    sl_server *reader;
    assert_ok(sl_server_open(NULL, &reader, &err));
    assert_ok(sl_open_snapshot(reader, name, sandbox_path(box, "d").text, NULL, &err));
    assert_ok(sl_clone_snapshot(reader, name, "t", &err));
    const char *cells = cells_of(box, reader, "t");
    sl_server_close(reader);
    return cells;
}

char *contents_of(sandbox *box, sl_server *server)
{
    sl_error err;
    sl_buffer text = {.memory = &sl_system_allocator};
    for (size_t t = 0; t < server->catalog.tables.count; t++) {
        const sl_table *table = server->catalog.tables.items[t];
        const char *name = table->config.schema->table;
        sl_buffer_printf(&text, "table %s\n", name);
        for (size_t r = 0; r < table->regions.count; r++)
            sl_buffer_printf(&text, "region %s\n", sl_show(table->regions.items[r]->start).text);
        bool disabled = !table->enabled;
        if (disabled)
            assert_ok(sl_enable_table(server, name, &err));
        sl_buffer_add(&text, sl_text(cells_of(box, server, name)));
        if (disabled)
            assert_ok(sl_disable_table(server, name, &err));
    }
    for (size_t s = 0; s < server->catalog.snapshots.list.count; s++) {
        const sl_snapshot *snapshot = server->catalog.snapshots.list.items[s];
        sl_buffer_printf(&text, "snapshot %s\n%s", snapshot->name,
                         snapshot->record->folder ? "" : cells_in_snapshot(box, snapshot->name));
    }
    sl_buffer_add_u8(&text, 0);
    return (char *)text.data;
}
