#include "src/doors/thrift/regions.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    NAME_PARTS = 3,
    TAIL_SIZE = 64,
};

typedef struct region_name {
    sl_bytes parts[NAME_PARTS];
} region_name;

/* The name borrows `tail`. */
static region_name name_of(const sl_region *region, char tail[TAIL_SIZE])
{
    snprintf(tail, TAIL_SIZE, "%" PRIu64 ".%s.", region->id, region->encoded_name);
    return (region_name){{sl_text(region->table->schema->table), region->start, sl_text(tail)}};
}

/* At the first comma and the last, since a row may hold commas of its own. */
static region_name split_name(sl_bytes name)
{
    size_t first = 0, last = name.size;
    while (first < name.size && name.data[first] != ',')
        first++;
    while (last > first && name.data[last - 1] != ',')
        last--;
    if (first == name.size)
        return (region_name){{name}};
    sl_bytes table = {name.data, first}, rest = {name.data + last, name.size - last};
    if (last == first + 1)
        return (region_name){{table, rest, sl_text("\xFF")}}; /* after any id */
    return (region_name){{table, {name.data + first + 1, last - first - 2}, rest}};
}

static int name_order(const sl_region *region, const region_name *other)
{
    char tail[TAIL_SIZE];
    region_name name = name_of(region, tail);
    int order = 0;
    for (size_t i = 0; i < NAME_PARTS && order == 0; i++)
        order = sl_bytes_compare(name.parts[i], other->parts[i]);
    return order;
}

const sl_region *sl_thrift_named_region(const sl_catalog *catalog, sl_bytes name)
{
    region_name full = split_name(name);
    for (size_t t = 0; t < catalog->tables.count; t++) {
        const sl_regions *regions = &catalog->tables.items[t]->regions;
        for (size_t r = 0; r < regions->count; r++)
            if (name_order(regions->items[r], &full) == 0 ||
                sl_bytes_equal(name, sl_text(regions->items[r]->encoded_name)))
                return regions->items[r];
    }
    return NULL;
}

const sl_region *sl_thrift_region_at(const sl_catalog *catalog, sl_bytes row)
{
    region_name wanted = split_name(row);
    const sl_region *found = NULL;
    for (size_t t = 0; t < catalog->tables.count; t++) {
        const sl_regions *regions = &catalog->tables.items[t]->regions;
        for (size_t r = 0; r < regions->count; r++)
            if (row.size == 0 || name_order(regions->items[r], &wanted) <= 0)
                found = regions->items[r];
    }
    return found;
}

static void write_name(sl_thrift_writer *out, const sl_region *region)
{
    char tail[TAIL_SIZE];
    region_name name = name_of(region, tail);
    sl_thrift_write_size(out, name.parts[0].size + name.parts[1].size + name.parts[2].size + NAME_PARTS - 1);
    for (size_t i = 0; i < NAME_PARTS; i++) {
        if (i > 0)
            sl_buffer_add_u8(out->buffer, ',');
        sl_buffer_add(out->buffer, name.parts[i]);
    }
}

void sl_thrift_write_region(sl_thrift_call *call, const sl_region *region)
{
    sl_thrift_writer *out = &call->out;
    sl_thrift_begin_struct(out);
    sl_thrift_write_bytes_field(out, 1, region->start);
    sl_thrift_write_bytes_field(out, 2, region->end);
    sl_thrift_write_number_field(out, 3, SL_THRIFT_I64, (int64_t)region->id);
    sl_thrift_write_field(out, 4, SL_THRIFT_BYTES);
    write_name(out, region);
    sl_thrift_write_number_field(out, 5, SL_THRIFT_BYTE, 1); /* its version, which never changes */
    sl_thrift_write_bytes_field(out, 6, sl_text(call->host));
    sl_thrift_write_number_field(out, 7, SL_THRIFT_I32, call->endpoint->rpc_port);
    sl_thrift_end_struct(out);
}
