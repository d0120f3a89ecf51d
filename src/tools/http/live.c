/* The live page, and the state that its script asks for. A state is bounded whatever the server holds: the
 * page turns through tables and regions, and shows only the first of everything else. */
#include <inttypes.h>

#include "src/engine/server/placement.h"
#include "src/observe/attribution.h"
#include "src/observe/json_text.h"
#include "src/observe/watch.h"
#include "src/pages/page.h"
#include "src/tools/http/exchange.h"

static const char style[] =
#include "src/tools/http/live.css.inc"
    ;

static const char script[] =
#include "src/tools/http/live.js.inc"
#include "src/tools/http/live_stores.js.inc"
#include "src/tools/http/live_traffic.js.inc"
    ;

static const char body[] =
#include "src/tools/http/live.html.inc"
    ;

enum {
    SHOWN_TABLES = 10,
    SHOWN_REGIONS = 6,   /* of each table, */
    REGIONS_OF_ONE = 40, /* or of the one that is asked for */
    SHOWN_STORES = 8,
    SHOWN_FILES = 10,
    SHOWN_CELLS = 5,
    COUNTED_CELLS = 1000,
    SHOWN_OWNERS = 6,
    SHOWN_SCANS = 20,
};

/* Counts whatever may have changed the state. */
typedef struct changes {
    sl_listener listener;
    int64_t version;
} changes;

static sl_status count_change(sl_listener *listener, const sl_event *event)
{
    (void)event;
    ((changes *)listener)->version++;
    return SL_OK;
}

bool sl_live_prepare(const sl_view *view)
{
    sl_watch *watch = sl_watch_of(view);
    if (watch)
        watch->always = true;
    unsigned wants = SL_WANTS(SL_REQUEST_ENDED) | SL_WANTS(SL_LEASE_ENDED) | SL_WANTS(SL_CLIENT_SCAN_CLOSED) |
                     SL_WANTS(SL_CLIENT_ANSWERED) | SL_WANTS(SL_ENGINE_STARTED);
    return watch && (sl_find_listener(view, count_change) ||
                     sl_add_listener(view, sizeof(changes), count_change, wants));
}

/* ---- Tables. Here a value is NULL when memory has run out, and then so is whatever it was to go into. ----
 */

static size_t at_most(size_t count, size_t most)
{
    return count < most ? count : most;
}

static json_t *shown(sl_bytes bytes)
{
    return json_string(sl_show(bytes).text);
}

static json_t *cell_json(const sl_cell *cell)
{
    return json_pack("{so so so ss}", "row", shown(sl_cell_row(cell)), "qualifier",
                     shown(sl_cell_qualifier(cell)), "value",
                     shown((sl_bytes){cell->value, cell->value_size}), "type", sl_cell_type_name(cell->type));
}

static json_t *memstore_json(const sl_memstore *memstore)
{
    json_t *first = json_array();
    json_int_t count = 0;
    const sl_memstore_node *node = sl_memstore_first(memstore);
    for (sl_cell cell; node && count < COUNTED_CELLS; node = node->next[0]) {
        sl_memstore_node_cell(node, &cell);
        if (count++ < SHOWN_CELLS)
            first = sl_with_item(first, cell_json(&cell));
    }
    return json_pack("{sI sb sI so}", "cells", count, "more", node != NULL, "bytes",
                     (json_int_t)(memstore ? memstore->heap_size : 0), "first", first);
}

/* The figures are those of the whole file, also for a half. */
static json_t *file_json(const sl_store_file *file)
{
    static const char *const parts[] = {"whole", "top", "bottom"};
    const sl_hfile *hfile = file->hfile;
    bool has_cells = hfile->root_count > 0;
    return json_pack("{sI ss sb sI sI sI so so so}", "id", (json_int_t)file->id, "part",
                     parts[file->info.part], "linked", file->info.linked, "cells",
                     (json_int_t)hfile->cell_count, "bytes", (json_int_t)hfile->size, "blocks",
                     (json_int_t)(hfile->index_levels == 1 ? hfile->root_count : 0), "first_row",
                     shown(has_cells ? sl_hfile_first_row(hfile) : (sl_bytes){0}), "last_row",
                     shown(has_cells ? sl_cell_row(&hfile->last_key) : (sl_bytes){0}), "split_row",
                     shown(file->info.split_row));
}

