#include "src/engine/server/server.h"

#include "src/engine/server/call.h"
#include "store/base/guest.h"
#include "store/shortcuts/shortcuts.h"

const char *sl_version(void)
{
    return PACKAGE_VERSION;
}

/* Everything that depends on the settings. The directory is open. */
static sl_status start_engine(sl_server *server, sl_error *err)
{
    sl_region_host *host = &server->host;
    host->stores = (sl_store_context){.env = &server->env,
                                      .shortcuts = &sl_all_shortcuts,
                                      .memory = server->memory,
                                      .cache = sl_cache_new(server->memory, &server->config.cache),
                                      .sync_files = !host->directory.temporary,
                                      .bloom_key = {.memory = server->memory}};
    if (!host->stores.cache)
        return sl_out_of_memory(err);
    sl_cache_listen(host->stores.cache, sl_count_cache_event, server);
    sl_filter_registry_seed(server->filters, (uint64_t)server->config.seed);
    server->ledger = (sl_ledger){0};
    server->traffic = SL_OTHER_TRAFFIC;

    sl_status status = sl_manifest_open(&host->directory, &host->manifest, err);
    if (status == SL_OK)
        status = sl_catalog_open(&server->catalog, host, &server->config, err);
    if (status == SL_OK)
        status = sl_row_times_recover(&server->row_times, host, server->clock.now, err);
    /* The last server on this directory may have written in this same millisecond. */
    server->row_times.every_row = server->catalog.tables.count > 0 ? server->clock.now : -1;
    server->running = status == SL_OK;
    return status;
}

static void stop_engine(sl_server *server)
{
    sl_region_host *host = &server->host;
    server->running = false;
    sl_row_times_clear(&server->row_times, server->memory);
    sl_leases_clear(&server->leases);
    sl_history_clear(&server->history, server->memory);
    sl_shake_clear(&server->shake, server->memory);
    sl_catalog_close(&server->catalog);
    sl_manifest_close(host->manifest);
    sl_cache_free(host->stores.cache);
    sl_attribution_clear(&server->attribution, server->memory);
    sl_buffer_free(&host->stores.bloom_key);
    host->manifest = NULL;
    host->stores.cache = NULL;
}

static sl_server *new_server(const sl_env *env)
{
    sl_server *server = sl_alloc_zeroed(&env->memory, 1, sizeof *server);
    if (!server)
        return NULL;
    server->env = *env;
    server->env.descriptors = &server->descriptors;
    server->fork_count = sl_fork_count();
    server->memory = server->leases.memory = &server->env.memory;
    server->references = 1;
    sl_clock_start(&server->clock, &server->env);
    /* This kind of mutex tells a filter's call back into the server from another thread's call. */
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&server->lock, &kind);
    pthread_mutexattr_destroy(&kind);
    return server;
}

sl_status sl_server_open_with(const sl_env *env, const char *directory, const sl_settings *settings,
                              sl_server **out, sl_error *err)
{
    *out = NULL;
    sl_server *server = new_server(env);
    if (!server)
        return sl_out_of_memory(err);
    server->filters = sl_filter_registry_new(server->memory, 0);
    sl_status status = server->filters ? SL_OK : sl_out_of_memory(err);
    if (status == SL_OK)
        status = sl_server_config_init(&server->opened_with, server->memory, &settings, 1, err);
    /* With their variables, so that a recording shows nothing of the environment. */
    if (status == SL_OK && settings &&
        !sl_settings_set_all(&server->opened_with.settings, &server->opened_with.arena, settings))
        status = sl_out_of_memory(err);
    if (status == SL_OK)
        status = sl_server_config_init(&server->config, server->memory, &settings, 1, err);
    if (status == SL_OK)
        status = sl_directory_open(&server->host.directory, &server->env, directory, err);
    if (status == SL_OK)
        status = start_engine(server, err);
    if (status == SL_OK)
        *out = server;
    else
        sl_server_close(server);
    return status;
}

static sl_status open_server(const char *directory, const char *const *assignments, sl_server **out,
                             sl_error *err)
{
    *out = NULL;
    sl_env env = sl_system_env();
    sl_arena arena = {.memory = &env.memory};
    sl_settings settings = {0};
    sl_status status = SL_OK;
    for (; assignments && *assignments && status == SL_OK; assignments++)
        status = sl_settings_assign(&settings, &arena, *assignments, err);
    if (status == SL_OK)
        status = sl_server_open_with(&env, directory, &settings, out, err);
    sl_vector_free(arena.memory, &settings);
    sl_arena_free(&arena);
    return status;
}

sl_status sl_server_open(const char *const *settings, sl_server **out, sl_error *err)
{
    return open_server(NULL, settings, out, err);
}

sl_status sl_server_open_directory(const char *directory, const char *const *settings, sl_server **out,
                                   sl_error *err)
{
    *out = NULL;
    if (!directory || !*directory)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the directory's name is empty");
    return open_server(directory, settings, out, err);
}

static sl_status restart(sl_server *server, const sl_settings *settings, sl_error *err)
{
    sl_setting no_checks = {"hbase.table.sanity.checks", "false"};
    const sl_settings *layers[] = {&(sl_settings){&no_checks, 1, 1}, &server->opened_with.settings, settings};
    sl_server_config config;
    sl_status status = sl_server_config_init(&config, server->memory, layers, SL_COUNT_OF(layers), err);
    if (status != SL_OK) {
        sl_server_config_destroy(&config);
        return status;
    }
    stop_engine(server);
    sl_server_config_destroy(&server->config);
    server->config = config;
    sl_clock_stop_at(&server->clock, SL_START_OF_TIME);
    sl_directory *directory = &server->host.directory;
    if (directory->temporary) {
        sl_directory_close(directory);
        status = sl_directory_open(directory, &server->env, NULL, err);
    }
    return status == SL_OK ? start_engine(server, err) : status;
}

sl_status sl_server_restart(sl_server *server, const sl_settings *settings, sl_error *err)
{
    sl_status status = sl_server_lock(server, err);
    if (status != SL_OK)
        return status;
    status = restart(server, settings, err);
    pthread_mutex_unlock(&server->lock);
    return status;
}

void sl_server_release_and_unlock(sl_server *server)
{
    bool last = --server->references == 0;
    pthread_mutex_unlock(&server->lock);
    if (!last)
        return;
    sl_filter_registry_free(server->filters);
    sl_server_config_destroy(&server->config);
    sl_server_config_destroy(&server->opened_with);
    pthread_mutex_destroy(&server->lock);
    sl_allocator memory = server->env.memory;
    sl_free(&memory, server);
}

void sl_server_close(sl_server *server)
{
    if (sl_server_lock(server, NULL) != SL_OK)
        return;
    if (server->doors) {
        pthread_mutex_unlock(&server->lock);
        server->close_doors(server->doors);
        pthread_mutex_lock(&server->lock);
    }
    stop_engine(server);
    sl_directory_close(&server->host.directory);
    pthread_mutex_unlock(&server->lock);
    if (server->session)
        server->free_session(server->session);
    pthread_mutex_lock(&server->lock);
    sl_server_release_and_unlock(server);
}

void sl_interrupt(sl_server *server, bool on)
{
    if (server)
        server->host.stores.interrupted = on;
}

sl_status sl_register_filter(sl_server *server, const char *name, const sl_custom_filter *callbacks,
                             void *context, sl_error *err)
{
    sl_call call;
    sl_status status = sl_call_begin(&call, server, err);
    if (status == SL_OK)
        status = sl_filter_registry_add(server->filters, name, callbacks, context, err);
    return sl_call_end(&call, status);
}
