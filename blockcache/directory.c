#include "blockcache/directory.h"

void sl_cache_directory_init(sl_cache_directory *directory, const sl_allocator *memory)
{
    *directory = (sl_cache_directory){.memory = memory};
    sl_pool_init(&directory->pool, memory);
}

void sl_cache_directory_free(sl_cache_directory *directory)
{
    for (size_t i = 0; i < directory->entries.chain_count; i++) {
        for (sl_key_node *node = directory->entries.chains[i], *next; node; node = next) {
            next = node->next;
            sl_cache_directory_destroy(directory, (sl_cache_entry *)node);
        }
    }
    sl_pool_free(&directory->pool);
}

sl_cache_entry *sl_cache_directory_find(const sl_cache_directory *directory, sl_block_key key)
{
    return (sl_cache_entry *)sl_key_table_find(&directory->entries, key);
}

sl_cached_file *sl_cache_directory_file(const sl_cache_directory *directory, uint64_t file)
{
    return (sl_cached_file *)sl_key_table_find(&directory->files, (sl_block_key){.file = file});
}

static sl_cached_file *find_or_add_file(sl_cache_directory *directory, uint64_t id)
{
    sl_cached_file *file = sl_cache_directory_file(directory, id);
    if (file)
        return file;
    if (!sl_key_table_reserve(&directory->files, &directory->pool.memory))
        return NULL;
    file = sl_alloc(&directory->pool.memory, sizeof *file);
    if (!file)
        return NULL;
    *file = (sl_cached_file){.node.key.file = id};
    sl_list_init(&file->entries);
    sl_key_table_add(&directory->files, &file->node);
    return file;
}

sl_cache_entry *sl_cache_directory_add(sl_cache_directory *directory, sl_cached_block *block)
{
    if (!sl_key_table_reserve(&directory->entries, &directory->pool.memory))
        return NULL;
    sl_cache_entry *entry = sl_alloc(directory->memory, sizeof *entry);
    sl_cached_file *file = entry ? find_or_add_file(directory, block->key.file) : NULL;
    if (!file) {
        sl_free(directory->memory, entry);
        return NULL;
    }
    *entry = (sl_cache_entry){.node.key = block->key, .block = block, .file = file};
    sl_key_table_add(&directory->entries, &entry->node);
    sl_list_append(&file->entries, &entry->in_file);
    block->entry = entry;
    block->references++;
    directory->real_size += block->real_size;
    return entry;
}

void sl_cache_directory_report(sl_cache_directory *directory, sl_cache_event event,
                               const sl_cache_entry *entry)
{
    directory->evicted += event == SL_CACHE_EVICTED;
    sl_cache_directory_tell(directory, event, entry->block->key, entry->block);
}

void sl_cache_directory_unlist(sl_cache_directory *directory, sl_cache_entry *entry)
{
    sl_key_table_remove(&directory->entries, &entry->node);
    sl_unlink(&entry->in_file);
    sl_cache_directory_tidy(directory, entry->file);
    entry->file = NULL;
}

void sl_cache_directory_destroy(sl_cache_directory *directory, sl_cache_entry *entry)
{
    directory->real_size -= entry->block->real_size;
    entry->block->entry = NULL;
    sl_cached_block_unreference(entry->block);
    sl_free(directory->memory, entry);
}

void sl_cache_directory_tidy(sl_cache_directory *directory, sl_cached_file *file)
{
    if (file->fully_prefetched || !sl_list_is_empty(&file->entries))
        return;
    sl_key_table_remove(&directory->files, &file->node);
    sl_free(&directory->pool.memory, file);
}
