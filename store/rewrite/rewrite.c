#include "store/rewrite/rewrite.h"

#include "store/base/jvm_sizes.h"
#include "store/read/store_scanner.h"

enum {
    CELLS_AT_A_TIME = 256,
    STEPS_BETWEEN_RELEASES = 64,
    BYTES_BETWEEN_RELEASES = 4 * 1024 * 1024,
};

typedef struct output {
    sl_store *store;
    sl_new_file *file;
    sl_hfile_options options;
    bool cache_data, cache_index, cache_blooms;
    bool root_seen;
    sl_hfile_writer *writer;
} output;

static output output_for(sl_store *store, sl_new_file *file, bool has_tags, bool has_sequence_ids)
{
    output out = {.store = store, .file = file, .options = store->family.file};
    sl_block_format *format = &out.options.format;
    format->has_tags = has_tags;
    format->compressed_tags &= has_tags && format->encoding != SL_ENCODING_NONE;
    format->has_sequence_ids = has_sequence_ids;
    out.options.create_time = file->now;
    out.options.sync = store->context->sync_files;
    return out;
}

/* For a flush or a compaction. HBase gives every file of a MOB family room for tags and sequence ids. */
static output output_of_family(sl_store *store, sl_new_file *file, bool has_tags, bool has_sequence_ids)
{
    const sl_family *family = &store->family;
    output out = output_for(store, file, has_tags || family->mob, has_sequence_ids || family->mob);
    out.options.mob_threshold = family->mob_threshold;
    out.options.mob_reference_size = family->mob ? sl_mob_reference_size(family) : 0;
    return out;
}

static bool caches(output *out, sl_block_type type)
{
    switch (type) {
    case SL_BLOCK_DATA:
        return out->cache_data;
    case SL_BLOCK_BLOOM_CHUNK:
        return out->cache_blooms;
    case SL_BLOCK_LEAF_INDEX:
    case SL_BLOCK_INTERMEDIATE_INDEX:
        return out->cache_index;
    case SL_BLOCK_ROOT_INDEX: /* HBase caches the data index's root too, although it never looks for it there
                               */
        return out->cache_index && !out->root_seen && (out->root_seen = true);
    default:
        return false;
    }
}

static sl_status cache_block(void *context, sl_block_type type, int64_t offset, sl_bytes stored,
                             sl_error *err)
{
    output *out = context;
    if (!caches(out, type))
        return SL_OK;
    const sl_family *family = &out->store->family;
    sl_store_context *shared = out->store->context;
    sl_block *block;
    sl_status status =
        sl_block_parse(shared->memory, &out->options.format, stored, out->file->path, offset, &block, err);
    if (status != SL_OK)
        return status;
    block->next_disk_size = 0;
    sl_label_block(block, family, out->file->id);
    block->cached.heap_size =
        sl_jvm_written_block(block->cached.serialized_size, family->name_size, family->cache.table_name_size);
    bool in_memory =
        family->cache.in_memory && type != SL_BLOCK_ROOT_INDEX && type != SL_BLOCK_INTERMEDIATE_INDEX;
    bool inserted = sl_cache_insert(shared->cache, &block->cached, in_memory);
    sl_cache_release(shared->cache, (sl_block_hold){.block = &block->cached});
    return inserted ? SL_OK : sl_out_of_memory(err);
}

/* Caching the data brings the index and the blooms with it. */
static void cache_on_write(output *out, bool data)
{
    const sl_cache_policy *policy = &out->store->family.cache;
    out->cache_data = data;
    out->cache_index = data || policy->index_on_write;
    out->cache_blooms = data || policy->blooms_on_write;
    if (out->cache_index || out->cache_blooms) {
        out->options.on_block = cache_block;
        out->options.on_block_context = out;
    }
}

static sl_status begin(output *out, sl_error *err)
{
    return sl_hfile_writer_open(out->store->context->env, out->file->path, &out->options, &out->writer, err);
}

/* Opens the file if all has gone well so far, and otherwise clears it away. */
static sl_status conclude(const output *out, sl_status status, int64_t bulk_sequence_id, sl_error *err)
{
    sl_store *store = out->store;
    sl_hfile_writer_close(out->writer);
    if (status == SL_OK)
        status = sl_store_file_open(store->context, &store->family, out->file->path, out->file->id,
                                    bulk_sequence_id, &out->file->written, err);
    if (status != SL_OK) {
        sl_cache_remove_file(store->context->cache, out->file->id);
        store->context->env->remove(store->context->env->context, out->file->path);
    }
    return status;
}

static sl_status drain(sl_store_scanner *scanner, const output *out, sl_error *err)
{
    sl_cells cells = {0};
    sl_status status = SL_OK;
    /* Only its limit on blocks lasts from step to step. That one also ends a step that takes no cell. */
    sl_scanner_context context = {.batch_limit = CELLS_AT_A_TIME,
                                  .size_limit = INT64_MAX,
                                  .block_limit = BYTES_BETWEEN_RELEASES,
                                  .size_scope = SL_BETWEEN_CELLS};
    for (size_t steps = 1; status == SL_OK; steps++) {
        cells.count = 0;
        context.taken = (sl_progress){0};
        status = sl_store_scanner_next(scanner, &cells, &context, err);
        for (size_t i = 0; i < cells.count && !sl_failed(status); i++) {
            sl_status added = sl_hfile_writer_add(out->writer, &cells.items[i], err);
            status = added == SL_OK ? status : added;
        }
        if (status == SL_OK &&
            (steps % STEPS_BETWEEN_RELEASES == 0 || context.block_bytes >= context.block_limit)) {
            status = sl_store_scanner_release_blocks(scanner, true, err);
            context.block_bytes = 0;
        }
    }
    sl_vector_free(out->store->context->memory, &cells);
    return status == SL_END ? SL_OK : status;
}

