#include "src/engine/schema/names.h"
#include "src/engine/server/state.h"
#include "store/shortcuts/shortcuts.h"

sl_region_server *sl_region_server_new(sl_server_setup setup)
{
    const sl_allocator *memory = &setup.env->memory;
    sl_region_server *server = sl_alloc_zeroed(memory, 1, sizeof *server);
    if (!server)
        return NULL;
    server->setup = setup;
    server->host.directory = setup.directory;
    server->host.stores = (sl_store_context){
        .env = setup.env, .memory = memory, .shortcuts = &sl_all_shortcuts, .bloom_key.memory = memory};
    sl_list_init(&server->leases.open);
    return server;
}

static void count_move(sl_ledger *ledger, sl_cache_event event, sl_traffic traffic)
{
    ledger->blocks += event == SL_CACHE_INSERTED ? 1 : -1;
    ledger->by_traffic[traffic].of[SL_BLOCKS_LOST] += event == SL_CACHE_EVICTED;
}

static void listen_to_cache(void *context, const sl_cache_notice *notice)
{
    sl_region_server *server = context;
    if (notice->event <= SL_CACHE_DROPPED) {
        sl_traffic traffic = server->call ? server->call->traffic : SL_OTHER_TRAFFIC;
        count_move(&server->ledger, notice->event, traffic);
        /* A dropped table's blocks stay until they are pushed out. */
        sl_table *owner = sl_map_find(server->setup.tables, sl_id_key(&notice->block->owner));
        if (owner)
            count_move(&owner->ledger, notice->event, traffic);
    }
    sl_announce(server->setup.listeners, SL_BLOCK_INSERTED + (sl_event_kind)notice->event,
                .call = server->call, .notice = notice);
}

sl_status sl_region_server_start(sl_region_server *server, sl_manifest *manifest, sl_error *err)
{
    sl_store_context *stores = &server->host.stores;
    server->host.manifest = manifest;
    server->ledger = (sl_ledger){0};
    stores->sync_files = !server->host.directory->temporary;
    if (!(stores->cache = sl_cache_new(stores->memory, &server->setup.config->cache)))
        return sl_out_of_memory(err);
    sl_cache_listen(stores->cache, listen_to_cache, server);
    return SL_OK;
}

void sl_region_server_stop(sl_region_server *server)
{
    sl_store_context *stores = &server->host.stores;
    sl_free(stores->memory, server->row_times.slots);
    sl_free(stores->memory, server->row_times.chosen.items);
    server->row_times = (sl_row_times){0};
    sl_map_free(&server->host.regions, stores->memory);
    sl_vector_free(stores->memory, &server->host.staged);
    sl_cache_free(stores->cache);
    sl_buffer_free(&stores->bloom_key);
    stores->cache = NULL;
}

sl_region_host *sl_region_server_host(sl_region_server *server)
{
    return &server->host;
}

sl_ledger *sl_region_server_ledger(sl_region_server *server)
{
    return &server->ledger;
}

uint64_t sl_last_scanner_id(const sl_region_server *server)
{
    return server->setup.last_scanner_id;
}

void sl_call_begin(sl_call *call)
{
    sl_region_server *server = call->server;
    server->call = call;
    call->setup = &server->setup;
    call->memory = server->host.stores.memory;
    call->traffic = SL_OTHER_TRAFFIC;
    call->io = server->host.stores.io;
    call->blocks_before = (int64_t)sl_cache_block_count(server->host.stores.cache);
    call->cache = sl_cache_get_stats(server->host.stores.cache);
    int64_t lease_ms = server->setup.config->lease_ms;
    if (lease_ms > 0 && server->leases.oldest_renewal < call->uptime - lease_ms)
        sl_leases_expire(server, call->uptime - lease_ms);
}

sl_status sl_call_check_table(const sl_call *call, sl_table_state state, sl_error *err)
{
    const char *name = call->table_name;
    if (!call->table) {
        sl_status status = sl_check_table_name(name, err);
        return status != SL_OK ? status : sl_fail(err, SL_TABLE_NOT_FOUND, "table %s does not exist", name);
    }
    if (state == SL_ENABLED && !call->table->enabled)
        return sl_fail(err, SL_TABLE_NOT_ENABLED, "table %s is disabled", name);
    if (state == SL_DISABLED && call->table->enabled)
        return sl_fail(err, SL_TABLE_NOT_DISABLED, "table %s is enabled", name);
    return SL_OK;
}

void sl_call_count_io(sl_call *call)
{
    const sl_store_context *stores = &call->server->host.stores;
    int64_t *counts = call->counts.of;
    counts[SL_BLOCK_READ_OPS_COUNT] += (int64_t)(stores->io.block_reads - call->io.block_reads);
    counts[SL_BYTES_READ_FROM_FS] += (int64_t)(stores->io.file_bytes - call->io.file_bytes);
    counts[SL_BYTES_READ_FROM_BLOCK_CACHE] += (int64_t)(stores->io.cache_bytes - call->io.cache_bytes);
    counts[SL_BYTES_READ_FROM_MEMSTORE] += (int64_t)(stores->io.memstore_bytes - call->io.memstore_bytes);
    sl_cache_stats cache = sl_cache_get_stats(stores->cache);
    sl_counts_add_cache(&call->counts, call->cache, cache);
    call->io = stores->io;
    call->cache = cache;
}

void sl_call_count_progress(sl_call *call, const sl_scanner_context *context)
{
    call->counts.of[SL_ROWS_SCANNED] += (int64_t)context->rows_scanned;
    call->counts.of[SL_ROWS_FILTERED] += (int64_t)context->rows_filtered;
    call->counts.of[SL_BLOCK_BYTES_SCANNED] += context->block_bytes;
}

void sl_call_end(sl_call *call)
{
    sl_call_count_io(call);
    sl_counts_add(&call->server->ledger.by_traffic[call->traffic], &call->counts);
    if (call->table)
        sl_counts_add(&call->table->ledger.by_traffic[call->traffic], &call->counts);
    call->counts.of[SL_BLOCKS] =
        (int64_t)sl_cache_block_count(call->server->host.stores.cache) - call->blocks_before;
    call->server->call = NULL;
}
