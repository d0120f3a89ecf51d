#include "src/observe/slow_log.h"

#include <inttypes.h>

#include "src/engine/server/leases.h"

enum {
    BYTES_PER_RESULT = 4, /* in the message: its number of cells, and whether it is partial */
};

static void quote(sl_buffer *out, const char *name, sl_bytes bytes)
{
    if (bytes.size > 0)
        sl_buffer_printf(out, "%s: \"%s\" ", name, sl_show(bytes).text);
}

/* HBase names the scan only in its first call, and after that just the scanner's id. */
static void describe_scan(sl_buffer *out, const sl_event *event)
{
    const sl_scan *scan = event->lease->scan;
    sl_buffer_printf(out, "region { value: \"%s\" } scan { ", sl_show(event->lease->region->name).text);
    quote(out, "id", scan->id);
    quote(out, "start_row", scan->read.start);
    quote(out, "stop_row", scan->read.stop);
    sl_buffer_printf(out, "%s%scache_blocks: %s } scanner_id: %" PRIu64 " number_of_rows: %d",
                     scan->read.reversed ? "reversed: true " : "", event->lease->filter ? "filter { } " : "",
                     scan->read.cache_blocks ? "true" : "false", event->lease->id, event->scan->results);
}

static sl_bytes first_row(const sl_event *event)
{
    return event->get ? event->get->row : event->request->write.mutations[0]->row;
}

/* False when memory has run out. */
static bool add_texts(sl_logged_call *entry, const sl_event *event, const sl_region *region)
{
    const char *client = event->call->client, *at = client ? strrchr(client, '@') : NULL;
    sl_buffer texts = {.memory = event->call->memory};
    sl_buffer_printf(&texts, "%s%c%s%c", sl_show(sl_user_of(client)).text, 0,
                     sl_show(sl_text(at       ? at + 1
                                     : client ? client
                                              : "local"))
                         .text,
                     0);
    sl_escape(&texts, region->name);
    sl_buffer_add_u8(&texts, 0);
    if (event->scan)
        describe_scan(&texts, event);
    else if (entry->mutations > 0)
        sl_buffer_printf(&texts, "region= %s, for %zu action(s)", sl_show(region->name).text,
                         entry->mutations);
    else
        sl_buffer_printf(&texts, "region= %s, row= %s", sl_show(region->name).text,
                         sl_show(first_row(event)).text);
    if (texts.failed) {
        sl_buffer_free(&texts);
        return false;
    }
    entry->user = (char *)texts.data;
    entry->address = entry->user + strlen(entry->user) + 1;
    entry->region = entry->address + strlen(entry->address) + 1;
    entry->request = entry->region + strlen(entry->region) + 1;
    return true;
}

/* By the server's clock: one that stands still moves only for a slow scan. */
static int64_t milliseconds_taken(const sl_slow_log *self, const sl_call *call)
{
    const sl_env *env = call->setup->env;
    bool stands = call->clock_is_frozen || self->replayable;
    return call->spent_ms + (stands ? 0 : env->wall_clock_ms(env->context) - self->wall_time);
}

/* A call that there is no memory for is left out, since it has been served. */
static void judge(sl_slow_log *self, const sl_event *event, const char *method, size_t mutations)
{
    const sl_call *call = event->call;
    const sl_slow_log_config *config = &call->setup->config->slow_log;
    int64_t most_time = event->scan ? config->scan_time : config->time,
            most_bytes = event->scan ? config->scan_size : config->size;
    sl_logged_call entry = {.started = call->now,
                            .milliseconds = milliseconds_taken(self, call),
                            .sent = event->scan ? self->reply_weight : call->counts.of[SL_BYTES_IN_RESULTS],
                            .scanned = call->counts.of[SL_BLOCK_BYTES_SCANNED],
                            .mutations = mutations,
                            .method = method};
    entry.slow = most_time >= 0 && entry.milliseconds > most_time;
    entry.large = most_bytes >= 0 && (entry.sent > most_bytes || entry.scanned > most_bytes);
    if (!entry.slow && !entry.large)
        return;
    const sl_region *region =
        event->scan ? event->lease->region : sl_table_region(call->table, first_row(event));
    sl_logged_calls *calls = &self->of_server[region->server];
    if (!sl_vector_reserve(call->memory, calls, 1) || !add_texts(&entry, event, region))
        return;
    if (calls->count == (size_t)config->capacity) {
        sl_free(call->memory, calls->items[0].user);
        sl_vector_remove(calls, 0);
    }
    calls->items[calls->count++] = entry;
}

