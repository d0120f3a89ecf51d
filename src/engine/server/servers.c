#include "src/engine/server/state.h"
#include "store/shortcuts/shortcuts.h"

enum {
    USUAL_PORT = 16020,
};

/* A server's memory is kept when the cluster starts afresh, because other threads look at it without the
 * lock.
 */
static bool make_server(sl_region_servers *all)
{
    sl_region_server *server = sl_alloc_zeroed(&all->setup.env->memory, 1, sizeof *server);
    if (!server)
        return false;
    int number = all->made;
    server->member = (sl_member){.number = number, .port = USUAL_PORT + number};
    server->all = all;
    server->stores = number == 0 ? &all->host.stores : &server->own_stores;
    const sl_env *env = all->setup.env;
    *server->stores = (sl_store_context){.env = env,
                                         .memory = &env->memory,
                                         .shortcuts = &sl_all_shortcuts,
                                         .spare_memory = &all->host.spare_memory,
                                         .bloom_key.memory = &env->memory};
    all->host.spare_memory.memory = &env->memory;
    sl_list_init(&server->leases.open);
    all->items[number] = server;
    all->made++;
    return true;
}

sl_region_servers *sl_servers_new(sl_server_setup setup)
{
    sl_region_servers *all = sl_alloc_zeroed(&setup.env->memory, 1, sizeof *all);
    if (!all)
        return NULL;
    all->setup = setup;
    all->host.directory = setup.directory;
    if (make_server(all))
        return all;
    sl_servers_free(all);
    return NULL;
}

void sl_servers_free(sl_region_servers *servers)
{
    if (!servers)
        return;
    const sl_allocator *memory = &servers->setup.env->memory;
    for (int i = 0; i < servers->made; i++)
        sl_free(memory, servers->items[i]);
    sl_free(memory, servers);
}

static void count_move(sl_ledger *ledger, sl_cache_event event, sl_traffic traffic)
{
    ledger->blocks += event == SL_CACHE_INSERTED ? 1 : -1;
    ledger->by_traffic[traffic].of[SL_BLOCKS_LOST] += event == SL_CACHE_EVICTED;
}

static void listen_to_cache(void *context, const sl_cache_notice *notice)
{
    sl_region_server *server = context;
    const sl_region_servers *all = server->all;
    if (notice->event <= SL_CACHE_DROPPED) {
        sl_traffic traffic = all->call ? all->call->traffic : SL_OTHER_TRAFFIC;
        count_move(&server->ledger, notice->event, traffic);
        /* A dropped table's blocks stay until they are pushed out. */
        sl_table *owner = sl_map_find(all->setup.tables, sl_id_key(&notice->block->owner));
        if (owner)
            count_move(&owner->ledger, notice->event, traffic);
    }
    sl_announce(all->setup.listeners, SL_BLOCK_INSERTED + (sl_event_kind)notice->event, .call = all->call,
                .notice = notice);
}

static sl_cache *new_cache(sl_region_server *server)
{
    sl_cache *cache = sl_cache_new(server->stores->memory, &server->all->setup.config->cache);
    if (cache)
        sl_cache_listen(cache, listen_to_cache, server);
    return cache;
}

sl_status sl_add_server(sl_region_servers *servers, sl_error *err)
{
    int number = servers->count;
    if (number == SL_MOST_SERVERS)
        return sl_fail(err, SL_UNSUPPORTED, "there can be at most %d region servers", SL_MOST_SERVERS);
    if (number == servers->made && !make_server(servers))
        return sl_out_of_memory(err);
    sl_region_server *server = servers->items[number];
    sl_member *member = &server->member;
    sl_status status = sl_announce(servers->setup.listeners, SL_SERVER_ADDED, .member = member, .err = err);
    if (status != SL_OK)
        return status;
    if (!(server->stores->cache = new_cache(server)))
        return sl_out_of_memory(err);
    server->stores->sync_files = !servers->host.directory->temporary;
    server->ledger = (sl_ledger){0};
    server->counted_io = server->stores->io;
    server->counted_cache = (sl_cache_stats){0};
    member->state = SL_RUNNING;
    member->restarts = 0;
    member->decommissioned = member->forgotten = false;
    servers->count++;
    return SL_OK;
}

sl_status sl_servers_open(sl_region_servers *servers, sl_manifest *manifest, sl_error *err)
{
    servers->host.manifest = manifest;
    sl_status status = SL_OK;
    while (status == SL_OK && servers->count < servers->setup.config->servers)
        status = sl_add_server(servers, err);
    return status;
}