static json_t *store_json(const sl_store *store)
{
    json_t *newest = json_array();
    size_t count = store->files.count;
    for (size_t i = 1; i <= at_most(count, SHOWN_FILES); i++)
        newest = sl_with_item(newest, file_json(store->files.items[count - i]));
    return json_pack("{so so sI so}", "family", shown(sl_family_name(&store->family)), "memstore",
                     memstore_json(store->memstore), "file_count", (json_int_t)count, "files", newest);
}

static json_t *region_json(const sl_table *table, const sl_region *region)
{
    json_t *stores = json_array();
    for (size_t i = 0; i < at_most(region->stores.count, SHOWN_STORES); i++)
        stores = sl_with_item(stores, store_json(region->stores.items[i]));
    return json_pack("{ss so so sb si so}", "name", region->encoded_name, "start", shown(region->start),
                     "end", shown(region->end), "open", sl_region_is_open(table, region), "server",
                     region->server, "stores", stores);
}

/* The start of the last page, if `from` is beyond it. */
static size_t page_start(int64_t from, size_t count, size_t page)
{
    return (uint64_t)from < count ? (size_t)from : count > 0 ? (count - 1) / page * page : 0;
}

static json_t *table_json(const sl_table *table, int64_t from, size_t page)
{
    size_t count = table->regions.count, first = page_start(from, count, page);
    json_t *regions = json_array();
    for (size_t i = first; i < at_most(count, first + page); i++)
        regions = sl_with_item(regions, region_json(table, table->regions.items[i]));
    return json_pack("{ss sb sI sI sI sI so}", "name", table->config.schema->table, "enabled", table->enabled,
                     "families", (json_int_t)table->config.schema->families.count, "count", (json_int_t)count,
                     "from", (json_int_t)first, "page", (json_int_t)page, "regions", regions);
}

static json_t *tables_json(const sl_catalog *catalog, const char *only, int64_t from)
{
    const sl_table *one = only ? sl_catalog_table(catalog, only) : NULL;
    size_t count = catalog->tables.count, first = page_start(from, count, SHOWN_TABLES);
    json_t *tables = one ? sl_with_item(json_array(), table_json(one, from, REGIONS_OF_ONE)) : json_array();
    for (size_t i = first; !only && i < at_most(count, first + SHOWN_TABLES); i++)
        tables = sl_with_item(tables, table_json(catalog->tables.items[i], 0, SHOWN_REGIONS));
    return json_pack("{sI sI si so}", "count", (json_int_t)count, "from", (json_int_t)first, "page",
                     SHOWN_TABLES, "shown", tables);
}

/* ---- Servers and their caches ---- */

/* Takes the table that holds most out of `holdings`, as sl_sum_by_table() fills them. */
static json_t *take_fullest(const sl_catalog *catalog, sl_cache_holding *holdings)
{
    size_t tables = catalog->tables.count, at = 0;
    for (size_t i = 1; i <= tables; i++)
        at = sl_holding_total(&holdings[i]).bytes > sl_holding_total(&holdings[at]).bytes ? i : at;
    sl_cache_share share = sl_holding_total(&holdings[at]);
    holdings[at] = (sl_cache_holding){0};
    const char *name = at < tables ? catalog->tables.items[at]->config.schema->table : NULL;
    return json_pack("{ss? sI sI}", "table", name, "blocks", (json_int_t)share.blocks, "bytes",
                     (json_int_t)share.bytes);
}

static json_t *cache_json(const sl_view *view, const sl_cache *cache, sl_cache_holding *holdings)
{
    size_t tables = view->catalog->tables.count, owners = 0;
    memset(holdings, 0, (tables + 1) * sizeof *holdings);
    sl_sum_by_table(view->catalog, cache, holdings);
    sl_cache_share all = {0};
    for (size_t i = 0; i <= tables; i++) {
        sl_cache_share share = sl_holding_total(&holdings[i]);
        all = (sl_cache_share){all.blocks + share.blocks, all.bytes + share.bytes};
        owners += share.blocks > 0;
    }
    json_t *fullest = json_array();
    for (size_t i = 0; i < at_most(owners, SHOWN_OWNERS); i++)
        fullest = sl_with_item(fullest, take_fullest(view->catalog, holdings));
    sl_cache_stats stats = sl_cache_get_stats(cache);
    return json_pack("{sI sI sI sI sI sI so}", "capacity",
                     (json_int_t)sl_total_capacity(&view->config->cache), "blocks", (json_int_t)all.blocks,
                     "bytes", (json_int_t)all.bytes, "hits", (json_int_t)stats.hits, "misses",
                     (json_int_t)stats.misses, "evicted", (json_int_t)stats.evicted, "tables", fullest);
}

