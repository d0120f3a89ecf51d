#include "src/engine/region/mutation.h"

#include <inttypes.h>

/* A usual mutation is one allocation, which is most of what it costs to make. */
typedef struct roomy_mutation {
    sl_mutation mutation;
    size_t bytes_used;
    uint8_t bytes[256];
    sl_cell cells[6];
} roomy_mutation;

static inline uint8_t *room_for_bytes(sl_mutation *mutation, size_t size)
{
    roomy_mutation *self = (roomy_mutation *)mutation;
    if (size > sizeof self->bytes - self->bytes_used)
        return sl_arena_alloc(&mutation->request.arena, size);
    self->bytes_used += size;
    return self->bytes + self->bytes_used - size;
}

/* The vector has no capacity while its cells are the mutation's own. */
static inline bool room_for_cell(sl_mutation *mutation)
{
    roomy_mutation *self = (roomy_mutation *)mutation;
    sl_cells *cells = &mutation->cells, moved = {0};
    if (cells->capacity > 0)
        return sl_vector_reserve(mutation->request.arena.memory, cells, 1);
    if (cells->count < SL_COUNT_OF(self->cells))
        return true;
    if (!sl_vector_reserve(mutation->request.arena.memory, &moved, 2 * SL_COUNT_OF(self->cells)))
        return false;
    memcpy(moved.items, self->cells, sizeof self->cells);
    moved.count = cells->count;
    *cells = moved;
    return true;
}

sl_status sl_check_row(sl_bytes row, sl_error *err)
{
    if (row.size == 0)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "Row length is 0");
    if (row.size > SL_MAX_ROW_SIZE)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "Row length %zu is > %d", row.size, SL_MAX_ROW_SIZE);
    return SL_OK;
}

bool sl_split_column(sl_bytes column, sl_bytes *family, sl_bytes *qualifier)
{
    const uint8_t *colon = column.size > 0 ? memchr(column.data, ':', column.size) : NULL;
    *family = (sl_bytes){column.data, colon ? (size_t)(colon - column.data) : column.size};
    *qualifier = colon ? (sl_bytes){colon + 1, column.size - family->size - 1} : (sl_bytes){0};
    return colon;
}

void sl_mutation_restart(sl_mutation *mutation, sl_bytes row)
{
    if (!mutation)
        return;
    sl_arena_clear(&mutation->request.arena);
    mutation->request.failure.status = SL_OK;
    mutation->kind = SL_MUTATION_EMPTY;
    mutation->cells.count = 0;
    mutation->family_markers_replace = false;
    mutation->row_timestamp = mutation->ttl = SL_LATEST;
    mutation->time_range = SL_ALL_TIME;
    mutation->durability = SL_USE_DEFAULT;
    mutation->row = (sl_bytes){0};
    ((roomy_mutation *)mutation)->bytes_used = 0;
    if (sl_check_row(row, &mutation->request.failure) != SL_OK)
        return;
    uint8_t *copy = room_for_bytes(mutation, row.size);
    if (copy)
        mutation->row = (sl_bytes){memcpy(copy, row.data, row.size), row.size};
    else
        sl_builder_out_of_memory(mutation);
}

sl_mutation *sl_mutation_new_in(const sl_allocator *memory, sl_bytes row)
{
    roomy_mutation *self = sl_builder_new(memory, sizeof *self);
    if (!self)
        return NULL;
    self->mutation.cells.items = self->cells;
    sl_mutation_restart(&self->mutation, row);
    return &self->mutation;
}

sl_mutation *sl_mutation_new(sl_bytes row)
{
    return sl_mutation_new_in(&sl_system_allocator, row);
}

void sl_mutation_free(sl_mutation *mutation)
{
    if (!mutation)
        return;
    if (mutation->cells.capacity > 0)
        sl_vector_free(mutation->request.arena.memory, &mutation->cells);
    sl_builder_free(mutation);
}

static bool accepts(sl_mutation *mutation, sl_mutation_kind kind, int64_t timestamp)
{
    if (!sl_builder_is_sound(mutation))
        return false;
    if (mutation->kind != SL_MUTATION_EMPTY && mutation->kind != kind)
        return sl_builder_refuse(mutation, SL_ILLEGAL_ARGUMENT,
                                 "a mutation holds puts, deletes, increments or appends, but not a mixture");
    if (timestamp < 0)
        return sl_builder_refuse(mutation, SL_ILLEGAL_ARGUMENT, "Timestamp cannot be negative. ts=%" PRId64,
                                 timestamp);
    mutation->kind = kind;
    return true;
}

