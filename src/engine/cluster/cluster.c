/* A cluster's life, its lock and its listeners. */
#include <stdio.h>

#include "blockcache/list.h"
#include "src/engine/cluster/quota_table.h"
#include "src/engine/cluster/state.h"
#include "src/engine/server/placement.h"
#include "store/base/guest.h"

static sl_status lock(sl_server *server, sl_error *err)
{
    if (!server)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the server is NULL");
    if (server->fork_count != sl_fork_count())
        return sl_fail(
            err, SL_ILLEGAL_STATE,
            "the server belongs to the process that this one was forked from: connect to its port");
    if (pthread_mutex_lock(&server->lock) != 0)
        return sl_fail(err, SL_ILLEGAL_STATE, "a filter cannot call the server that it runs in");
    return SL_OK;
}

void sl_leave(sl_server *server)
{
    pthread_mutex_unlock(&server->lock);
}

sl_status sl_enter(sl_server *server, sl_error *err)
{
    sl_status status = lock(server, err);
    if (status != SL_OK || server->running)
        return status;
    sl_leave(server);
    return sl_fail(err, SL_ILLEGAL_STATE, "the server is closed");
}

/* ---- Views ---- */

static sl_server_setup setup_of(sl_server *server)
{
    return (sl_server_setup){.env = &server->env,
                             .config = &server->config,
                             .directory = &server->directory,
                             .filters = server->filters,
                             .listeners = &server->listeners,
                             .tables = &server->catalog.tables_by_id};
}

sl_status sl_begin_call(sl_server *server, sl_call *call, const char *table, sl_error *err)
{
    bool on_meta = sl_is_meta_table(table);
    sl_status status = on_meta ? sl_meta_open(&server->meta, &server->catalog, setup_of(server), err) : SL_OK;
    if (status != SL_OK)
        return status;
    int64_t now = sl_clock_read(&server->clock);
    *call = (sl_call){.servers = on_meta ? server->meta.servers : server->servers,
                      .table_name = table,
                      .table = on_meta ? server->meta.table
                               : table ? sl_catalog_table(&server->catalog, table)
                                       : NULL,
                      .now = now,
                      .uptime = server->clock.uptime,
                      .clock_is_frozen = sl_clock_is_frozen(&server->clock)};
    sl_call_begin(call);
    return SL_OK;
}

sl_status sl_view_begin(sl_view *view, sl_server *server, const char *table, sl_error *err)
{
    *view = (sl_view){0};
    sl_status status = sl_enter(server, err);
    if (status != SL_OK)
        return status;
    view->server = server;
    if ((status = sl_begin_call(server, &view->call, table, err)) != SL_OK)
        return status;
    view->catalog = &server->catalog;
    view->table = view->call.table;
    view->config = &server->config;
    view->servers = server->servers;
    view->meta_server = server->meta.place.server;
    view->filters = server->filters;
    view->switches = server->switches;
    view->quotas = &server->quotas;
    view->now = view->call.now;
    view->uptime = view->call.uptime;
    return table ? sl_call_check_table(&view->call, SL_ANY_STATE, err) : SL_OK;
}

sl_status sl_view_begin_even_if_closed(sl_view *view, sl_server *server, sl_error *err)
{
    sl_status status = lock(server, err);
    *view = (sl_view){.server = status == SL_OK ? server : NULL};
    return status;
}

sl_status sl_view_end(sl_view *view, sl_status status)
{
    if (view->call.server)
        sl_call_end(&view->call);
    if (view->server)
        sl_leave(view->server);
    return status;
}

sl_clock *sl_clock_of(const sl_view *view)
{
    return &view->server->clock;
}

void sl_announce_addresses(const sl_view *view, const char *host)
{
    sl_meta *meta = &view->server->meta;
    snprintf(meta->place.host, sizeof meta->place.host, "%s", host);
    sl_meta_put_all(meta, view->catalog);
}

