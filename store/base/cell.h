/* The cell, its order, and the keys that scanners seek to.
 *
 * A key is stored as  u16 row size | row | u8 family size | family | qualifier | i64 timestamp | u8 type
 * and a KeyValue as   u32 key size | u32 value size | key | value [| u16 tags size | tags].
 *
 * An sl_cell (types.h) is a view of such bytes. Tags, if any, start SL_TAGS_HEADER bytes after the value's
 * end. */
#ifndef STORE_BASE_CELL_H
#define STORE_BASE_CELL_H

#include "store/base/bytes.h"

enum {
    SL_MAX_ROW_SIZE = 32767,
    SL_MAX_FAMILY_SIZE = 127,
    SL_KEY_OVERHEAD = 2 + 1 + 8 + 1,
    SL_KEY_VALUE_HEADER = 4 + 4,
    SL_TAGS_HEADER = 2,
    SL_TYPE_MINIMUM = 0, /* these two are for seeking only */
    SL_TYPE_MAXIMUM = 255,
    SL_TAG_TTL = 8,
};

#define SL_OLDEST INT64_MIN

/* Inside the library, a cell is never NULL. */
#undef sl_cell_row
#undef sl_cell_family
#undef sl_cell_qualifier
#define sl_cell_row(cell) sl_cell_row_inline(cell)
#define sl_cell_family(cell) sl_cell_family_inline(cell)
#define sl_cell_qualifier(cell) sl_cell_qualifier_inline(cell)

static inline sl_bytes sl_cell_row_inline(const sl_cell *cell)
{
    return (sl_bytes){cell->row, cell->row_size};
}

static inline sl_bytes sl_cell_family_inline(const sl_cell *cell)
{
    return (sl_bytes){cell->family, cell->family_size};
}

static inline sl_bytes sl_cell_qualifier_inline(const sl_cell *cell)
{
    return (sl_bytes){cell->qualifier, cell->qualifier_size};
}

static inline size_t sl_cell_key_size(const sl_cell *cell)
{
    return (size_t)SL_KEY_OVERHEAD + cell->row_size + cell->family_size + cell->qualifier_size;
}

/* As a KeyValue. */
static inline size_t sl_cell_size(const sl_cell *cell)
{
    return SL_KEY_VALUE_HEADER + sl_cell_key_size(cell) + cell->value_size +
           (cell->tags_size > 0 ? SL_TAGS_HEADER + cell->tags_size : 0);
}

/* With the length that precedes it in a reply: the size that HBase's limits and metrics count. */
static inline size_t sl_cell_reply_size(const sl_cell *cell)
{
    return 4 + sl_cell_size(cell);
}

static inline sl_bytes sl_cell_tags(const sl_cell *cell)
{
    if (cell->tags_size == 0)
        return (sl_bytes){NULL, 0};
    return (sl_bytes){cell->value + cell->value_size + SL_TAGS_HEADER, cell->tags_size};
}

static inline bool sl_cell_is_delete(const sl_cell *cell)
{
    return cell->type >= SL_DELETE && cell->type <= SL_DELETE_FAMILY;
}

static inline bool sl_cell_is_family_delete(const sl_cell *cell)
{
    return cell->type == SL_DELETE_FAMILY || cell->type == SL_DELETE_FAMILY_VERSION;
}

static inline int sl_compare_rows(const sl_cell *a, const sl_cell *b)
{
    return sl_compare(a->row, a->row_size, b->row, b->row_size);
}

static inline int sl_compare_row_to(const sl_cell *cell, sl_bytes row)
{
    return sl_compare(cell->row, cell->row_size, row.data, row.size);
}

static inline int sl_compare_qualifiers(const sl_cell *a, const sl_cell *b)
{
    return sl_compare(a->qualifier, a->qualifier_size, b->qualifier, b->qualifier_size);
}

static inline bool sl_same_row(const sl_cell *a, const sl_cell *b)
{
    return sl_equal(a->row, a->row_size, b->row, b->row_size);
}

static inline bool sl_cell_is_in_row(const sl_cell *cell, sl_bytes row)
{
    return sl_equal(cell->row, cell->row_size, row.data, row.size);
}

/* Within a row: family and qualifier ascending, then timestamp and type descending. */
int sl_compare_within_row(const sl_cell *a, const sl_cell *b);

/* Ignores sequence ids. */
static inline int sl_compare_keys(const sl_cell *a, const sl_cell *b)
{
    int order = sl_compare_rows(a, b);
    return order != 0 ? order : sl_compare_within_row(a, b);
}

/* Among equal keys the later write comes first. */
static inline int sl_compare_cells(const sl_cell *a, const sl_cell *b)
{
    int order = sl_compare_keys(a, b);
    return order != 0 ? order : SL_ORDER(b->sequence_id, a->sequence_id);
}

