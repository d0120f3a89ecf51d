/* The keys of a block lie far apart in memory, so each step of a binary search waits for the processor's
 * cache. Eight bytes of every few rows, side by side, narrow the search to a few keys first. */
#include "store/shortcuts/shortcuts.h"

enum {
    CELL_SHIFT = 4, /* every 16th cell is sampled, every 4th entry of an index block, and all of the root */
    ENTRY_SHIFT = 2,
    CACHE_LINE = 64,
    USUAL_SAMPLE_BYTES = 1024,
    MOST_PREFETCHED_BYTES = 2048,
};

/* Where a root entry's block lay in memory when it was last searched: its entry in the cache, the block and
 * its samples. A get would wait for each of these in turn. They may have been freed since, so they are only
 * ever prefetched. */
typedef struct whereabouts {
    const void *entry, *block, *samples;
} whereabouts;

/* A sample is the eight bytes after the prefix that all the rows share. An array follows the samples: for the
 * root, the whereabouts of each; for a data block, the offset of each sampled cell and then of its end. */
typedef struct sl_key_samples {
    whereabouts *last_sought; /* in the root's samples: those of the entry that was just found */
    size_t count, prefix_size;
    const uint8_t *prefix;
    uint64_t samples[];
} sl_key_samples;

/* Padded with zeroes, so that a later row never has a smaller sample. */
static uint64_t sample_of(sl_bytes row, size_t prefix_size)
{
    if (row.size >= prefix_size + 8)
        return sl_load_u64(row.data + prefix_size);
    uint64_t sample = 0;
    for (size_t at = prefix_size; at < row.size; at++)
        sample |= (uint64_t)row.data[at] << (56 - 8 * (at - prefix_size));
    return sample;
}

static sl_bytes row_at(const sl_store_file *file, const sl_block *block, size_t at)
{
    if (!block)
        return sl_key_row(file->hfile->root[at].key.data);
    return sl_key_row(
        (block->type == SL_BLOCK_DATA ? sl_block_key_at(block, at) : sl_block_entry(block, at).key).data);
}

/* NULL when memory has run out, and then the search is only slower. */
__attribute__((noinline)) static sl_key_samples *
take_samples(const sl_store_file *file, const sl_block *block, size_t keys, unsigned shift)
{
    size_t count = ((keys - 1) >> shift) + 1, shared = 0;
    sl_bytes first = row_at(file, block, 0), last = row_at(file, block, keys - 1);
    while (shared < first.size && shared < last.size && first.data[shared] == last.data[shared])
        shared++;
    size_t size = sizeof(sl_key_samples) + count * sizeof(uint64_t) +
                  (block ? (count + 1) * sizeof(uint32_t) : count * sizeof(whereabouts));
    sl_key_samples *taken = sl_alloc_zeroed(block ? block->memory : file->context->memory, 1, size + shared);
    if (!taken)
        return NULL;
    *taken = (sl_key_samples){.count = count, .prefix_size = shared, .prefix = (uint8_t *)taken + size};
    sl_copy((uint8_t *)taken + size, first.data, shared);
    for (size_t i = 0; i < count; i++)
        taken->samples[i] = sample_of(row_at(file, block, i << shift), shared);
    for (size_t i = 0; block && block->type == SL_BLOCK_DATA && i <= count; i++)
        ((uint32_t *)(taken->samples + count))[i] = block->cell_offsets[i < count ? i << shift : keys];
    return taken;
}

/* Asks for the bytes all at once, so that a search among them waits only once. GCC drops a call to a
 * function that only prefetches, so this must be inlined. */
static SL_ALWAYS_INLINE void prefetch(const void *start, size_t size)
{
    if (size > MOST_PREFETCHED_BYTES)
        return;
#pragma GCC unroll 4
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const uint8_t *)start + at);
}

/* Without a branch that depends on the samples, which no processor could predict. */
static size_t count_below(const uint64_t *samples, size_t count, uint64_t sample)
{
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += samples[low + count / 2 - 1] < sample ? count / 2 : 0;
    return low + (samples[low] < sample);
}

/* The samples from `first` up to `end` are like the row's. False if the row lacks the prefix. */
static inline bool find_samples(const sl_key_samples *in, sl_bytes row, sl_range *alike)
{
    if (!sl_bytes_start_with(row, (sl_bytes){in->prefix, in->prefix_size}))
        return false;
    const uint64_t *samples = in->samples;
    uint64_t sample = sample_of(row, in->prefix_size);
    size_t count = in->count, below = count_below(samples, count, sample), up_to = below;
    if (up_to < count && samples[up_to] == sample)
        up_to++;
    if (up_to < count && samples[up_to] == sample)
        up_to =
            sample == UINT64_MAX ? count : up_to + count_below(samples + up_to, count - up_to, sample + 1);
    *alike = (sl_range){below, up_to};
    return true;
}

static whereabouts *whereabouts_in(sl_key_samples *root)
{
    return (whereabouts *)(root->samples + root->count);
}

/* A search of the root is followed by one of the block that it names. */
static void note_whereabouts(sl_key_samples *root, const sl_block *block)
{
    if (!root || !root->last_sought)
        return;
    *root->last_sought = (whereabouts){block->cached.entry, block, block->key_samples};
    root->last_sought = NULL;
}

sl_range sl_narrow_keys(sl_store_file *file, sl_block *block, size_t keys, sl_bytes row)
{
    bool of_cells = block && block->type == SL_BLOCK_DATA;
    unsigned shift = of_cells ? CELL_SHIFT : block ? ENTRY_SHIFT : 0;
    sl_key_samples **kept = block ? &block->key_samples : &file->root_samples;
    if (!*kept && (keys <= 1U << shift || !(*kept = take_samples(file, block, keys, shift))))
        return (sl_range){0, keys};
    sl_key_samples *taken = *kept;
    size_t count = ((keys - 1) >> shift) + 1;
    if (block) {
        prefetch(taken, sizeof *taken + count * (sizeof(uint64_t) + sizeof(uint32_t)) + CACHE_LINE);
        note_whereabouts(file->root_samples, block);
    }
    sl_range alike;
    if (!find_samples(taken, row, &alike))
        return (sl_range){0, keys};
    size_t before = alike.first > 0 ? alike.first - 1 : 0;
    if (!block && alike.end > 0)
        taken->last_sought = &whereabouts_in(taken)[alike.end - 1];
    if (of_cells) {
        const uint32_t *starts = (const uint32_t *)(taken->samples + count);
        prefetch(block->cell_offsets + (before << shift), 2 * CACHE_LINE);
        prefetch(block->data.data + starts[before], starts[alike.end] - starts[before] + 6 * CACHE_LINE);
    }
    file->context->shortcuts_taken[SL_KEY_SAMPLES]++;
    return (sl_range){alike.first > 0 ? (before << shift) + 1 : 0,
                      alike.end < count ? alike.end << shift : keys};
}

void sl_expect_row(const sl_store_file *file, sl_bytes row)
{
    sl_range alike;
    if (!file->root_samples || !find_samples(file->root_samples, row, &alike) || alike.end == 0)
        return;
    const whereabouts *was = &whereabouts_in(file->root_samples)[alike.end - 1];
    __builtin_prefetch(&file->hfile->root[alike.end - 1]);
    if (!was->block)
        return;
    prefetch(was->entry ? was->entry : was->block, 2 * CACHE_LINE);
    prefetch(was->block, sizeof(sl_block) + CACHE_LINE);
    prefetch(was->samples, USUAL_SAMPLE_BYTES);
}