void sl_set_host(const sl_view *view, const char *host)
{
    if (strcmp(view->server->meta.place.host, host) != 0)
        sl_announce_addresses(view, host);
}

sl_words sl_name_of_server(const sl_view *view, int server)
{
    return sl_server_name(view->server->meta.place.host, sl_member_of(view->servers, server));
}

/* Where the list points to the listener of this kind, or else its end. */
static sl_listener **link_to(const sl_view *view, sl_hear *hear)
{
    sl_listener **link = &view->server->listeners.first;
    while (*link && (*link)->hear != hear)
        link = &(*link)->next;
    return link;
}

sl_listener *sl_find_listener(const sl_view *view, sl_hear *hear)
{
    return *link_to(view, hear);
}

sl_listener *sl_add_listener(const sl_view *view, size_t size, sl_hear *hear, unsigned wants)
{
    const sl_allocator *memory = &view->server->env.memory;
    sl_listener *listener = *link_to(view, NULL) = sl_alloc_zeroed(memory, 1, size);
    if (listener)
        *listener = (sl_listener){.hear = hear, .wants = wants, .memory = memory};
    view->server->listeners.wanted |= wants;
    return listener;
}

void sl_listen_for(sl_server *server, sl_listener *listener, unsigned wants)
{
    listener->wants |= wants;
    server->listeners.wanted |= wants;
}

const sl_env *sl_server_env(const sl_server *server)
{
    return &server->env;
}

const sl_allocator *sl_server_memory(const sl_server *server)
{
    return &server->env.memory;
}

const sl_region_servers *sl_servers_of(const sl_server *server)
{
    return server->servers;
}

const sl_settings *sl_server_own_settings(const sl_server *server)
{
    return &server->opened_with.settings;
}

sl_status sl_hold_wall_clock(sl_server *server, int64_t time, sl_error *err)
{
    sl_status status = lock(server, err);
    if (status == SL_OK) {
        server->clock.held_wall_time = time;
        server->clock.replayable = true;
        sl_leave(server);
    }
    return status;
}

void sl_act_for(sl_server *server, const char *client)
{
    if (lock(server, NULL) == SL_OK) {
        server->acts_for = client;
        sl_leave(server);
    }
}

void sl_follow_clock(sl_server *server, sl_outside_clock outside)
{
    if (lock(server, NULL) == SL_OK) {
        server->clock.outside = outside;
        sl_leave(server);
    }
}

void sl_interrupt(sl_server *server, bool on)
{
    if (server)
        sl_servers_interrupt(server->servers, on);
}

/* ---- Opening and closing ---- */

/* A directory does not say where its regions were. A table counts towards the servers' loads once it is
 * placed. */
static void open_regions(sl_server *server)
{
    sl_table *const *tables = server->catalog.tables.items;
    for (size_t t = 0; t < server->catalog.tables.count; t++)
        for (size_t r = 0; r < tables[t]->regions.count; r++)
            tables[t]->regions.items[r]->assignment = SL_AWAITS_SERVER;
    for (size_t t = 0; t < server->catalog.tables.count; t++) {
        sl_place_regions(server->servers, tables[t], &tables[t]->regions);
        for (size_t r = 0; tables[t]->enabled && r < tables[t]->regions.count; r++)
            sl_region_go_online(tables[t]->regions.items[r]);
    }
}

/* Everything that depends on the settings. The directory is open. */
static sl_status start_engine(sl_server *server, sl_error *err)
{
    sl_filter_registry_seed(server->filters, (uint64_t)server->config.seed);
    for (int i = 0; i < SL_SWITCH_COUNT; i++)
        server->switches[i] = i != SL_SWITCH_COMPACTIONS || server->config.may_compact;
    server->switches[SL_SWITCH_THROTTLE] = server->config.quotas.enabled;
    server->meta.place.server = 0;
    server->janitor_time = server->snapshot_cleaner_time = 0;
    server->chores_ran_at.flusher = server->chores_ran_at.compaction_checker = server->clock.now;
    sl_status status = sl_manifest_open(&server->directory, &server->manifest, err);
    if (status == SL_OK)
        status = sl_servers_open(server->servers, server->manifest, err);
    if (status == SL_OK)
        status = sl_catalog_open(&server->catalog, sl_servers_host(server->servers), &server->config, err);
    if (status == SL_OK)
        open_regions(server);
    if (status == SL_OK)
        status = sl_servers_recover(server->servers, server->clock.now, err);
    if (status == SL_OK)
        status = sl_open_quotas(server, err);
    server->running = status == SL_OK;
    sl_announce(&server->listeners, SL_ENGINE_STARTED, .config = &server->config);
    return status;
}