static json_t *servers_json(sl_exchange *self)
{
    const sl_view *view = self->view;
    sl_cache_holding *holdings =
        sl_arena_alloc(&self->arena, (view->catalog->tables.count + 1) * sizeof *holdings);
    sl_spread spread = sl_measure_spread(view->servers, NULL);
    json_t *servers = holdings ? json_array() : NULL;
    for (int i = 0; servers && i < sl_server_count(view->servers); i++)
        servers = sl_with_item(servers, json_pack("{ss sI so}", "state",
                                                  sl_server_state_name(sl_member_of(view->servers, i)->state),
                                                  "regions", (json_int_t)spread.of_all[i], "cache",
                                                  cache_json(view, sl_cache_of(view->servers, i), holdings)));
    return servers;
}

/* ---- Scans and reads ---- */

static json_t *scan_json(const sl_scan_record *record)
{
    const int64_t *counts = record->counts.of;
    return json_pack("{so so so so so sI sI sI so}", "table", shown(record->table), "client",
                     shown(record->client), "id", shown(record->id), "start", shown(record->read.start),
                     "stop", shown(record->read.stop), "rows", (json_int_t)counts[SL_ROWS_SCANNED], "blocks",
                     (json_int_t)counts[SL_BLOCK_READ_OPS_COUNT], "read",
                     (json_int_t)(record->trace && record->trace->body ? record->trace->number : 0),
                     "warnings", sl_copy_of_list(record->warnings));
}

static json_t *scans_json(const sl_history *history)
{
    json_t *latest = json_array();
    json_int_t count = 0;
    for (size_t i = history->scans.count; i-- > 0;)
        if (sl_scan_record_is_open(history->scans.items[i]) && count++ < SHOWN_SCANS)
            latest = sl_with_item(latest, scan_json(history->scans.items[i]));
    return json_pack("{sI so}", "count", count, "shown", latest);
}

/* NULL when memory has run out. */
static const sl_watch *watch_of(sl_exchange *self)
{
    self->body.failed |= !sl_live_prepare(self->view);
    return self->body.failed ? NULL : sl_watch_of(self->view);
}

/* With `after`, the version of the state that the page has, it answers nothing until there is another. */
void sl_answer_state(sl_exchange *self)
{
    int64_t after = sl_number_parameter(self, "after"), from = sl_number_parameter(self, "from");
    const sl_watch *watch = watch_of(self);
    if (!watch || self->status != HTTP_STATUS_OK)
        return;
    int64_t version = ((const changes *)sl_find_listener(self->view, count_change))->version + 1;
    if (after == version) {
        self->status = HTTP_STATUS_NO_CONTENT;
        return;
    }
    sl_buffer_printf(&self->body, "{\"version\":%" PRId64 ",\"reads\":", version);
    sl_write_reads(&self->body, watch->reads, watch->count, false);
    sl_buffer_printf(&self->body, ",");
    sl_add_json(self,
                json_pack("{so so so}", "tables",
                          tables_json(self->view->catalog, sl_parameter(self, "table"), from), "servers",
                          servers_json(self), "scans", scans_json(sl_history_of(self->view))),
                JSON_COMPACT | JSON_EMBED);
    sl_buffer_printf(&self->body, "}");
}

void sl_answer_read(sl_exchange *self)
{
    int64_t number = sl_number_parameter(self, "number");
    const sl_watch *watch = watch_of(self);
    if (!watch || self->status != HTTP_STATUS_OK)
        return;
    size_t at = 0;
    while (at < watch->count && watch->reads[at]->number != (uint64_t)number)
        at++;
    self->type = "text/html";
    if (at < watch->count)
        sl_write_reads_page(&self->body, &watch->reads[at], 1);
    else
        sl_refuse(self, HTTP_STATUS_NOT_FOUND, "That read is not kept: the server keeps only the latest %d.",
                  SL_WATCHED_READS);
}

void sl_answer_live_page(sl_exchange *self)
{
    sl_page page = {"Inside the server", "Live", style, script, .shows_reads = true, .fetches = true};
    self->type = "text/html";
    sl_page_open(&self->body, &page);
    sl_html(&self->body, "%s", body);
    sl_page_close(&self->body, &page);
}
