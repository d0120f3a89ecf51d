#include "src/engine/region/parents.h"

#include <stdlib.h>

enum {
    HEADER_SIZE = 1 + 2 + 8 + 8 + 3 * 2,
};

/* Takes over the record, also after a failure. */
static sl_status take(sl_parents *parents, const sl_allocator *memory, uint64_t id, uint8_t *record,
                      size_t size, sl_error *err)
{
    sl_parent parent = {.id = id,
                        .merged = record[0],
                        .place = sl_load_u16(record + 1),
                        .children = {sl_load_u64(record + 3), sl_load_u64(record + 11)},
                        .record = record};
    const uint8_t *at = record + HEADER_SIZE;
    sl_bytes *rows[] = {&parent.meta_row, &parent.start, &parent.split_row};
    for (size_t i = 0; i < SL_COUNT_OF(rows); at += rows[i++]->size)
        *rows[i] = (sl_bytes){at, sl_load_u16(record + 19 + 2 * i)};
    parent.end = (sl_bytes){at, (size_t)(record + size - at)};
    if (sl_vector_push(memory, parents, parent))
        return SL_OK;
    sl_free(memory, record);
    return sl_out_of_memory(err);
}

sl_status sl_parents_add(sl_parents *parents, const sl_region *parent, const sl_region *first,
                         const sl_region *second, unsigned place, sl_error *err)
{
    const sl_allocator *memory = parent->host->stores.memory;
    const sl_bytes rows[] = {second ? parent->name : first->name, parent->start,
                             second ? second->start : (sl_bytes){0}, parent->end};
    size_t size = HEADER_SIZE + rows[0].size + rows[1].size + rows[2].size + rows[3].size;
    uint8_t *record = sl_alloc(memory, size);
    if (!record)
        return sl_out_of_memory(err);
    record[0] = !second;
    sl_store_u16(record + 1, (uint16_t)place);
    sl_store_u64(record + 3, first->id);
    sl_store_u64(record + 11, second ? second->id : first->id);
    for (size_t i = 0; i < 3; i++)
        sl_store_u16(record + 19 + 2 * i, (uint16_t)rows[i].size);
    uint8_t *at = record + HEADER_SIZE;
    for (size_t i = 0; i < SL_COUNT_OF(rows); i++)
        at = sl_copy(at, rows[i].data, rows[i].size);
    sl_manifest_put(parent->host->manifest, (sl_record_key){SL_RECORD_PARENT, parent->table->id, parent->id},
                    (sl_bytes){record, size});
    return take(parents, memory, parent->id, record, size, err);
}

const sl_parent *sl_parent_of(const sl_parents *parents, uint64_t child)
{
    size_t at;
    SL_SEARCH(at, parents->count, parents->items[at].children[1] < child);
    const sl_parent *found = at < parents->count ? &parents->items[at] : NULL;
    return found && (found->children[0] == child || found->children[1] == child) ? found : NULL;
}

void sl_parents_truncate(sl_parents *parents, const sl_allocator *memory, size_t count)
{
    while (parents->count > count)
        sl_free(memory, parents->items[--parents->count].record);
    if (count == 0)
        sl_vector_free(memory, parents);
}

typedef struct recovery {
    sl_parents *parents;
    const sl_region_host *host;
} recovery;

static sl_status recover(void *context, sl_record_key key, sl_bytes value, sl_error *err)
{
    const recovery *self = context;
    size_t least = HEADER_SIZE;
    for (size_t i = 0; i < 3 && value.size >= HEADER_SIZE; i++)
        least += sl_load_u16(value.data + 19 + 2 * i);
    if (value.size < least)
        return sl_fail(err, SL_IO, "%s/" SL_MANIFEST_NAME ": the record of a parent region is damaged",
                       self->host->directory->path);
    uint8_t *record = sl_alloc(self->host->stores.memory, value.size);
    if (!record)
        return sl_out_of_memory(err);
    sl_copy(record, value.data, value.size);
    return take(self->parents, self->host->stores.memory, key.item, record, value.size, err);
}

static int by_children(const void *one, const void *other)
{
    const sl_parent *a = one, *b = other;
    return a->children[0] != b->children[0] ? SL_ORDER(a->children[0], b->children[0])
                                            : SL_ORDER(a->place, b->place);
}

sl_status sl_parents_recover(sl_parents *parents, const sl_region_host *host, uint64_t table, sl_error *err)
{
    sl_status status =
        sl_manifest_each(host->manifest, SL_RECORD_PARENT, table, recover, &(recovery){parents, host}, err);
    if (parents->count > 1)
        qsort(parents->items, parents->count, sizeof *parents->items, by_children);
    return status;
}
