#include "src/observe/hazards.h"

enum {
    LARGEST_SPLIT = 16 * 1024 * 1024, /* bytes, all of which a later split or merge has to compact first */
};

/* Quirk "rowcol-bloom-misorders-rows". The client drops a cell that comes out of order in a later reply. */
static bool blooms_can_misorder(const sl_region *region, const sl_scan *scan)
{
    size_t families = 0;
    bool asks_bloom = false;
    for (size_t i = 0; i < region->stores.count; i++) {
        const sl_store *store = region->stores.items[i];
        const sl_scan_family *family = sl_scan_find_family(scan, sl_family_name(&store->family));
        families += family && family->selected;
        for (size_t f = 0; family && family->qualifiers.count > 0 && f < store->files.count; f++)
            asks_bloom |= store->files.items[f]->hfile->general_bloom.type == SL_BLOOM_ROWCOL;
    }
    return asks_bloom && families > 1 && !scan->read.reversed;
}

const char *sl_why_not_to_shake(const sl_scan_request *request, const sl_lease *lease)
{
    if (lease->scan->batch > 0 && request->rows > 0)
        return "with both a batch and a limit HBase's client miscounts rows";
    if (lease->scanner->on_demand.scanners.count > 0 && !sl_filter_plan_needs_whole_rows(lease->filter))
        return "HBase can lose a row when a reply ends in a family that is loaded on demand";
    if (blooms_can_misorder(lease->region, lease->scan))
        return "HBase can misorder named columns of several families, if one has a ROWCOL bloom filter";
    return NULL;
}

/* If a row that was cut turns out to have no more cells, a client that hands out pieces counts it twice or
 * never. */
bool sl_needs_exact_cuts(const sl_scan_request *request, const sl_lease *lease)
{
    return lease->scan->allow_partial && request->rows > 0;
}

static bool has_family_markers(const sl_store *store)
{
    for (size_t i = 0; i < store->files.count; i++)
        if (store->files.items[i]->hfile->family_delete_count != 0)
            return true;
    const sl_memstore_node *node = sl_memstore_first(store->memstore);
    for (sl_cell cell; node; node = node->next[0]) {
        sl_memstore_node_cell(node, &cell);
        if (sl_cell_is_family_delete(&cell))
            return true;
    }
    return false;
}

/* Reading named columns from files, HBase can put families out of order, or pass over a family marker.
 * Whether it does depends on where the scanner starts and where blocks end. With no scan, this asks about
 * any. */
static bool named_columns_are_fragile(const sl_region *region, const sl_scan *scan)
{
    size_t families = 0;
    bool named_in_files = false;
    for (size_t i = 0; i < region->stores.count; i++) {
        const sl_store *store = region->stores.items[i];
        const sl_scan_family *family =
            scan ? sl_scan_find_family(scan, sl_family_name(&store->family)) : NULL;
        if (scan && !(family && family->selected))
            continue;
        families++;
        if (store->files.count == 0 || (family && family->qualifiers.count == 0))
            continue;
        if (has_family_markers(store))
            return true;
        named_in_files = true;
    }
    return named_in_files && families > 1 && !(scan && scan->read.reversed);
}

/* A new scanner seeks where the old one would have stepped, and so can meet quirk "bottom-half-overrun". */
static bool can_overrun(const sl_region *region)
{
    for (size_t s = 0; s < region->stores.count; s++)
        for (size_t f = 0; f < region->stores.items[s]->files.count; f++) {
            const sl_store_file_info *info = &region->stores.items[s]->files.items[f]->info;
            if (info->part == SL_BOTTOM_HALF && !info->unasked)
                return true;
        }
    return false;
}

/* Quirk "fuzzy-in-or-remembers": a new scanner's filter would lack what this one has learnt. */
static bool has_fuzzy_in_or(const sl_filter_description *filter, bool in_or)
{
    bool found = in_or && sl_bytes_equal(filter->name, sl_text("FuzzyRowFilter"));
    in_or |= sl_bytes_equal(filter->name, sl_text("OR"));
    for (size_t i = 0; i < filter->count && !found; i++)
        found = filter->at[i].type == SL_ARGUMENT_FILTER && has_fuzzy_in_or(filter->at[i].inner, in_or);
    return found;
}

bool sl_may_resume_unnoticed(const sl_lease *lease)
{
    /* After the region's last row, the client would take this read point to the next region. */
    if (sl_lease_row_ahead(lease).size == 0)
        return false;
    /* Walking backwards over files, HBase trips on rows that are too new for the scanner. */
    if (lease->scan->read.reversed && lease->region->sequence != lease->scanner->read_point)
        return false;
    if (lease->filter && has_fuzzy_in_or(sl_filter_plan_description(lease->filter), false))
        return false;
    return !can_overrun(lease->region) && !named_columns_are_fragile(lease->region, lease->scan);
}

/* A directory that lasts is left as the user laid it out. Other scanners on the region would be lost at
 * whatever point they have reached. */
static bool may_be_replaced(const sl_region *region, size_t scanners)
{
    return region->host->directory->temporary && region->read_points.count == scanners &&
           !sl_region_has_references(region) &&
           region->memstore_size + sl_region_file_bytes(region) <= LARGEST_SPLIT &&
           !named_columns_are_fragile(region, NULL);
}

bool sl_may_split_unnoticed(const sl_lease *lease)
{
    return lease->region->table->may_split && sl_lease_row_ahead(lease).size > 0 &&
           may_be_replaced(lease->region, 1);
}

/* The merged region has the markers of one and the files of the other. */
bool sl_may_merge_unnoticed(const sl_lease *lease, const sl_region *neighbour)
{
    const sl_region *region = lease->region;
    for (size_t i = 0; i < region->stores.count; i++) {
        const sl_store *own = region->stores.items[i], *other = neighbour->stores.items[i];
        if (own->files.count + other->files.count > 0 &&
            (has_family_markers(own) || has_family_markers(other)))
            return false;
    }
    return region->table->may_merge && may_be_replaced(region, 1) && may_be_replaced(neighbour, 0);
}