static void judge_write(sl_slow_log *self, const sl_event *event)
{
    const sl_request *request = event->request;
    if ((request->kind != SL_MUTATE_ROW && request->kind != SL_BATCH) || request->write.count == 0)
        return;
    bool is_single = request->kind == SL_MUTATE_ROW && request->write.count == 1;
    judge(self, event, is_single ? "Mutate" : "Multi", is_single ? 0 : request->write.count);
}

static void follow_settings(sl_slow_log *self, const sl_server_config *config)
{
    self->listener.wants = SL_WANTS(SL_ENGINE_STARTED) | SL_WANTS(SL_ENGINE_STOPPED);
    if (config->slow_log.enabled)
        sl_listen_for(self->server, &self->listener,
                      SL_WANTS(SL_REQUEST_BEGAN) | SL_WANTS(SL_REQUEST_ENDED) | SL_WANTS(SL_GET_ENDED) |
                          SL_WANTS(SL_REPLY_READ) | SL_WANTS(SL_REPLY_SENT));
}

static sl_status hear(sl_listener *listener, const sl_event *event)
{
    sl_slow_log *self = (sl_slow_log *)listener;
    const sl_env *env = sl_server_env(self->server);
    if (event->kind == SL_REQUEST_BEGAN) {
        self->wall_time = env->wall_clock_ms(env->context);
        self->replayable = event->replayable;
    } else if (event->kind == SL_REPLY_READ) {
        self->reply_weight =
            event->context->taken.heap_bytes + sl_results_in(event->reply) * BYTES_PER_RESULT;
    } else if (event->kind == SL_ENGINE_STARTED) {
        follow_settings(self, event->config);
    } else if (event->kind == SL_ENGINE_STOPPED) {
        for (int i = 0; i < SL_MOST_SERVERS; i++)
            sl_slow_log_clear(self, i);
    } else if (event->status == SL_OK && event->request) {
        judge_write(self, event);
    } else if (event->status == SL_OK && (event->scan || event->get)) {
        judge(self, event, event->scan ? "Scan" : "Get", 0);
    }
    return SL_OK;
}

bool sl_slow_log_add(const sl_view *view)
{
    sl_slow_log *self = (sl_slow_log *)sl_add_listener(
        view, sizeof *self, hear, SL_WANTS(SL_ENGINE_STARTED) | SL_WANTS(SL_ENGINE_STOPPED));
    if (!self)
        return false;
    self->server = view->server;
    follow_settings(self, view->config);
    return true;
}

sl_slow_log *sl_slow_log_of(const sl_view *view)
{
    return (sl_slow_log *)sl_find_listener(view, hear);
}

void sl_slow_log_clear(sl_slow_log *log, int server)
{
    sl_logged_calls *calls = &log->of_server[server];
    for (size_t i = 0; i < calls->count; i++)
        sl_free(log->listener.memory, calls->items[i].user);
    sl_vector_free(log->listener.memory, calls);
}

/* As in HBase, a table's name is any beginning of the region's, and an address may lack its port. */
bool sl_log_filter_passes(const sl_log_filter *filter, const sl_logged_call *call)
{
    const char *port = strrchr(call->address, ':');
    sl_bytes address = sl_text(call->address), region = sl_text(call->region);
    sl_bytes host = {address.data, port ? (size_t)(port - call->address) : address.size};
    const struct {
        sl_bytes wanted;
        bool found;
    } tests[] = {
        {filter->region, sl_bytes_equal(region, filter->region)},
        {filter->table, sl_bytes_start_with(region, filter->table)},
        {filter->address, sl_bytes_equal(address, filter->address) || sl_bytes_equal(host, filter->address)},
        {filter->user, sl_bytes_equal(sl_text(call->user), filter->user)},
    };
    int asked = 0, found = 0;
    for (size_t i = 0; i < SL_COUNT_OF(tests); i++) {
        asked += tests[i].wanted.size > 0;
        found += tests[i].wanted.size > 0 && tests[i].found;
    }
    return (filter->large ? call->large : call->slow) &&
           (found == asked || (found > 0 && !filter->needs_all));
}

sl_words sl_say_call_details(const sl_logged_call *call)
{
    return sl_say("%s(" SL_HBASE_MESSAGES "ClientProtos$%sRequest)", call->method, call->method);
}