/* Keys before or after every cell of a row or a column. They borrow their arguments' bytes. */
static inline sl_cell sl_first_on_column(sl_bytes row, sl_bytes family, sl_bytes qualifier)
{
    return (sl_cell){.row = row.data,
                     .row_size = (uint16_t)row.size,
                     .family = family.data,
                     .family_size = (uint8_t)family.size,
                     .qualifier = qualifier.data,
                     .qualifier_size = (uint32_t)qualifier.size,
                     .timestamp = SL_LATEST,
                     .type = SL_TYPE_MAXIMUM};
}

static inline sl_cell sl_first_on_row(sl_bytes row)
{
    return sl_first_on_column(row, (sl_bytes){0}, (sl_bytes){0});
}

static inline sl_cell sl_last_on_column(const sl_cell *cell)
{
    sl_cell key = sl_first_on_column(sl_cell_row(cell), sl_cell_family(cell), sl_cell_qualifier(cell));
    key.timestamp = SL_OLDEST;
    key.type = SL_TYPE_MINIMUM;
    return key;
}

static inline sl_cell sl_last_on_row(sl_bytes row)
{
    sl_cell key = sl_first_on_row(row);
    key.timestamp = SL_OLDEST;
    key.type = SL_TYPE_MINIMUM;
    return key;
}

/* Whether a cursor stands on sl_last_on_column(), because a bloom filter has ruled that column out. The other
 * kind of fake key waits for a real seek, and never leaves the merge.
 */
static inline bool sl_is_fake_key(const sl_cell *cell)
{
    return cell->timestamp == SL_OLDEST;
}

/* Whether the lengths inside a stored key add up. */
bool sl_key_is_valid(sl_bytes key);

/* Of a valid stored key. */
static inline sl_bytes sl_key_row(const uint8_t *key)
{
    return (sl_bytes){key + 2, sl_load_u16(key)};
}

/* Points a cell's key at a valid stored key, and leaves its other fields alone. */
static inline void sl_cell_read_key(sl_cell *cell, const uint8_t *key, size_t size)
{
    size_t row_size = sl_load_u16(key), family_size = key[2 + row_size];
    cell->row = key + 2;
    cell->row_size = (uint16_t)row_size;
    cell->family = key + 3 + row_size;
    cell->family_size = (uint8_t)family_size;
    cell->qualifier = key + 3 + row_size + family_size;
    cell->qualifier_size = (uint32_t)(size - SL_KEY_OVERHEAD - row_size - family_size);
    cell->timestamp = (int64_t)sl_load_u64(key + size - 9);
    cell->type = key[size - 1];
}

/* The same for the key and value of a valid KeyValue. Returns the end of the value. */
static inline const uint8_t *sl_cell_read_key_value(sl_cell *cell, const uint8_t *at)
{
    uint32_t key_size = sl_load_u32(at), value_size = sl_load_u32(at + 4);
    sl_cell_read_key(cell, at + SL_KEY_VALUE_HEADER, key_size);
    cell->value = at + SL_KEY_VALUE_HEADER + key_size;
    cell->value_size = value_size;
    return at + SL_KEY_VALUE_HEADER + key_size + value_size;
}

/* These write the key, the KeyValue without tags, or the whole of it, and return the end. */
uint8_t *sl_cell_write_key(const sl_cell *cell, uint8_t *out);
uint8_t *sl_cell_write_key_value(const sl_cell *cell, uint8_t *out);
uint8_t *sl_cell_write(const sl_cell *cell, uint8_t *out);

/* Makes `copy` the cell's key, with no value and its bytes in `storage`, which must not hold the cell's own.
 */
sl_status sl_cell_copy_key(const sl_cell *cell, sl_buffer *storage, sl_cell *copy, sl_error *err);

/* The value of its first tag of this type. `data` is NULL if it has none. */
sl_bytes sl_cell_find_tag(const sl_cell *cell, uint8_t type);

/* Whether HBase would keep its value in a MOB file (store/read/mob.h). */
static inline bool sl_is_mob(const sl_cell *cell, int64_t threshold)
{
    return cell->value_size > threshold && cell->type == SL_PUT;
}

/* The cell's own time to live in milliseconds, or SL_LATEST. */
int64_t sl_cell_ttl(const sl_cell *cell);

/* "Put", "DeleteFamily" and so on; NULL for a code that no stored cell has. */
const char *sl_cell_type_name(uint8_t type);

/* The timestamps that some cells span, both ends included. */
typedef struct sl_time_span {
    int64_t oldest, newest;
} sl_time_span;

#define SL_EMPTY_TIME_SPAN ((sl_time_span){SL_LATEST, -1})

/* A marker that covers everything older reaches back to 0. */
static inline void sl_time_span_include(sl_time_span *span, const sl_cell *cell)
{
    if (cell->timestamp > span->newest)
        span->newest = cell->timestamp;
    if (cell->timestamp < span->oldest)
        span->oldest = cell->timestamp;
    if ((cell->type == SL_DELETE_COLUMN || cell->type == SL_DELETE_FAMILY) && span->oldest > 0)
        span->oldest = 0;
}

#endif