void sl_mutation_add(sl_mutation *mutation, sl_mutation_kind kind, sl_cell_type type, sl_bytes family,
                     sl_bytes qualifier, int64_t timestamp, sl_bytes value)
{
    if (!accepts(mutation, kind, timestamp))
        return;
    if (family.size > SL_MAX_FAMILY_SIZE || qualifier.size + value.size > SL_MAX_CELL_SIZE) {
        sl_builder_refuse(mutation, SL_ILLEGAL_ARGUMENT, "a family has at most 127 bytes, and a cell 32 MiB");
        return;
    }
    mutation->family_markers_replace |= type == SL_DELETE_FAMILY;
    if (type == SL_DELETE_FAMILY || type == SL_DELETE_FAMILY_VERSION)
        qualifier.size = 0;
    uint8_t *bytes = room_for_bytes(mutation, family.size + qualifier.size + value.size);
    if (!bytes || !room_for_cell(mutation)) {
        sl_builder_out_of_memory(mutation);
        return;
    }
    sl_copy(sl_copy_part(sl_copy_part(bytes, family.data, family.size), qualifier.data, qualifier.size),
            value.data, value.size);
    mutation->cells.items[mutation->cells.count++] = (sl_cell){.row = mutation->row.data,
                                                               .row_size = (uint16_t)mutation->row.size,
                                                               .family = bytes,
                                                               .family_size = (uint8_t)family.size,
                                                               .qualifier = bytes + family.size,
                                                               .qualifier_size = (uint32_t)qualifier.size,
                                                               .value = bytes + family.size + qualifier.size,
                                                               .value_size = (uint32_t)value.size,
                                                               .timestamp = timestamp,
                                                               .type = (uint8_t)type};
}

__attribute__((flatten)) void sl_mutation_put(sl_mutation *mutation, const char *family, sl_bytes qualifier,
                                              int64_t timestamp, sl_bytes value)
{
    sl_mutation_add(mutation, SL_MUTATION_PUT, SL_PUT, sl_text(family), qualifier, timestamp, value);
}

void sl_mutation_delete(sl_mutation *mutation, sl_cell_type type, const char *family, sl_bytes qualifier,
                        int64_t timestamp)
{
    if (type > SL_PUT && type <= SL_DELETE_FAMILY && sl_cell_type_name((uint8_t)type))
        sl_mutation_add(mutation, SL_MUTATION_DELETE, type, sl_text(family), qualifier, timestamp,
                        (sl_bytes){0});
    else if (sl_builder_is_sound(mutation))
        sl_builder_refuse(mutation, SL_ILLEGAL_ARGUMENT, "%d is not the type of a delete marker", (int)type);
}

void sl_mutation_delete_row(sl_mutation *mutation, int64_t timestamp)
{
    if (accepts(mutation, SL_MUTATION_DELETE, timestamp))
        mutation->row_timestamp = timestamp;
}

void sl_mutation_increment(sl_mutation *mutation, const char *family, sl_bytes qualifier, int64_t amount)
{
    uint8_t value[8];
    sl_store_u64(value, (uint64_t)amount);
    sl_mutation_add(mutation, SL_MUTATION_INCREMENT, SL_PUT, sl_text(family), qualifier, SL_LATEST,
                    (sl_bytes){value, sizeof value});
}

void sl_mutation_append(sl_mutation *mutation, const char *family, sl_bytes qualifier, sl_bytes value)
{
    sl_mutation_add(mutation, SL_MUTATION_APPEND, SL_PUT, sl_text(family), qualifier, SL_LATEST, value);
}

void sl_mutation_set_ttl(sl_mutation *mutation, int64_t milliseconds)
{
    if (mutation)
        mutation->ttl = milliseconds;
}

void sl_mutation_set_time_range(sl_mutation *mutation, int64_t min, int64_t max)
{
    if (sl_builder_is_sound(mutation))
        sl_builder_set_time_range(mutation, &mutation->time_range, min, max);
}
