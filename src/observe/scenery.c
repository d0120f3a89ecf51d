#include "src/observe/scenery.h"

#include <inttypes.h>
#include <stdlib.h>

#include "src/observe/explanation.h"
#include "src/observe/trace_text.h"
#include "store/read/file_cursor.h"
#include "store/read/memstore_cursor.h"

enum {
    MOST_BYTES = 1000 * 1000,
    MOST_SOURCES = 400,
    WHOLE_CELLS = 120, /* up to so many cells, and these bytes, a source is drawn whole */
    WHOLE_BYTES = 256 * 1024,
    CELLS_BEHIND = 2,
    CELLS_AHEAD = 6,
    FINE_SOURCES = 16, /* the first sources have their touches noted block by block, up to FINE_PARTS */
    FINE_PARTS = 2048,
    COARSE_PARTS = 64,
    BYTES_PER_BLOCK = 100,
    BYTES_PER_PLACE = 16,
};

typedef struct drawn_cell {
    int id;
    uint32_t index;                      /* in a file's block */
    const sl_memstore_node *node, *next; /* in a memstore; only compared, once its cursor is closed */
} drawn_cell;

typedef struct sl_drawn_block {
    int source;
    int64_t offset;
    bool cached;
    sl_buffer fields;
    SL_VECTOR(drawn_cell) cells;
} drawn_block;

typedef struct sl_drawn_source {
    const sl_family *family; /* with `file`, what it is known by */
    uint64_t file;           /* its id; 0 for the memstore, which is drawn as one block */
    uint64_t cache_ids[2];   /* of its own blocks, and of the whole file's */
    const sl_memstore_node *first_node;
    int64_t read_point;
    sl_buffer fields;
    size_t parts;
    int *touches; /* for each part: 0, or 1 + the step that fetched it, negative if from the cache */
} drawn_source;

void sl_scenery_init(sl_scenery *self, const sl_allocator *pool)
{
    sl_buffer empty = {.memory = pool};
    *self = (sl_scenery){.memory = pool, .regions = empty, .cells = empty, .region = empty};
}

static size_t size_of(const sl_scenery *self)
{
    return self->size + self->regions.size + self->cells.size;
}

bool sl_scenery_is_full(const sl_scenery *self)
{
    return size_of(self) > MOST_BYTES;
}

static void enter_region(sl_scenery *self, const sl_region *region)
{
    sl_buffer_clear(&self->region);
    sl_buffer_printf(&self->region, "{\"id\":\"%s\"", region->encoded_name);
    sl_trace_bytes_field(&self->region, "start", region->start);
    sl_trace_bytes_field(&self->region, "end", region->end);
    sl_trace_number_field(&self->region, "server", region->server);
    sl_buffer_add_u8(&self->region, '}');
    self->region_drawn = false;
    self->first_source = self->sources.count;
    self->first_block = self->blocks.count;
    self->stores.count = 0;
}

void sl_scenery_follow(sl_scenery *self, const sl_read_event *event)
{
    if (event->kind == SL_REGION_ENTERED)
        enter_region(self, event->region);
    if (event->kind == SL_STORE_ENTERED)
        (void)sl_vector_push(self->memory, &self->stores, (sl_open_store){.sources = event->sources});
    for (size_t i = self->stores.count; i-- > 0;) {
        if (self->stores.items[i].sources != event->sources)
            continue;
        self->stores.items[i].placed += event->kind == SL_CURSOR_PLACED;
        if (event->kind == SL_STORE_LEFT)
            sl_vector_remove(&self->stores, i);
    }
}

static int find_source(const sl_scenery *self, const sl_family *family, const sl_store_file *file)
{
    for (size_t i = self->first_source; i < self->sources.count; i++)
        if (self->sources.items[i].family == family && self->sources.items[i].file == (file ? file->id : 0))
            return (int)i;
    return -1;
}