void sl_servers_close(sl_region_servers *servers)
{
    const sl_allocator *memory = servers->host.stores.memory;
    sl_free(memory, servers->row_times.slots);
    sl_free(memory, servers->row_times.chosen.items);
    servers->row_times = (sl_row_times){0};
    servers->of_lost_caches = (sl_counts){0};
    sl_map_free(&servers->host.regions, memory);
    sl_vector_free(memory, &servers->host.staged);
    sl_arena_free(&servers->host.spare_memory);
    for (; servers->count > 0; servers->count--) {
        sl_store_context *stores = servers->items[servers->count - 1]->stores;
        sl_cache_free(stores->cache);
        sl_buffer_free(&stores->bloom_key);
        stores->cache = NULL;
    }
}

sl_status sl_wipe_server(sl_region_servers *servers, int number, sl_error *err)
{
    sl_region_server *server = servers->items[number];
    sl_cache *empty = new_cache(server);
    if (!empty)
        return sl_out_of_memory(err);
    sl_leases_leave_region(server, NULL);
    sl_call_count_io(servers->call);
    sl_counts_add_cache(&servers->of_lost_caches, (sl_cache_stats){0}, server->counted_cache);
    sl_cache_announce_end(server->stores->cache);
    sl_cache_free(server->stores->cache);
    server->stores->cache = empty;
    server->counted_cache = (sl_cache_stats){0};
    memset(server->leases.closed, 0, sizeof server->leases.closed);
    return SL_OK;
}

sl_region_host *sl_servers_host(sl_region_servers *servers)
{
    return &servers->host;
}

uint64_t sl_last_scanner_id(const sl_region_servers *servers)
{
    return servers->setup.last_scanner_id;
}

int sl_server_count(const sl_region_servers *servers)
{
    return servers->count;
}

sl_member *sl_member_of(const sl_region_servers *servers, int number)
{
    return &servers->items[number]->member;
}

void sl_servers_interrupt(sl_region_servers *servers, bool on)
{
    for (int i = 0; i < servers->made; i++)
        servers->items[i]->stores->interrupted = on;
}

sl_status sl_check_server_number(const sl_region_servers *servers, int number, sl_error *err)
{
    if (number >= 0 && number < servers->count)
        return SL_OK;
    return sl_fail(err, SL_ILLEGAL_ARGUMENT, "there is no region server %d: they are numbered from 0 to %d",
                   number, servers->count - 1);
}

sl_status sl_check_server_answers(const sl_member *member, sl_error *err)
{
    sl_server_state state = member->state;
    if (state == SL_RUNNING)
        return SL_OK;
    return state == SL_STOPPED ? sl_fail(err, SL_REGION_SERVER_STOPPED, "Server %d stopping", member->number)
                               : sl_fail(err, SL_CONNECTION_CLOSED,
                                         "Connection closed: server %d has crashed", member->number);
}

const sl_cache *sl_cache_of(const sl_region_servers *servers, int number)
{
    return servers->items[number]->stores->cache;
}

size_t sl_scanner_count(const sl_region_servers *servers, int number)
{
    return servers->items[number]->leases.by_id.count;
}

int sl_server_of_scanner(const sl_region_servers *servers, uint64_t id)
{
    for (int i = 0; i < servers->count; i++) {
        const sl_leases *leases = &servers->items[i]->leases;
        if (sl_map_find(&leases->by_id, sl_id_key(&id)) || leases->closed[id % SL_REMEMBERED_CLOSES].id == id)
            return i;
    }
    return SL_ANY_SERVER;
}

sl_counts sl_read_counters(const sl_region_servers *servers, int number, sl_traffic traffic)
{
    sl_counts sum = {0};
    for (int i = 0; i < servers->count; i++) {
        sl_counts counts = sl_ledger_read(&servers->items[i]->ledger, traffic);
        if (number == SL_ANY_SERVER || number == i)
            sl_counts_add(&sum, &counts);
    }
    return sum;
}

void sl_reset_server_counters(sl_region_servers *servers, int number)
{
    for (int i = 0; i < servers->count; i++)
        if (number == SL_ANY_SERVER || number == i)
            sl_ledger_reset(&servers->items[i]->ledger);
}

void sl_drop_scanners(sl_region_servers *servers, int number)
{
    for (int i = 0; i < servers->count; i++)
        if (number == SL_ANY_SERVER || number == i)
            sl_leases_drop_all(servers->items[i]);
}

sl_counts sl_read_cache_counters(const sl_region_servers *servers)
{
    sl_counts counts = servers->of_lost_caches;
    for (int i = 0; i < servers->count; i++) {
        sl_counts_add_cache(&counts, (sl_cache_stats){0}, sl_cache_get_stats(sl_cache_of(servers, i)));
        counts.of[SL_BLOCKS] += (int64_t)sl_cache_block_count(sl_cache_of(servers, i));
    }
    return counts;
}
