#include "store/read/sources.h"

#include <inttypes.h>

#include "store/read/file_choice.h"
#include "store/read/file_cursor.h"
#include "store/read/memstore_cursor.h"

void sl_sources_init(sl_sources *sources, sl_store *store, const sl_family_read *read, bool streaming)
{
    *sources = (sl_sources){.store = store,
                            .read = read,
                            .shortcuts = read->listener ? NULL : store->context->shortcuts,
                            .streaming = streaming,
                            .merge = {.order = store->family.row_order, .reversed = read->read->reversed}};
}

static const sl_allocator *memory_of(const sl_sources *sources)
{
    return sources->store->context->memory;
}

void sl_sources_destroy(sl_sources *sources)
{
    SL_TELL(sources->read->listener, SL_STORE_LEFT, .sources = sources);
    sl_cursors_close(&sources->cursors, memory_of(sources));
    sl_cursors_close(&sources->flushed, memory_of(sources));
    sl_merge_free(&sources->merge, memory_of(sources));
}

static sl_status add_file(sl_sources *sources, sl_cursors *to, sl_store_file *file, size_t rank,
                          sl_error *err)
{
    if (!sl_vector_reserve(memory_of(sources), to, 1))
        return sl_out_of_memory(err);
    const sl_family_read *read = sources->read;
    sl_file_cursor_options options = {
        .read_point = read->read_point,
        .rank = (uint32_t)rank,
        .cache_blocks = read->read->cache_blocks,
        .streaming = sources->streaming,
        .skips_empty_qualifier = read->qualifier_count > 0 && read->qualifiers[0].size > 0,
        .listener = read->listener,
    };
    sl_status status = sl_file_cursor_open(file, options, &to->items[to->count], err);
    to->count += status == SL_OK;
    sources->ranks_may_tie |= rank == 0 && file->info.keeps_sequence_ids; /* Shortcut: see add_memstore() */
    return status;
}

/* With MIN_VERSIONS, a file of expired cells may still hold some to return. */
static int64_t oldest_wanted(const sl_sources *sources)
{
    const sl_family *family = &sources->store->family;
    if (family->min_versions != 0)
        return SL_OLDEST;
    return sources->read->read->raw ? 0 : sources->read->now - family->ttl_ms;
}

static sl_status add_memstore(sl_sources *sources, sl_error *err)
{
    sl_store *store = sources->store;
    if (!sl_store_has_unflushed(store))
        return SL_OK;
    sl_time_span span = store->memstore->time_span;
    if (!sl_time_span_matters(span, sources->read->time_range, oldest_wanted(sources))) {
        SL_TELL(sources->read->listener, SL_MEMSTORE_RULED_OUT, .sources = sources,
                .use = sl_why_time_span_is_out(span, sources->read->time_range));
        return SL_OK;
    }
    if (!sl_vector_reserve(memory_of(sources), &sources->cursors, 1))
        return sl_out_of_memory(err);
    sl_cursor *cursor;
    sl_status status =
        sl_memstore_cursor_open(store->memstore, store->context, sources->read->read_point, &cursor, err);
    if (cursor)
        sources->cursors.items[sources->cursors.count++] = cursor;
    /* Shortcut: it has the oldest file's rank, and only sequence ids tell its cells from that file's. Its own
     * may have none, and a bulk-loaded file's may be another region's. */
    sources->ranks_may_tie |= store->family.skips_wal;
    return status;
}

/* A reversed read without a start row starts at each cursor's own last row. */
static sl_status seek_cursor(const sl_sources *sources, sl_cursor *cursor, const sl_cell *key, bool lazily,
                             sl_error *err)
{
    sl_status status;
    if (sources->merge.reversed) {
        sl_cell target = key->row_size > 0 ? *key : sl_first_on_row(cursor->ops->last_row(cursor));
        status = sl_cursor_seek_back(cursor, sources->merge.order, &target, err);
    } else if (lazily && cursor->ops->seek_lazily) {
        status = cursor->ops->seek_lazily(cursor, key, false, true, err);
    } else {
        status = cursor->ops->seek(cursor, key, err);
    }
    return status == SL_END ? SL_OK : status;
}

/* A row's family markers sort before its columns, so that is where a read starts, whichever columns it wants.
 */
static sl_cell start_key(const sl_sources *sources)
{
    const sl_read *read = sources->read->read;
    if (!read->include_start)
        return sl_last_on_row(read->start);
    sl_cell key = sl_first_on_column(read->start, sl_family_name(&sources->store->family), (sl_bytes){0});
    key.type = SL_DELETE_FAMILY;
    return key;
}

/* Only a read of named columns seeks lazily. HBase holds the first cells of the others against the limit on a
 * row's size. */