static int find_block(const sl_scenery *self, int source, int64_t offset)
{
    for (size_t i = self->blocks.count; i-- > self->first_block;)
        if (self->blocks.items[i].source == source && self->blocks.items[i].offset == offset)
            return (int)i;
    return -1;
}

static drawn_block *add_block(sl_scenery *self, int source, int64_t offset)
{
    drawn_block block = {.source = source, .offset = offset, .fields.memory = self->memory};
    if (sl_scenery_is_full(self) || !sl_vector_push(self->memory, &self->blocks, block))
        return NULL;
    self->size += BYTES_PER_BLOCK;
    return &self->blocks.items[self->blocks.count - 1];
}

/* `file` is NULL for a cell of the memstore. */
static int add_cell(sl_scenery *self, drawn_block *block, size_t at, drawn_cell drawn, const sl_cell *cell,
                    const sl_store_file *file)
{
    if (sl_scenery_is_full(self) || !sl_vector_reserve(self->memory, &block->cells, 1))
        return -1;
    drawn.id = self->cell_count++;
    sl_vector_insert(&block->cells, at, drawn);
    self->size += BYTES_PER_PLACE;
    bool in_other_half =
        file && sl_store_file_is_half(file) &&
        (sl_compare_row_to(cell, file->info.split_row) >= 0) != (file->info.part == SL_TOP_HALF);
    bool too_new = cell->sequence_id > self->sources.items[block->source].read_point;
    sl_trace_comma(&self->cells);
    sl_buffer_add_u8(&self->cells, '[');
    sl_trace_bytes(&self->cells, sl_cell_row(cell));
    sl_buffer_add_u8(&self->cells, ',');
    sl_trace_cell(&self->cells, cell);
    sl_buffer_printf(&self->cells, "%s]", in_other_half ? ",\"other_half\"" : too_new ? ",\"too_new\"" : "");
    return drawn.id;
}

static int draw_file_cell(sl_scenery *self, drawn_block *drawn, const sl_store_file *file,
                          const sl_block *block, uint32_t index)
{
    size_t at;
    SL_SEARCH(at, drawn->cells.count, drawn->cells.items[at].index < index);
    if (at < drawn->cells.count && drawn->cells.items[at].index == index)
        return drawn->cells.items[at].id;
    sl_cell cell = {0};
    sl_block_cell(block, &file->hfile->format, index, &cell);
    return add_cell(self, drawn, at, (drawn_cell){.index = index}, &cell, file);
}

static bool lies_before(const sl_memstore *memstore, const sl_memstore_node *node, const sl_cell *cell)
{
    sl_cell other;
    sl_memstore_node_cell(node, &other);
    return sl_order_cells(memstore->order, &other, cell) < 0;
}

/* Draws `count` cells from this node on, and gives the first. */
static int draw_nodes(sl_scenery *self, int source, const sl_memstore *memstore, const sl_memstore_node *node,
                      size_t count)
{
    int place = find_block(self, source, 0), first = -1;
    drawn_block *block = place >= 0 ? &self->blocks.items[place] : add_block(self, source, 0);
    for (size_t i = 0; block && node && i < count; i++, node = node->next[0]) {
        sl_cell cell;
        sl_memstore_node_cell(node, &cell);
        size_t at;
        SL_SEARCH(at, block->cells.count, lies_before(memstore, block->cells.items[at].node, &cell));
        drawn_cell *known =
            at < block->cells.count && block->cells.items[at].node == node ? &block->cells.items[at] : NULL;
        if (known)
            known->next = node->next[0];
        drawn_cell drawn = {.node = node, .next = node->next[0]};
        int id = known ? known->id : add_cell(self, block, at, drawn, &cell, NULL);
        first = i == 0 ? id : first;
    }
    return first;
}

