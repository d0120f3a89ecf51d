#include "store/store.h"

#include "store/read/half_file.h"
#include "store/read/store_scanner.h"
#include "store/shortcuts/shortcuts.h"

sl_store *sl_store_new(sl_store_context *context, const sl_family *family)
{
    sl_store *store = sl_alloc(context->memory, sizeof *store);
    if (!store)
        return NULL;
    *store = (sl_store){.context = context, .family = *family};
    sl_list_init(&store->scanners);
    return store;
}

void sl_store_free(sl_store *store)
{
    if (!store)
        return;
    const sl_allocator *memory = store->context->memory;
    while (store->compacted.count > 0)
        sl_store_file_delete(store->compacted.items[--store->compacted.count]);
    for (size_t i = 0; i < store->files.count; i++)
        sl_store_file_close(store->files.items[i]);
    sl_vector_free(memory, &store->files);
    sl_vector_free(memory, &store->compacted);
    sl_vector_free(memory, &store->leaked_files);
    sl_memstore_release(store->memstore);
    sl_free(memory, store);
}

void sl_store_delete(sl_store *store)
{
    while (store->files.count > 0)
        sl_store_file_delete(store->files.items[--store->files.count]);
    sl_store_free(store);
}

sl_memstore_node *sl_store_prepare(sl_store *store, const sl_cell *cell)
{
    if (!store->memstore) {
        store->memstore =
            sl_memstore_new(store->context->memory, store->family.row_order, store->family.chunks);
        if (!store->memstore)
            return NULL;
        store->memstore->arena.spare = store->context->spare_memory;
    }
    return sl_memstore_prepare(store->memstore, cell);
}

sl_status sl_store_reserve(sl_store *store, size_t new_files, sl_error *err)
{
    const sl_allocator *memory = store->context->memory;
    bool reserved = sl_vector_reserve(memory, &store->files, new_files) &&
                    sl_vector_reserve(memory, &store->compacted, store->files.count);
    return reserved ? SL_OK : sl_out_of_memory(err);
}

/* Among files of one sequence id, HBase takes the larger for the older. */
static bool is_newer(const sl_store_file *a, const sl_store_file *b)
{
    if (a->sequence_id != b->sequence_id)
        return a->sequence_id > b->sequence_id;
    const sl_hfile *left = a->hfile, *right = b->hfile;
    if (left->size != right->size)
        return left->size < right->size;
    return left->bulk_load_time != right->bulk_load_time ? left->bulk_load_time > right->bulk_load_time
                                                         : a->id > b->id;
}

void sl_store_add_file(sl_store *store, sl_store_file *file)
{
    size_t at = store->files.count;
    while (at > 0 && is_newer(store->files.items[at - 1], file))
        at--;
    sl_vector_insert(&store->files, at, file);
    sl_update_file_bounds(&store->files, at); /* Shortcut */
}

void sl_store_retire_files(sl_store *store, const sl_store_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        size_t at = 0;
        while (store->files.items[at] != files->items[i])
            at++;
        sl_vector_remove(&store->files, at);
        store->compacted.items[store->compacted.count++] = files->items[i];
    }
    sl_update_file_bounds(&store->files, 0); /* Shortcut */
}

void sl_store_finish_flush(sl_store *store, sl_store_file *file)
{
    sl_store_add_file(store, file);
    file->leaked = store->has_leaked_scanner;
    sl_memstore_release(store->memstore);
    store->memstore = NULL;
    for (sl_link *link = store->scanners.ends.next; link != &store->scanners.ends; link = link->next)
        sl_sources_note_flush(&SL_MEMBER_OF(link, sl_store_scanner, in_store)->sources, file);
}

static void evict_on_close(sl_store_file *file)
{
    if (sl_store_file_is_half(file))
        sl_half_file_evict(file);
    else
        sl_store_file_evict(file);
}

void sl_store_sweep(sl_store *store)
{
    for (size_t i = store->compacted.count; i-- > 0;) {
        sl_store_file *file = store->compacted.items[i];
        if (file->cursors > 0)
            continue;
        if (!file->leaked ||
            !sl_vector_push(store->context->memory, &store->leaked_files, file->info.cache_id))
            evict_on_close(file);
        sl_store_file_delete(file);
        sl_vector_remove(&store->compacted, i);
    }
}

size_t sl_store_evict(const sl_store *store)
{
    size_t blocks = 0;
    for (size_t i = 0; i < store->files.count; i++) {
        const sl_store_file *file = store->files.items[i];
        if (sl_store_file_is_half(file) || !file->info.linked)
            blocks += sl_store_file_evict(file);
    }
    return blocks;
}

void sl_store_go_offline(sl_store *store, bool evict)
{
    sl_store_sweep(store);
    while (store->leaked_files.count > 0)
        sl_cache_remove_file(store->context->cache, store->leaked_files.items[--store->leaked_files.count]);
    for (size_t i = 0; evict && i < store->files.count; i++)
        evict_on_close(store->files.items[i]);
}

void sl_store_go_online(sl_store *store)
{
    store->has_leaked_scanner = false;
    for (size_t i = 0; i < store->files.count; i++) {
        store->files.items[i]->shared_handle = SL_NEW_FILE_HANDLE;
        store->files.items[i]->leaked = false;
        if (sl_store_file_is_half(store->files.items[i]))
            sl_half_file_warm(store->files.items[i]);
        sl_store_file_prefetch(store->files.items[i]);
    }
}

void sl_store_set_context(sl_store *store, sl_store_context *context)
{
    store->context = context;
    for (size_t i = 0; i < store->files.count; i++)
        store->files.items[i]->context = context;
    for (size_t i = 0; i < store->compacted.count; i++)
        store->compacted.items[i]->context = context;
}
