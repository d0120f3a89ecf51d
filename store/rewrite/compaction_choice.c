#include "store/rewrite/compaction_choice.h"

typedef struct run {
    size_t first, count;
    int64_t size, largest;
} run;

/* A run is worth compacting if it is small, or if no file in it dwarfs the others. */
static bool is_acceptable(const sl_compaction_policy *policy, run files)
{
    bool balanced = (double)files.largest <= (double)(files.size - files.largest) * policy->ratio;
    return files.size <= policy->max_size && (files.size < policy->min_size || balanced);
}

/* More files, and then fewer bytes. In a crowded store, 5% more files for each byte. */
static bool is_better(run files, run best, bool crowded)
{
    if (crowded && best.count > 0)
        return (double)files.count / (double)files.size > (double)best.count / (double)best.size * 1.05;
    return files.count > best.count || (files.count == best.count && files.size < best.size);
}

/* HBase's exploring policy: the best acceptable run of neighbours. A crowded store that has none makes do
 * with the smallest. */
static run best_run(const sl_compaction_policy *policy, const sl_store_files *files, bool crowded)
{
    run best = {0}, smallest = {.size = INT64_MAX};
    for (size_t first = 0; first < files->count; first++) {
        run grown = {.first = first};
        while (first + grown.count < files->count && (int64_t)grown.count < policy->max_files) {
            int64_t size = files->items[first + grown.count++]->hfile->size;
            grown.size += size;
            grown.largest = size > grown.largest ? size : grown.largest;
            if ((int64_t)grown.count < policy->min_files)
                continue;
            if (grown.size < smallest.size)
                smallest = grown;
            if (is_acceptable(policy, grown) && is_better(grown, best, crowded))
                best = grown;
        }
    }
    return crowded && best.count == 0 ? smallest : best;
}

sl_status sl_compaction_choose(const sl_store *store, bool major, int64_t now, sl_compaction_choice *choice,
                               sl_error *err)
{
    *choice = (sl_compaction_choice){0};
    const sl_family *family = &store->family;
    bool drops = family->drop_expired_files && family->min_versions == 0 && family->ttl_ms != SL_LATEST;
    for (size_t i = 0; i < store->files.count; i++) {
        sl_store_file *file = store->files.items[i];
        /* The newest file always stays, to carry the store's sequence id. */
        bool expired =
            drops && i + 1 < store->files.count && sl_store_file_newest(file) < now - family->ttl_ms;
        sl_store_files *list = expired ? &choice->expired : &choice->inputs;
        if (!sl_vector_push(store->context->memory, list, file))
            return sl_out_of_memory(err);
    }
    sl_store_files *inputs = &choice->inputs;
    size_t candidates = inputs->count;
    inputs->count = 0;
    for (size_t i = 0; i < candidates; i++)
        if (major || !inputs->items[i]->hfile->excluded_from_minor_compaction)
            inputs->items[inputs->count++] = inputs->items[i];
    bool crowded = (int64_t)candidates >= family->compaction.blocking_files;
    run chosen = major ? (run){.count = candidates} : best_run(&family->compaction, inputs, crowded);
    choice->all = chosen.count == candidates;
    for (size_t i = 0; i < chosen.count; i++)
        inputs->items[i] = inputs->items[chosen.first + i];
    inputs->count = chosen.count;
    return SL_OK;
}

void sl_compaction_choice_free(const sl_store *store, sl_compaction_choice *choice)
{
    sl_vector_free(store->context->memory, &choice->expired);
    sl_vector_free(store->context->memory, &choice->inputs);
}