/* The root index names every data block, unless the index has more levels. Then this is -1. */
static int64_t ordinal_of(const sl_hfile *hfile, int64_t offset)
{
    size_t at;
    SL_SEARCH(at, hfile->root_count, hfile->root[at].offset < offset);
    return hfile->index_levels == 1 && at < hfile->root_count ? (int64_t)at : -1;
}

static int draw_block(sl_scenery *self, int source, const sl_store_file *file, const sl_block *block)
{
    int64_t offset = block->cached.key.offset;
    int known = find_block(self, source, offset);
    drawn_block *drawn = known < 0 && source >= 0 ? add_block(self, source, offset) : NULL;
    if (!drawn)
        return known;
    sl_trace_text_field(&drawn->fields, "kind", sl_block_kind_name(block->cached.kind));
    sl_trace_number_field(&drawn->fields, "bytes", block->disk_size);
    if (block->type == SL_BLOCK_DATA) {
        int64_t ordinal = ordinal_of(file->hfile, offset);
        sl_trace_number_field(&drawn->fields, "count", block->cell_count);
        if (ordinal >= 0) {
            sl_trace_number_field(&drawn->fields, "ordinal", ordinal);
            sl_trace_bytes_field(&drawn->fields, "key", sl_key_row(file->hfile->root[ordinal].key.data));
        }
    }
    self->size += drawn->fields.size;
    return (int)self->blocks.count - 1;
}

static bool has_room_for_whole(const sl_scenery *self)
{
    return size_of(self) < MOST_BYTES / 2;
}

/* A block that cannot be read is left out. If the read needs it, the read says so. */
static void draw_whole_file(sl_scenery *self, int source, const sl_store_file *file)
{
    const sl_hfile *hfile = file->hfile;
    sl_block *block;
    for (int64_t offset = 0; offset < hfile->load_on_open_offset &&
                             sl_hfile_read_block(hfile, offset, 0, &block, NULL) == SL_OK;) {
        int place = draw_block(self, source, file, block);
        for (uint32_t i = 0; place >= 0 && block->type == SL_BLOCK_DATA && i < block->cell_count; i++)
            draw_file_cell(self, &self->blocks.items[place], file, block, i);
        offset += block->disk_size;
        sl_block_release(block);
    }
}

static void describe_file(sl_buffer *out, const sl_store_file *file)
{
    static const char *const blooms[] = {[SL_BLOOM_NONE] = "NONE",
                                         [SL_BLOOM_ROW] = "ROW",
                                         [SL_BLOOM_ROWCOL] = "ROWCOL",
                                         [SL_BLOOM_ROW_PREFIX] = "ROWPREFIX"};
    const sl_hfile *hfile = file->hfile;
    sl_trace_number_field(out, "cells", hfile->cell_count);
    sl_trace_number_field(out, "bytes", hfile->size);
    sl_trace_number_field(out, "index_levels", hfile->index_levels);
    if (hfile->index_levels <= 1)
        sl_trace_number_field(out, "blocks", (int64_t)hfile->root_count);
    sl_trace_text_field(out, "bloom", blooms[hfile->general_bloom.type]);
    if (hfile->root_count > 0) {
        sl_trace_bytes_field(out, "first_row", sl_hfile_first_row(hfile));
        sl_trace_bytes_field(out, "last_row", sl_cell_row(&hfile->last_key));
    }
    if (hfile->has_time_span)
        sl_buffer_printf(out, ",\"times\":[\"%" PRId64 "\",\"%" PRId64 "\"]", hfile->time_span.oldest,
                         hfile->time_span.newest);
    if (sl_store_file_is_half(file)) {
        sl_trace_text_field(out, "half", file->info.part == SL_TOP_HALF ? "top" : "bottom");
        sl_trace_bytes_field(out, "split_row", file->info.split_row);
    }
    sl_trace_flag_field(out, "link", file->info.linked);
}

