/* What the cache holds, by key and by file. Which blocks come and go is for its policies to say. */
#ifndef BLOCKCACHE_DIRECTORY_H
#define BLOCKCACHE_DIRECTORY_H

#include "blockcache/cache.h"
#include "blockcache/key_table.h"
#include "blockcache/pool.h"

typedef struct sl_cached_file {
    sl_key_node node; /* first; its offset is 0 */
    sl_list entries;
    bool fully_prefetched; /* keeps the record alive when it has no entries */
} sl_cached_file;

typedef struct sl_cache_entry {
    sl_key_node node;       /* first */
    sl_cached_block *block; /* the entry owns a reference */
    sl_cached_file *file;   /* NULL once the entry is unlisted */
    sl_link in_file;

    /* The rest is its policy's. */
    struct sl_priority_group *group;
    sl_link in_group;
    int64_t weight;
    sl_priority priority;
    uint32_t pins;

    struct sl_bucket *bucket; /* NULL unless it is in the bucket cache */
    sl_link in_bucket;
} sl_cache_entry;

typedef struct sl_cache_directory {
    const sl_allocator *memory; /* of the entries */
    sl_pool pool;               /* of all else */
    sl_key_table entries, files;
    uint64_t evicted;
    size_t real_size;                 /* of all entries' blocks */
    const sl_cached_block *inserting; /* during an insert */
    sl_cache_listener listener;
    void *listener_context;
} sl_cache_directory;

void sl_cache_directory_init(sl_cache_directory *directory, const sl_allocator *memory);

/* Destroys every listed entry. */
void sl_cache_directory_free(sl_cache_directory *directory);

sl_cache_entry *sl_cache_directory_find(const sl_cache_directory *directory, sl_block_key key);
sl_cached_file *sl_cache_directory_file(const sl_cache_directory *directory, uint64_t file);

/* Lists a new entry for the block. NULL when memory has run out, and then nothing has changed. */
sl_cache_entry *sl_cache_directory_add(sl_cache_directory *directory, sl_cached_block *block);

static inline void sl_cache_directory_tell(const sl_cache_directory *directory, sl_cache_event event,
                                           sl_block_key key, sl_cached_block *block)
{
    if (directory->listener)
        directory->listener(
            directory->listener_context,
            &(sl_cache_notice){event, key, block, directory->inserting ? directory->inserting : block});
}

/* Tells the listener, and counts an eviction. */
void sl_cache_directory_report(sl_cache_directory *directory, sl_cache_event event,
                               const sl_cache_entry *entry);

/* Makes the entry impossible to find. It lives on until it is destroyed. */
void sl_cache_directory_unlist(sl_cache_directory *directory, sl_cache_entry *entry);
void sl_cache_directory_destroy(sl_cache_directory *directory, sl_cache_entry *entry);

/* Frees the file's record if nothing needs it any more. */
void sl_cache_directory_tidy(sl_cache_directory *directory, sl_cached_file *file);

/* A large cache mostly waits for memory. This asks for a block, and for the struct around it. */
static inline void sl_cached_block_expect(const sl_cached_block *block)
{
    sl_prefetch(block, 256);
}

static inline void sl_cached_block_unreference(sl_cached_block *block)
{
    if (--block->references == 0)
        block->destroy(block);
}

#endif