static sl_status rewrite(output *out, const sl_store_files *inputs, sl_rewrite_rules rules,
                         int64_t sequence_id, sl_error *err)
{
    sl_store_scanner *scanner;
    sl_status status =
        sl_store_scanner_open_rewrite(out->store, inputs, rules, out->file->now, &scanner, err);
    if (status != SL_OK)
        return status;
    status = begin(out, err);
    if (status == SL_OK)
        status = drain(scanner, out, err);
    scanner->base.ops->close(&scanner->base);
    if (status == SL_OK)
        status = sl_hfile_writer_finish(out->writer, sequence_id, rules.purpose == SL_FOR_FULL_REWRITE, err);
    return conclude(out, status, -1, err);
}

/* Then no cell needs to be judged, as is usual when a table is loaded. A tag may be a time to live. */
static bool flush_keeps_every_cell(const sl_store *store, int64_t now)
{
    const sl_memstore *memstore = store->memstore;
    return !memstore->may_hide_cells && !memstore->has_tags &&
           memstore->time_span.oldest >= now - store->family.ttl_ms;
}

sl_status sl_store_write_flush(sl_store *store, sl_new_file *file, int64_t sequence_id, sl_error *err)
{
    output to = output_of_family(store, file, store->memstore->has_tags, true);
    cache_on_write(&to, store->family.cache.data_on_write);
    sl_rewrite_rules rules = {.purpose = SL_FOR_REWRITE, .oldest_read_point = file->oldest_read_point};
    if (!flush_keeps_every_cell(store, file->now))
        return rewrite(&to, NULL, rules, sequence_id, err);
    sl_status status = begin(&to, err);
    const sl_memstore_node *node = store->memstore->head;
    for (sl_cell cell; status == SL_OK && (node = node->next[0]);) {
        sl_prefetch((const char *)node + 2048, 128); /* what was written in order lies in order */
        sl_memstore_node_cell(node, &cell);
        store->context->io.memstore_bytes += sl_cell_size(&cell);
        status = sl_hfile_writer_add(to.writer, &cell, err);
    }
    if (status == SL_OK)
        status = sl_hfile_writer_finish(to.writer, sequence_id, false, err);
    return conclude(&to, status, -1, err);
}

sl_status sl_store_write_compaction(sl_store *store, sl_new_file *file, const sl_compaction_choice *choice,
                                    sl_error *err)
{
    const sl_store_files *inputs = &choice->inputs;
    sl_rewrite_rules rules = {.purpose = choice->all ? SL_FOR_FULL_REWRITE : SL_FOR_REWRITE,
                              .oldest_read_point = file->oldest_read_point,
                              .earliest_put = SL_LATEST};
    bool has_tags = false, has_sequence_ids = false;
    int64_t size = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        const sl_hfile *input = inputs->items[i]->hfile;
        has_tags |= input->max_tags_size > 0;
        has_sequence_ids |= input->max_cell_sequence_id > 0 || inputs->items[i]->bulk_loaded;
        size += input->size;
        if (input->earliest_put < rules.earliest_put)
            rules.earliest_put = input->earliest_put;
    }
    const sl_cache_policy *policy = &store->family.cache;
    output to = output_of_family(store, file, has_tags, has_sequence_ids);
    to.options.format.compression = choice->compression;
    to.options.replaced_files = inputs->count;
    cache_on_write(&to, policy->compacted_on_write && size <= policy->compacted_on_write_limit);
    return rewrite(&to, inputs, rules, inputs->items[inputs->count - 1]->sequence_id, err);
}

static sl_status copy_cell(void *context, const sl_cell *cell, sl_error *err)
{
    output *to = context;
    sl_status status = to->writer ? SL_OK : begin(to, err);
    return status == SL_OK ? sl_hfile_writer_add(to->writer, cell, err) : status;
}

sl_status sl_store_write_range(sl_store *store, sl_new_file *file, const sl_hfile *source, sl_bytes start,
                               sl_bytes end, int64_t bulk_sequence_id, sl_error *err)
{
    /* HBase's loader gives the pieces of a file room for tags and sequence ids. */
    output to = output_for(store, file, true, true);
    to.options.piece_of = source;
    if (!sl_hfile_overlaps(source, start, end))
        return SL_OK;
    if (sl_hfile_lies_within(source, start, end)) {
        sl_status copied =
            sl_file_copy(&source->file, source->size, file->path, store->context->sync_files, err);
        return conclude(&to, copied, bulk_sequence_id, err);
    }

    sl_status status = sl_hfile_each_cell_in(source, start, end, copy_cell, &to, err);
    if (status == SL_OK && !to.writer)
        return SL_OK;
    if (status == SL_OK)
        status = sl_hfile_writer_finish(to.writer, source->max_sequence_id, false, err);
    return conclude(&to, status, bulk_sequence_id, err);
}
