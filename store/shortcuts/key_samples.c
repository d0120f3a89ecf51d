/* The keys of a block lie far apart in memory, so each step of a binary search waits for the processor's
 * cache. Eight bytes of every few rows, side by side, narrow the search to a few keys first. */
#include "store/shortcuts/shortcuts.h"

enum {
    CELL_SHIFT = 4, /* every 16th cell is sampled, every 4th entry of an index block, and all of the root */
    ENTRY_SHIFT = 2,
    CACHE_LINE = 64,
    MOST_PREFETCHED_BYTES = 2048,
};

/* The prefix that all the rows share follows the samples, which are the eight bytes after it. */
typedef struct sl_key_samples {
    size_t prefix_size;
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
    sl_key_samples *taken = sl_alloc(block ? block->memory : file->context->memory,
                                     sizeof *taken + count * sizeof(uint64_t) + shared);
    if (!taken)
        return NULL;
    taken->prefix_size = shared;
    sl_copy((uint8_t *)(taken->samples + count), first.data, shared);
    for (size_t i = 0; i < count; i++)
        taken->samples[i] = sample_of(row_at(file, block, i << shift), shared);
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

sl_range sl_narrow_keys(sl_store_file *file, sl_block *block, size_t keys, sl_bytes row)
{
    bool of_cells = block && block->type == SL_BLOCK_DATA;
    unsigned shift = of_cells ? CELL_SHIFT : block ? ENTRY_SHIFT : 0;
    sl_key_samples **kept = block ? &block->key_samples : &file->root_samples;
    if (!*kept && (keys <= 1U << shift || !(*kept = take_samples(file, block, keys, shift))))
        return (sl_range){0, keys};
    const uint64_t *samples = (*kept)->samples;
    size_t count = ((keys - 1) >> shift) + 1;
    prefetch(samples, count * sizeof *samples);
    sl_bytes prefix = {(const uint8_t *)(samples + count), (*kept)->prefix_size};
    if (!sl_bytes_start_with(row, prefix))
        return (sl_range){0, keys};

    uint64_t sample = sample_of(row, prefix.size);
    size_t below = count_below(samples, count, sample), up_to = below;
    if (up_to < count && samples[up_to] == sample)
        up_to++;
    if (up_to < count && samples[up_to] == sample)
        up_to =
            sample == UINT64_MAX ? count : up_to + count_below(samples + up_to, count - up_to, sample + 1);
    sl_range range = {below > 0 ? ((below - 1) << shift) + 1 : 0, up_to < count ? up_to << shift : keys};
    if (of_cells) {
        size_t start = block->cell_offsets[range.first];
        prefetch(block->data.data + start, block->cell_offsets[range.end] - start + CACHE_LINE);
    }
    file->context->shortcuts_taken[SL_KEY_SAMPLES]++;
    return range;
}
