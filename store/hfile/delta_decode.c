#include "store/hfile/delta.h"

#include <inttypes.h>

#include "store/hfile/wire.h"

/* Any fault fails the input, which ends the decoding after the current cell. */
typedef struct decoder {
    sl_input in;
    uint8_t *cells;
    size_t size, capacity;
    sl_bytes key, value; /* of the cell before, in `cells`; empty at first */
    sl_bytes family;     /* with the byte that gives its size */
    sl_tag_dictionary dictionary;
} decoder;

static uint8_t *refuse(decoder *d)
{
    sl_input_fail(&d->in);
    return NULL;
}

static uint8_t *extend(decoder *d, uint64_t size)
{
    if (d->in.failed || size > d->capacity - d->size)
        return refuse(d);
    d->size += size;
    return d->cells + d->size - size;
}

static void append(decoder *d, sl_bytes bytes)
{
    uint8_t *room = extend(d, bytes.size);
    if (room)
        sl_copy(room, bytes.data, bytes.size);
}

static void append_input(decoder *d, uint64_t size)
{
    append(d, sl_take(&d->in, size));
}

static void append_u16(decoder *d, uint64_t value)
{
    uint8_t *room = value <= UINT16_MAX ? extend(d, 2) : refuse(d);
    if (room)
        sl_store_u16(room, (uint16_t)value);
}

/* Appends a KeyValue's sizes and the bytes that its key shares with the one before. Returns the key. */
static uint8_t *start_cell(decoder *d, uint64_t key_size, uint64_t value_size, uint64_t shared)
{
    if (key_size < SL_KEY_OVERHEAD || shared > d->key.size || shared > key_size ||
        SL_KEY_VALUE_HEADER + key_size + value_size > d->capacity - d->size)
        return refuse(d);
    uint8_t *cell = extend(d, SL_KEY_VALUE_HEADER + shared);
    if (!cell)
        return NULL;
    sl_store_u32(cell, (uint32_t)key_size);
    sl_store_u32(cell + 4, (uint32_t)value_size);
    sl_copy(cell + SL_KEY_VALUE_HEADER, d->key.data, shared);
    d->key = (sl_bytes){cell + SL_KEY_VALUE_HEADER, key_size};
    d->value = (sl_bytes){d->key.data + key_size, value_size};
    return cell + SL_KEY_VALUE_HEADER;
}

static void take_prefix(decoder *d)
{
    uint64_t rest = sl_take_varint(&d->in);
    uint64_t value_size = sl_take_varint(&d->in);
    uint64_t shared = sl_take_varint(&d->in);
    if (start_cell(d, shared + rest, value_size, shared))
        append_input(d, rest + value_size);
}

/* What DIFF and FAST_DIFF have between the flags and the timestamp. */
static void take_sizes_and_column(decoder *d, bool same_key_size, bool same_value_size)
{
    uint64_t key_size = same_key_size ? d->key.size : sl_take_varint(&d->in);
    uint64_t value_size = same_value_size ? d->value.size : sl_take_varint(&d->in);
    uint64_t done = sl_take_varint(&d->in);
    const uint8_t *key = start_cell(d, key_size, value_size, done);
    if (!key)
        return;
    bool new_row = done < 2;
    if (new_row) {
        append_input(d, 2 - done);
        done = 2;
    }
    if (d->in.failed)
        return;
    size_t row_end = (size_t)2 + sl_load_u16(key);
    if (new_row || done < row_end) {
        append_input(d, row_end - done);
        append(d, d->family);
        done = row_end + d->family.size;
    }
    if (done + SL_KEY_TAIL > key_size)
        refuse(d);
    else
        append_input(d, key_size - SL_KEY_TAIL - done);
}

static void take_diff(decoder *d)
{
    static const uint8_t no_tail[SL_KEY_TAIL] = {0};
    const uint8_t *previous_tail = d->size > 0 ? d->key.data + d->key.size - SL_KEY_TAIL : no_tail;
    if (d->size == 0) {
        const uint8_t *family = d->in.at;
        d->family = (sl_bytes){family, 1 + sl_take(&d->in, sl_take_u8(&d->in)).size};
    }
    uint8_t flags = sl_take_u8(&d->in);
    take_sizes_and_column(d, flags & SL_DIFF_SAME_KEY_SIZE, flags & SL_DIFF_SAME_VALUE_SIZE);
    sl_bytes stored_time = sl_take(&d->in, 1 + (flags >> SL_DIFF_TIME_SIZE_SHIFT & 7));
    uint64_t time = 0;
    for (size_t i = 0; i < stored_time.size; i++)
        time |= (uint64_t)stored_time.data[i] << 8 * i;
    if (flags & SL_DIFF_TIME_IS_NEGATIVE)
        time = -time;
    uint8_t tail[SL_KEY_TAIL];
    sl_store_u64(tail, flags & SL_DIFF_TIME_IS_CHANGE ? sl_load_u64(previous_tail) - time : time);
    tail[8] = flags & SL_DIFF_SAME_TYPE ? previous_tail[8] : sl_take_u8(&d->in);
    append(d, (sl_bytes){tail, sizeof tail});
    append_input(d, d->value.size);
}