static void stop_engine(sl_server *server)
{
    server->running = false;
    if (!server->servers)
        return;
    sl_drop_scanners(server->servers, SL_ANY_SERVER);
    sl_quotas_free(&server->quotas, &server->env.memory);
    sl_meta_close(&server->meta, &server->env.memory);
    sl_catalog_close(&server->catalog);
    sl_servers_close(server->servers);
    sl_manifest_close(server->manifest);
    server->manifest = NULL;
    sl_announce(&server->listeners, SL_ENGINE_STOPPED, .err = NULL);
}

/* Region servers split and move regions by themselves, also under a fault or when they are shaken. */
static sl_status follow_regions(sl_listener *listener, const sl_event *event)
{
    sl_meta *meta = &SL_MEMBER_OF(listener, sl_server, region_listener)->meta;
    if (event->kind == SL_REGION_PLACED) {
        sl_meta_put_region(meta, event->table, event->region);
        return SL_OK;
    }
    const sl_parents *parents = &event->table->parents;
    sl_meta_put_parent(meta, event->table, &parents->items[parents->count - 1]);
    for (size_t i = 0; i < 2; i++)
        sl_meta_put_region(meta, event->table, event->table->regions.items[event->daughter + i]);
    return SL_OK;
}

static sl_server *new_server(const sl_env *env)
{
    sl_server *server = sl_alloc_zeroed(&env->memory, 1, sizeof *server);
    if (!server)
        return NULL;
    server->env = *env;
    server->env.descriptors = &server->descriptors;
    server->fork_count = sl_fork_count();
    server->references = 1;
    server->meta.place = (sl_meta_place){.host = "127.0.0.1"};
    server->region_listener = (sl_listener){.hear = follow_regions,
                                            .wants = SL_WANTS(SL_REGION_SPLIT) | SL_WANTS(SL_REGION_PLACED)};
    server->listeners = (sl_listeners){&server->region_listener, server->region_listener.wants};
    int64_t now = env->wall_clock_ms(env->context);
    server->clock =
        (sl_clock){&server->env, .running = true, .now = now, .wall_time = now, .held_wall_time = -1};
    /* This kind of mutex tells a filter's call back into the server from another thread's call. */
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&server->lock, &kind);
    pthread_mutexattr_destroy(&kind);
    return server;
}

sl_status sl_cluster_open(const sl_env *env, const char *directory, const sl_settings *settings,
                          sl_server **out, sl_error *err)
{
    *out = NULL;
    sl_server *server = new_server(env);
    if (!server)
        return sl_out_of_memory(err);
    const sl_allocator *memory = &server->env.memory;
    server->filters = sl_filter_registry_new(memory);
    server->meta.place.servers = server->servers = sl_servers_new(setup_of(server));
    sl_status status = server->filters && server->servers ? SL_OK : sl_out_of_memory(err);
    server->opened_with.arena.memory = memory;
    /* With their variables, so that a recording shows nothing of the environment. */
    if (status == SL_OK && settings &&
        !sl_settings_set_all(&server->opened_with.settings, &server->opened_with.arena, settings))
        status = sl_out_of_memory(err);
    if (status == SL_OK)
        status = sl_server_config_init(&server->config, memory, &settings, 1, err);
    if (status == SL_OK && server->config.root_directory) {
        sl_bytes root = sl_text(server->config.root_directory);
        status = sl_arena_keep(&server->opened_with.arena, &root) ? SL_OK : sl_out_of_memory(err);
        server->opened_with.root_directory = (const char *)root.data;
    }
    if (status == SL_OK)
        status = sl_directory_open(&server->directory, &server->env, directory, err);
    if (status == SL_OK)
        status = start_engine(server, err);
    if (status == SL_OK)
        *out = server;
    else
        sl_server_close(server);
    return status;
}

