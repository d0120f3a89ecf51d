#include "src/engine/server/call.h"

#include "src/engine/schema/names.h"
#include "store/base/guest.h"

sl_status sl_server_lock(sl_server *server, sl_error *err)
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

sl_status sl_call_begin(sl_call *call, sl_server *server, sl_error *err)
{
    *call = (sl_call){0};
    sl_status status = sl_server_lock(server, err);
    if (status != SL_OK)
        return status;
    if (!server->running) {
        pthread_mutex_unlock(&server->lock);
        return sl_fail(err, SL_ILLEGAL_STATE, "the server is closed");
    }
    server->traffic = SL_OTHER_TRAFFIC;
    server->scanner_id = 0;
    call->server = server;
    call->now = sl_clock_read(&server->clock);
    call->io = server->host.stores.io;
    call->cache = sl_cache_get_stats(server->host.stores.cache);
    if (server->config.lease_ms > 0)
        sl_leases_expire(&server->leases, server->clock.passed - server->config.lease_ms);
    return SL_OK;
}

sl_status sl_call_find_table(sl_call *call, const char *table, sl_table_state state, sl_error *err)
{
    call->table = table ? sl_catalog_table(&call->server->catalog, table) : NULL;
    if (!call->table) {
        sl_status status = sl_check_table_name(table, err);
        return status != SL_OK ? status : sl_fail(err, SL_TABLE_NOT_FOUND, "table %s does not exist", table);
    }
    if (state == SL_ENABLED && !call->table->enabled)
        return sl_fail(err, SL_TABLE_NOT_ENABLED, "table %s is disabled", table);
    if (state == SL_DISABLED && call->table->enabled)
        return sl_fail(err, SL_TABLE_NOT_DISABLED, "table %s is enabled", table);
    return SL_OK;
}

sl_status sl_call_begin_on(sl_call *call, sl_server *server, const char *table, sl_table_state state,
                           sl_error *err)
{
    sl_status status = sl_call_begin(call, server, err);
    return status == SL_OK ? sl_call_find_table(call, table, state, err) : status;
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

void sl_call_count_budget(sl_call *call, const sl_scanner_context *budget)
{
    call->counts.of[SL_ROWS_SCANNED] += (int64_t)budget->rows_scanned;
    call->counts.of[SL_ROWS_FILTERED] += (int64_t)budget->rows_filtered;
    call->counts.of[SL_BLOCK_BYTES_SCANNED] += budget->block_bytes;
}

/* Every call comes here, and the compiler adds several counters at once only if it is told this much. */
static inline void book(sl_counts *restrict ledger, const sl_counts *restrict counts)
{
#pragma GCC unroll SL_COUNTER_COUNT
    for (int i = 0; i < SL_COUNTER_COUNT; i++)
        ledger->of[i] += counts->of[i];
}

void sl_call_end_counted(sl_call *call)
{
    sl_server *server = call->server;
    book(&server->ledger.by_traffic[server->traffic], &call->counts);
    if (call->table)
        book(&call->table->ledger.by_traffic[server->traffic], &call->counts);
    pthread_mutex_unlock(&server->lock);
}

sl_status sl_call_end(sl_call *call, sl_status status)
{
    if (call->server) {
        sl_call_count_io(call);
        sl_call_end_counted(call);
    }
    return status;
}