static int add_source(sl_scenery *self, const sl_sources *sources, const sl_store_file *file)
{
    const sl_family *family = &sources->store->family;
    drawn_source source = {
        .family = family, .read_point = sources->read->read_point, .fields.memory = self->memory};
    if (self->sources.count >= MOST_SOURCES || sl_scenery_is_full(self) ||
        !sl_vector_reserve(self->memory, &self->sources, 1))
        return -1;
    sl_trace_number_field(&source.fields, "region", self->region_count - 1);
    sl_trace_bytes_field(&source.fields, "family", sl_family_name(family));
    sl_trace_number_field(&source.fields, "versions", family->max_versions);
    sl_trace_flag_field(&source.fields, "keeps_deleted", family->keep_deleted != SL_KEEP_DELETED_FALSE);
    sl_trace_flag_field(&source.fields, "memstore", !file);
    if (file) {
        size_t most = self->sources.count < FINE_SOURCES ? FINE_PARTS : COARSE_PARTS;
        size_t blocks = file->hfile->index_levels <= 1 ? file->hfile->root_count : COARSE_PARTS;
        source.file = file->id;
        source.cache_ids[0] = file->info.cache_id;
        source.cache_ids[1] = file->info.shared ? file->info.shared->id : file->id;
        source.parts = blocks < most ? blocks : most;
        source.touches = sl_alloc_zeroed(self->memory, source.parts + 1, sizeof *source.touches);
        describe_file(&source.fields, file);
    }
    self->size += source.fields.size;
    self->sources.items[self->sources.count] = source;
    int place = (int)self->sources.count++;
    if (file && file->hfile->cell_count <= WHOLE_CELLS && file->hfile->size <= WHOLE_BYTES &&
        has_room_for_whole(self))
        draw_whole_file(self, place, file);
    return place;
}

/* The scanner's memstore is the store's no longer, once that has been flushed. */
static const sl_memstore *memstore_of(const sl_sources *sources)
{
    for (size_t i = 0; i < sources->cursors.count; i++)
        if (!sources->cursors.items[i]->is_file)
            return sl_memstore_cursor_memstore(sources->cursors.items[i]);
    return sources->store->memstore;
}

static void draw_store(sl_scenery *self, const sl_sources *sources)
{
    const sl_memstore *memstore = memstore_of(sources);
    int source = add_source(self, sources, NULL);
    const sl_memstore_node *first = sl_memstore_first(memstore), *node = first;
    for (size_t count = 0; node && count < WHOLE_CELLS; count++)
        node = node->next[0];
    if (source >= 0 && first) {
        self->sources.items[source].first_node = first;
        draw_nodes(self, source, memstore, first, !node && has_room_for_whole(self) ? WHOLE_CELLS : 0);
    }
    for (size_t i = 0; i < sources->store->files.count; i++)
        add_source(self, sources, sources->store->files.items[i]);
}

static void draw_open_stores(sl_scenery *self)
{
    if (!self->region_drawn && self->region.size > 0) {
        sl_trace_comma(&self->regions);
        sl_buffer_add(&self->regions, sl_buffer_bytes(&self->region));
        self->region_count++;
        self->region_drawn = true;
    }
    for (size_t i = 0; i < self->stores.count; i++) {
        if (!self->stores.items[i].drawn)
            draw_store(self, self->stores.items[i].sources);
        self->stores.items[i].drawn = true;
    }
}

int sl_scenery_source(sl_scenery *self, const sl_family *family, const sl_store_file *file)
{
    draw_open_stores(self);
    int known = find_source(self, family, file);
    for (size_t i = 0; known < 0 && file && i < self->stores.count; i++)
        if (&self->stores.items[i].sources->store->family == family)
            return add_source(self, self->stores.items[i].sources, file);
    return known;
}

int sl_scenery_source_of(sl_scenery *self, const sl_sources *sources, const sl_cursor *cursor)
{
    return sl_scenery_source(self, &sources->store->family,
                             cursor && cursor->is_file ? sl_file_cursor_file(cursor) : NULL);
}