sl_status sl_server_restart(sl_server *server, const sl_settings *settings, sl_error *err)
{
    sl_view view;
    sl_status status = sl_view_begin_even_if_closed(&view, server, err);
    if (status != SL_OK)
        return status;
    sl_setting no_checks = {"hbase.table.sanity.checks", "false"};
    const sl_settings *layers[] = {&(sl_settings){&no_checks, 1, 1}, &server->opened_with.settings, settings};
    sl_server_config config;
    status = sl_server_config_init(&config, &server->env.memory, layers, SL_COUNT_OF(layers), err);
    if (status != SL_OK) {
        sl_server_config_destroy(&config);
        return sl_view_end(&view, status);
    }
    stop_engine(server);
    sl_server_config_destroy(&server->config);
    server->config = config;
    server->config.root_directory = server->opened_with.root_directory; /* no step decides where it writes */
    sl_clock_stop_at(&server->clock, SL_START_OF_TIME);
    if (server->directory.temporary) {
        sl_directory_close(&server->directory);
        status = sl_directory_open(&server->directory, &server->env, NULL, err);
    }
    if (status == SL_OK)
        status = start_engine(server, err);
    int64_t resume_time = sl_servers_resume_time(server->servers);
    if (resume_time > SL_START_OF_TIME && resume_time <= SL_END_OF_TIME)
        sl_clock_stop_at(&server->clock, resume_time);
    return sl_view_end(&view, status);
}

/* Drops a reference, and leaves. */
static void release(sl_server *server)
{
    bool last = --server->references == 0;
    sl_leave(server);
    if (!last)
        return;
    for (sl_listener *each; (each = server->region_listener.next);) {
        server->region_listener.next = each->next;
        sl_free(&server->env.memory, each);
    }
    sl_servers_free(server->servers);
    sl_filter_registry_free(server->filters);
    sl_server_config_destroy(&server->config);
    sl_server_config_destroy(&server->opened_with);
    pthread_mutex_destroy(&server->lock);
    sl_allocator memory = server->env.memory;
    sl_free(&memory, server);
}

/* These listeners wait for other threads, which may need the lock, and may add listeners meanwhile. */
static void announce_unlocked(sl_server *server, sl_event_kind kind)
{
    for (sl_listener *each = server->listeners.first; each; each = each->next) {
        if (!(each->wants & SL_WANTS(kind)))
            continue;
        sl_leave(server);
        each->hear(each, &(sl_event){.kind = kind});
        pthread_mutex_lock(&server->lock);
    }
}

void sl_server_close(sl_server *server)
{
    if (lock(server, NULL) != SL_OK)
        return;
    announce_unlocked(server, SL_SERVER_CLOSING);
    stop_engine(server);
    sl_directory_close(&server->directory);
    announce_unlocked(server, SL_SERVER_CLOSED);
    release(server);
}

uint64_t sl_client_scan_opened(sl_view *view)
{
    view->server->references++;
    return ++view->server->client_scans;
}

void sl_client_scan_answered(const sl_view *view, const sl_scan_request *scan, const sl_result *result,
                             sl_status status)
{
    sl_announce(&view->server->listeners, SL_CLIENT_ANSWERED, .scan = scan, .result = result,
                .status = status);
}

void sl_client_scan_closed(sl_view *view, uint64_t number)
{
    sl_announce(&view->server->listeners, SL_CLIENT_SCAN_CLOSED,
                .scan = &(sl_scan_request){.client_scan = number});
    release(view->server);
}
