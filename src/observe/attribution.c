#include "src/observe/attribution.h"

static bool same_user(const sl_cache_user *a, const sl_cache_user *b)
{
    return a->table_id == b->table_id && a->traffic == b->traffic;
}

/* Searches from the end, where a match is most likely. */
static sl_eviction *find_row(const sl_attribution *self, const sl_eviction *like, uint64_t scanner_id)
{
    for (size_t i = self->evictions.count; i-- > 0;) {
        sl_eviction *row = &self->evictions.items[i];
        if (row->scanner_id == scanner_id && same_user(&row->by, &like->by) && same_user(&row->of, &like->of))
            return row;
    }
    return NULL;
}

static void free_row(const sl_allocator *memory, const sl_eviction *row)
{
    sl_free(memory, row->by.table);
    sl_free(memory, row->of.table);
}

/* A server may see millions of scanners. The totals stay exact, and the big scanners keep their rows. */
static void merge_smallest_scanner(sl_attribution *self, const sl_allocator *memory)
{
    sl_eviction *rows = self->evictions.items;
    size_t smallest = 0;
    for (size_t i = 1; i < self->evictions.count; i++)
        if (rows[i].scanner_id && (!rows[smallest].scanner_id || rows[i].blocks < rows[smallest].blocks))
            smallest = i;
    sl_eviction *nameless = find_row(self, &rows[smallest], 0);
    self->scanner_rows--;
    if (!nameless) {
        rows[smallest].scanner_id = 0;
        return;
    }
    nameless->blocks += rows[smallest].blocks;
    free_row(memory, &rows[smallest]);
    sl_vector_remove(&self->evictions, smallest);
}

static const sl_table *table_of(const sl_call *call, const sl_cache_user *user)
{
    return sl_map_find(call->setup->tables, sl_id_key(&user->table_id));
}

static void forget_if_dropped(const sl_call *call, sl_cache_user *user)
{
    if (table_of(call, user))
        return;
    sl_free(call->memory, user->table);
    *user = (sl_cache_user){.table_id = UINT64_MAX, .traffic = user->traffic};
}

/* Any number of tables may come and go too. In rows without a scanner, those that are gone become one. */
static void merge_dropped_tables(sl_attribution *self, const sl_call *call)
{
    size_t count = self->evictions.count;
    self->evictions.count = 0;
    for (size_t i = 0; i < count; i++) {
        sl_eviction row = self->evictions.items[i], *same = NULL;
        if (!row.scanner_id) {
            forget_if_dropped(call, &row.by);
            forget_if_dropped(call, &row.of);
            same = find_row(self, &row, 0);
        }
        if (same) {
            same->blocks += row.blocks;
            free_row(call->memory, &row);
        } else {
            self->evictions.items[self->evictions.count++] = row;
        }
    }
    self->rows_after_merge = self->evictions.count - self->scanner_rows;
}

/* False when memory has run out. */
static bool copy_name(const sl_call *call, sl_cache_user *user)
{
    const sl_table *table = table_of(call, user);
    user->table = table ? sl_duplicate_text(call->memory, table->config.schema->table) : NULL;
    return !table || user->table;
}

/* A block's `mark` is the traffic that brought it in. */
static void note_eviction(sl_attribution *self, const sl_call *call, const sl_cached_block *victim,
                          const sl_cached_block *pusher)
{
    sl_eviction eviction = {.by = {.table_id = pusher->owner, .traffic = call->traffic},
                            .of = {.table_id = victim->owner, .traffic = (sl_traffic)victim->mark},
                            .scanner_id = call->scanner_id,
                            .blocks = 1};
    sl_eviction *row = find_row(self, &eviction, eviction.scanner_id);
    if (row) {
        row->blocks++;
        return;
    }
    if (eviction.scanner_id && self->scanner_rows == SL_MOST_SCANNER_EVICTIONS)
        merge_smallest_scanner(self, call->memory);
    if (self->evictions.count - self->scanner_rows >= SL_MOST_OTHER_EVICTIONS + 2 * self->rows_after_merge)
        merge_dropped_tables(self, call);
    if (copy_name(call, &eviction.by) && copy_name(call, &eviction.of) &&
        sl_vector_push(call->memory, &self->evictions, eviction)) {
        self->scanner_rows += eviction.scanner_id != 0;
    } else {
        free_row(call->memory, &eviction);
        self->evictions_incomplete = true;
    }
}

void sl_attribution_forget_evictions(sl_attribution *attribution)
{
    const sl_allocator *memory = attribution->listener.memory;
    for (size_t i = 0; i < attribution->evictions.count; i++)
        free_row(memory, &attribution->evictions.items[i]);
    sl_vector_free(memory, &attribution->evictions);
    attribution->scanner_rows = attribution->rows_after_merge = 0;
    attribution->evictions_incomplete = false;
}

static sl_status hear(sl_listener *listener, const sl_event *event)
{
    sl_attribution *self = (sl_attribution *)listener;
    switch (event->kind) {
    case SL_BLOCK_MADE:
        event->notice->block->mark = (uint8_t)(event->call ? event->call->traffic : SL_OTHER_TRAFFIC);
        break;
    case SL_BLOCK_EVICTED:
        if (event->call)
            note_eviction(self, event->call, event->notice->block, event->notice->pusher);
        break;
    default:
        sl_attribution_forget_evictions(self);
    }
    return SL_OK;
}

bool sl_attribution_add(const sl_view *view)
{
    return sl_add_listener(view, sizeof(sl_attribution), hear,
                           SL_WANTS(SL_BLOCK_MADE) | SL_WANTS(SL_BLOCK_EVICTED) |
                               SL_WANTS(SL_ENGINE_STOPPED));
}

sl_attribution *sl_attribution_of(const sl_view *view)
{
    return (sl_attribution *)sl_find_listener(view, hear);
}

typedef struct tally {
    const sl_catalog *catalog;
    sl_cache_holding *holdings;
} tally;

static sl_cache_holding *holding_of(void *context, uint64_t owner)
{
    const tally *self = context;
    const sl_table *table = sl_catalog_table_by_id(self->catalog, owner);
    return &self->holdings[table ? sl_catalog_place(self->catalog, table->config.schema->table)
                                 : self->catalog->tables.count];
}

void sl_sum_by_table(const sl_catalog *catalog, const sl_cache *cache, sl_cache_holding *holdings)
{
    sl_cache_sum_by_owner(cache, holding_of, &(tally){catalog, holdings});
}