int sl_scenery_block(sl_scenery *self, const sl_store_file *file, const sl_block *block)
{
    return draw_block(self, sl_scenery_source(self, file->family, file), file, block);
}

void sl_scenery_touch(sl_scenery *self, const sl_store_file *file, const sl_block *block, int step,
                      bool from_disk)
{
    int place = block->type == SL_BLOCK_DATA ? find_source(self, file->family, file) : -1;
    drawn_source *source = place >= 0 ? &self->sources.items[place] : NULL;
    if (!source || !source->touches)
        return;
    const sl_hfile *hfile = file->hfile;
    int64_t offset = block->cached.key.offset, ordinal = ordinal_of(hfile, offset);
    int64_t part = ordinal >= 0 ? ordinal * (int64_t)source->parts / (int64_t)hfile->root_count
                                : offset / (hfile->load_on_open_offset / (int64_t)source->parts + 1);
    if (source->touches[part] == 0)
        source->touches[part] = from_disk ? step + 1 : -(step + 1);
}

/* In the middle of a move, a file's cursor may have left its block for the next. It is then not drawn. */
static int draw_around(sl_scenery *self, int source, const sl_cursor *cursor)
{
    if (!cursor->is_file) {
        const sl_memstore *memstore = sl_memstore_cursor_memstore(cursor);
        const sl_memstore_node *node = sl_memstore_before(memstore, cursor->cell)->next[0];
        return draw_nodes(self, source, memstore, node, 1 + CELLS_AHEAD);
    }
    const sl_block_cursor *at = (const sl_block_cursor *)cursor;
    const sl_block *block = at->block;
    if (!block || at->index >= block->cell_count ||
        sl_key_row(sl_block_key_at(block, at->index).data).data != cursor->cell->row)
        return -1;
    int place = draw_block(self, source, at->file, block);
    if (place < 0)
        return -1;
    drawn_block *drawn = &self->blocks.items[place];
    int id = draw_file_cell(self, drawn, at->file, block, at->index);
    for (uint32_t i = at->index > CELLS_BEHIND ? at->index - CELLS_BEHIND : 0;
         i < block->cell_count && i <= at->index + CELLS_AHEAD; i++)
        draw_file_cell(self, drawn, at->file, block, i);
    return id;
}

static void write_cursors(sl_scenery *self, const sl_open_store *store, sl_buffer *step)
{
    const sl_sources *sources = store->sources;
    bool merging = sources->merge.waiting.items != NULL;
    for (size_t i = 0; i < sources->cursors.count && (merging || i < store->placed); i++) {
        const sl_cursor *cursor = sources->cursors.items[i];
        int source = sl_scenery_source_of(self, sources, cursor);
        if (source < 0 || (merging && !cursor->cell && !cursor->spent)) /* it has yet to seek */
            continue;
        sl_trace_comma(step);
        if (cursor->spent || !cursor->cell)
            sl_buffer_printf(step, "[%d,\"ended\"]", source);
        else if (cursor->is_file && cursor->cell == &((const sl_file_cursor *)cursor)->fake_key)
            sl_buffer_printf(step, "[%d,\"waiting\"]", source);
        else
            sl_buffer_printf(step, "[%d,%d]", source, draw_around(self, source, cursor));
    }
}

static void write_cache_changes(sl_scenery *self, const sl_cache *cache, sl_buffer *step)
{
    sl_buffer_printf(step, ",\"cache\":[");
    for (size_t i = self->first_block; i < self->blocks.count; i++) {
        drawn_block *block = &self->blocks.items[i];
        const drawn_source *source = &self->sources.items[block->source];
        sl_block_key own = {source->cache_ids[0], block->offset},
                     whole = {source->cache_ids[1], block->offset};
        bool cached = source->file != 0 && (sl_cache_peek(cache, own) || sl_cache_is_in_buckets(cache, own) ||
                                            sl_cache_is_in_buckets(cache, whole));
        if (cached != block->cached) {
            sl_trace_comma(step);
            sl_buffer_printf(step, "[%zu,%d]", i, cached);
        }
        block->cached = cached;
    }
    sl_buffer_add_u8(step, ']');
}