static void take_first_fast_diff(decoder *d)
{
    if (sl_take_u8(&d->in) != 0)
        refuse(d);
    take_prefix(d);
    if (d->in.failed || !sl_key_is_valid(d->key))
        refuse(d);
    else
        d->family = sl_key_family(d->key);
}

static void take_fast_diff(decoder *d)
{
    const uint8_t *previous_tail = d->key.data + d->key.size - SL_KEY_TAIL;
    sl_bytes previous_value = d->value;
    uint8_t flags = sl_take_u8(&d->in);
    take_sizes_and_column(d, flags & SL_FAST_DIFF_SAME_KEY_SIZE, flags & SL_FAST_DIFF_SAME_VALUE_SIZE);
    uint8_t *tail = extend(d, SL_KEY_TAIL);
    if (!tail)
        return;
    size_t shared_time = flags & SL_FAST_DIFF_SHARED_TIME;
    size_t tail_size = flags & SL_FAST_DIFF_SAME_TYPE ? SL_KEY_TAIL - 1 : SL_KEY_TAIL;
    sl_bytes changed = sl_take(&d->in, tail_size - shared_time);
    memcpy(tail, previous_tail, SL_KEY_TAIL);
    sl_copy(tail + shared_time, changed.data, changed.size);
    if (!(flags & SL_FAST_DIFF_SAME_VALUE))
        append_input(d, d->value.size);
    else if (previous_value.size == d->value.size)
        append(d, previous_value);
    else
        refuse(d);
}

static void take_dictionary_tag(decoder *d)
{
    uint8_t first = sl_take_u8(&d->in);
    if (first == SL_NEW_TAG) {
        sl_bytes tag = sl_take(&d->in, sl_take_varint(&d->in));
        append_u16(d, tag.size);
        sl_tag_dictionary_add(&d->dictionary, (sl_tag_place){(uint32_t)d->size, (uint32_t)tag.size});
        append(d, tag);
        return;
    }
    const sl_tag_place *tag =
        sl_tag_dictionary_get(&d->dictionary, (uint32_t)first << 8 | sl_take_u8(&d->in));
    if (!tag) {
        refuse(d);
        return;
    }
    append_u16(d, tag->size);
    append(d, (sl_bytes){d->cells + tag->offset, tag->size});
}

static void take_tags(decoder *d, bool from_dictionary)
{
    uint64_t size = sl_take_varint(&d->in);
    append_u16(d, size);
    if (!from_dictionary) {
        append_input(d, size);
        return;
    }
    uint64_t end = d->size + size;
    while (!d->in.failed && d->size < end)
        take_dictionary_tag(d);
    if (d->size != end)
        refuse(d);
}

static void take_cell(decoder *d, const sl_block_format *format)
{
    if (format->encoding == SL_ENCODING_PREFIX)
        take_prefix(d);
    else if (format->encoding == SL_ENCODING_DIFF)
        take_diff(d);
    else if (d->size == 0)
        take_first_fast_diff(d);
    else
        take_fast_diff(d);
    if (format->has_tags)
        take_tags(d, format->compressed_tags);
    if (format->has_sequence_ids)
        append(d, sl_take_vlong(&d->in));
}

/* Each byte can at most repeat all that the block holds, with the sizes and the tail that a cell gains. */
static uint64_t largest_decoded_size(uint64_t encoded_size)
{
    uint64_t size = encoded_size * (encoded_size + SL_KEY_VALUE_HEADER + SL_KEY_OVERHEAD);
    return size < SL_MAX_BLOCK_SIZE ? size : SL_MAX_BLOCK_SIZE;
}

sl_status sl_delta_decode(const sl_allocator *memory, const sl_block_format *format, sl_bytes encoded,
                          sl_bytes *plain, sl_error *err)
{
    decoder d = {.in = sl_input_of(encoded)};
    d.capacity = sl_take_u32(&d.in);
    if (d.capacity > largest_decoded_size(d.in.left))
        return sl_damaged(err, "the block claims to decode to %zu bytes; the most for its size is %" PRIu64,
                          d.capacity, largest_decoded_size(d.in.left));
    d.cells = sl_alloc(memory, d.capacity);
    if (!d.cells)
        return sl_out_of_memory(err);
    while (d.in.left > 0)
        take_cell(&d, format);
    if (d.in.failed || d.size != d.capacity) {
        sl_free(memory, d.cells);
        return sl_damaged(err, "the block does not decode as %s",
                          sl_names_get(&sl_encoding_names, format->encoding));
    }
    *plain = (sl_bytes){d.cells, d.size};
    return SL_OK;
}
