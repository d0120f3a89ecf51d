/* The miss-ratio curve. HBase's caches are not stack algorithms, so each point is a run of its own. */
#include <inttypes.h>
#include <stdio.h>

#include "src/tools/report/run.h"

enum {
    OCTAVES = 7,
    MOST_CHOSEN_SIZES = OCTAVES + 3,
    SMALLEST_BUCKET_CACHE = 1 << 20,
};

static size_t add_size(int64_t *sizes, size_t count, int64_t size)
{
    size_t at;
    SL_SEARCH(at, count, sizes[at] < size);
    if (size == 0 || (at < count && sizes[at] == size))
        return count;
    memmove(sizes + at + 1, sizes + at, (count - at) * sizeof *sizes);
    sizes[at] = size;
    return count + 1;
}

/* Powers of two up to one that holds every block with room to spare, and the run's own size. */
static size_t choose_sizes(const sl_run *run, int64_t sizes[MOST_CHOSEN_SIZES])
{
    int64_t total = 0, largest = 0, top = 1;
    for (size_t i = 0; i < run->seen->blocks.count; i++) {
        int64_t weight = (int64_t)run->seen->blocks.items[i]->lru_weight;
        total += weight;
        largest = weight > largest ? weight : largest;
    }
    while (top < total + total / 2 || top < SMALLEST_BUCKET_CACHE)
        top *= 2;
    size_t count = 0;
    for (int octave = 0; octave <= OCTAVES && top >> octave > largest; octave++)
        count = add_size(sizes, count, top >> octave);
    return add_size(sizes, count, run->cache.bytes);
}

/* With all 14 of HBase's size classes no bucket cache is smaller than 29 MiB, so keep those that are used. */
static void choose_size_classes(sl_run *run)
{
    size_t length = 0;
    for (int32_t last = 0, next = 0;; last = next, next = 0) {
        for (size_t i = 0; i < run->seen->blocks.count; i++) {
            const sl_seen_block *block = run->seen->blocks.items[i];
            int32_t size = block->kind == SL_KIND_DATA ? sl_default_bucket_size(block->size) : 0;
            if (size > last && (next == 0 || size < next))
                next = size;
        }
        if (next == 0)
            return;
        length += (size_t)snprintf(run->size_classes + length, sizeof run->size_classes - length,
                                   "%s%" PRId32, length ? "," : "", next);
    }
}

static sl_status add_point(sl_run *run, sl_cache_choice cache, sl_error *err)
{
    const sl_observation *seen = run->seen;
    sl_curve_point point = {cache, seen->whole.gets, seen->whole.scans, seen->read_again};
    bool is_own = cache.kind == run->cache.kind && cache.bytes == run->cache.bytes;
    sl_status status = is_own ? SL_OK : sl_run_with_cache(run, cache, &point, err);
    if (status == SL_OK && !sl_vector_push(&run->options->env.memory, &run->curve, point))
        return sl_out_of_memory(err);
    return status == SL_END ? SL_OK : status;
}

sl_status sl_run_find_curve(sl_run *run, sl_error *err)
{
    if (sl_usage_blocks(run->seen->whole.gets) + sl_usage_blocks(run->seen->whole.scans) == 0)
        return SL_OK;
    int64_t chosen[MOST_CHOSEN_SIZES];
    const sl_report_options *options = run->options;
    const int64_t *sizes = options->size_count ? options->sizes : chosen;
    size_t count = options->size_count ? options->size_count : choose_sizes(run, chosen);
    if (run->cache.kind != SL_BUCKET_CACHE)
        choose_size_classes(run);
    sl_status status = SL_OK;
    for (sl_cache_kind kind = 0; kind < SL_CACHE_KIND_COUNT; kind++)
        for (size_t i = 0; i < count && status == SL_OK; i++)
            status = add_point(run, (sl_cache_choice){kind, sizes[i]}, err);
    return status;
}