void sl_scenery_write_state(sl_scenery *self, sl_buffer *step)
{
    draw_open_stores(self);
    sl_trace_number_field(step, "region", self->region_count - 1);
    sl_trace_number_field(step, "drawn", (int64_t)self->sources.count);
    sl_buffer_printf(step, ",\"cursors\":[");
    for (size_t i = 0; i < self->stores.count; i++)
        write_cursors(self, &self->stores.items[i], step);
    sl_buffer_add_u8(step, ']');
    if (self->stores.count > 0)
        write_cache_changes(self, self->stores.items[0].sources->store->context->cache, step);
}

/* As runs: [first part, how many, step, whether from the disk]. */
static void write_touches(const drawn_source *source, sl_buffer *out)
{
    sl_trace_number_field(out, "parts", (int64_t)source->parts);
    sl_buffer_printf(out, ",\"touches\":[");
    for (size_t first = 0, end = 0; source->touches && first < source->parts; first = end) {
        int touch = source->touches[first];
        while (end < source->parts && source->touches[end] == touch)
            end++;
        if (touch != 0) {
            sl_trace_comma(out);
            sl_buffer_printf(out, "[%zu,%zu,%d,%d]", first, end - first, abs(touch) - 1, touch > 0);
        }
    }
    sl_buffer_add_u8(out, ']');
}

/* As [index, cell]. A memstore's cells have no index, so they are counted, and any gap counts as one. */
static void write_places(const drawn_source *source, const drawn_block *block, sl_buffer *out)
{
    const sl_memstore_node *next = source->first_node;
    uint32_t count = 0;
    sl_buffer_printf(out, ",\"cells\":[");
    for (size_t i = 0; i < block->cells.count; i++) {
        const drawn_cell *cell = &block->cells.items[i];
        count += 1 + (cell->node != next);
        next = cell->next;
        sl_trace_comma(out);
        sl_buffer_printf(out, "[%" PRIu32 ",%d]", cell->node ? count - 1 : cell->index, cell->id);
    }
    sl_buffer_add_u8(out, ']');
    if (source->file == 0)
        sl_trace_number_field(out, "count", count + (next != NULL));
}

void sl_scenery_write(const sl_scenery *self, sl_buffer *out)
{
    sl_buffer_printf(out, ",\"regions\":[");
    sl_buffer_add(out, sl_buffer_bytes(&self->regions));
    sl_buffer_printf(out, "],\"cells\":[");
    sl_buffer_add(out, sl_buffer_bytes(&self->cells));
    sl_buffer_printf(out, "],\"sources\":[");
    for (size_t i = 0; i < self->sources.count; i++) {
        sl_buffer_printf(out, "%s{\"id\":%zu", i > 0 ? "," : "", i);
        sl_buffer_add(out, sl_buffer_bytes(&self->sources.items[i].fields));
        write_touches(&self->sources.items[i], out);
        sl_buffer_add_u8(out, '}');
    }
    sl_buffer_printf(out, "],\"blocks\":[");
    for (size_t i = 0; i < self->blocks.count; i++) {
        const drawn_block *block = &self->blocks.items[i];
        sl_buffer_printf(out, "%s{\"id\":%zu,\"source\":%d", i > 0 ? "," : "", i, block->source);
        sl_trace_number_field(out, "offset", block->offset);
        sl_buffer_add(out, sl_buffer_bytes(&block->fields));
        write_places(&self->sources.items[block->source], block, out);
        sl_buffer_add_u8(out, '}');
    }
    sl_buffer_add_u8(out, ']');
}