static sl_status seek_to_start(sl_sources *sources, int64_t max_row_size, sl_error *err)
{
    sl_cell key = start_key(sources);
    bool lazily = sources->read->qualifier_count > 0;
    int64_t sought = 0;
    for (size_t i = 0; i < sources->cursors.count; i++) {
        sl_cursor *cursor = sources->cursors.items[i];
        if (sought >= max_row_size && !lazily && !sources->merge.reversed)
            return sl_fail(err, SL_ROW_TOO_BIG,
                           "Max row size allowed: %" PRId64 ", but row is bigger than that", max_row_size);
        sl_status status = seek_cursor(sources, cursor, &key, lazily, err);
        if (status != SL_OK)
            return status;
        SL_TELL(sources->read->listener, SL_CURSOR_PLACED, .sources = sources, .cursor = cursor);
        sought += cursor->cell ? (int64_t)sl_cell_reply_size(cursor->cell) : 0;
    }
    return sl_merge_start(&sources->merge, memory_of(sources), &sources->cursors, err);
}

sl_status sl_sources_open(sl_sources *sources, const sl_store_files *files, bool with_memstore,
                          int64_t max_row_size, sl_error *err)
{
    SL_TELL(sources->read->listener, SL_STORE_ENTERED, .sources = sources);
    sl_status status = SL_OK;
    sl_range range = {0, files->count};
    if (sources->shortcuts) /* Shortcut */
        range = sources->shortcuts->narrow_files(sources->store->context, files, sources->read->read);
    for (size_t i = range.first; i < range.end && status == SL_OK; i++) {
        bool matters;
        status = sl_store_file_matters(files->items[i], sources->read, oldest_wanted(sources), &matters, err);
        if (status == SL_OK && matters)
            status = add_file(sources, &sources->cursors, files->items[i], i, err);
    }
    if (status == SL_OK && with_memstore)
        status = add_memstore(sources, err);
    return status == SL_OK ? seek_to_start(sources, max_row_size, err) : status;
}

void sl_sources_note_flush(sl_sources *sources, sl_store_file *file)
{
    sources->flush_pending = true;
    sources->lost_flush |= add_file(sources, &sources->flushed, file, 0, NULL) != SL_OK;
}

/* The memstore's cursor is dropped, and none is opened on the new memstore: all that it holds is too new. */
sl_status sl_sources_follow_flush(sl_sources *sources, sl_error *err)
{
    SL_TELL(sources->read->listener, SL_FLUSH_FOLLOWED, .sources = sources);
    sl_cursors *cursors = &sources->cursors;
    if (sources->lost_flush || !sl_vector_reserve(memory_of(sources), cursors, sources->flushed.count))
        return sl_out_of_memory(err);
    for (size_t i = 0; i < cursors->count; i++)
        cursors->items[i]->spent |= !cursors->items[i]->is_file;
    size_t first_new = cursors->count;
    for (size_t i = 0; i < sources->flushed.count; i++)
        cursors->items[cursors->count++] = sources->flushed.items[i];
    sources->flushed.count = 0;
    sources->flush_pending = false;
    sources->ranks_may_tie = true; /* Shortcut: a flushed file joins with the oldest file's rank */

    sl_status status = SL_OK;
    for (size_t i = first_new; i < cursors->count && status == SL_OK; i++) {
        bool matters;
        status = sl_store_file_matters(sl_file_cursor_file(cursors->items[i]), sources->read,
                                       oldest_wanted(sources), &matters, err);
        cursors->items[i]->spent = !matters;
    }
    for (size_t i = first_new; i < cursors->count && status == SL_OK; i++)
        if (!cursors->items[i]->spent)
            status = seek_cursor(sources, cursors->items[i], sl_merge_cell(&sources->merge), false, err);
    return status == SL_OK ? sl_merge_start(&sources->merge, memory_of(sources), cursors, err) : status;
}

sl_status sl_sources_start_streaming(sl_sources *sources, sl_error *err)
{
    SL_TELL(sources->read->listener, SL_STREAMING_BEGAN, .sources = sources);
    sources->streaming = true;
    sl_cursors *old = &sources->cursors, fresh = {0};
    sl_status status =
        sl_vector_reserve(memory_of(sources), &fresh, old->count) ? SL_OK : sl_out_of_memory(err);
    for (size_t i = 0; i < old->count && status == SL_OK; i++) {
        if (!old->items[i]->is_file)
            continue;
        status = add_file(sources, &fresh, sl_file_cursor_file(old->items[i]), fresh.count, err);
        if (status == SL_OK)
            status = seek_cursor(sources, fresh.items[fresh.count - 1], sl_merge_cell(&sources->merge), false,
                                 err);
    }
    if (status != SL_OK || fresh.count == 0) {
        sl_cursors_close(&fresh, memory_of(sources));
        return status == SL_OK ? SL_END : status;
    }
    if (!old->items[old->count - 1]->is_file)
        fresh.items[fresh.count++] = old->items[--old->count];
    sl_cursors_close(old, memory_of(sources));
    *old = fresh;
    return sl_merge_start(&sources->merge, memory_of(sources), old, err);
}

void sl_sources_release_blocks(sl_sources *sources, bool shipped)
{
    if (shipped)
        sl_cursors_close_spent(&sources->cursors);
    for (size_t i = 0; i < sources->cursors.count; i++) {
        sl_cursor *cursor = sources->cursors.items[i];
        if (cursor->ops->release_blocks)
            cursor->ops->release_blocks(cursor, shipped);
    }
}
