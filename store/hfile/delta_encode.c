#include "store/hfile/delta.h"

#include "store/hfile/wire.h"

/* A KeyValue's two halves; both empty for the cell before a block's first. */
typedef struct pair {
    sl_bytes key, value;
} pair;

static pair pair_at(const uint8_t *at)
{
    sl_bytes key = {at + SL_KEY_VALUE_HEADER, sl_load_u32(at)};
    return (pair){key, {key.data + key.size, sl_load_u32(at + 4)}};
}

static const uint8_t *tail_of(sl_bytes key)
{
    return key.data + key.size - SL_KEY_TAIL;
}

static bool same_type(sl_bytes a, sl_bytes b)
{
    return a.data[a.size - 1] == b.data[b.size - 1];
}

static size_t common_prefix(const uint8_t *a, const uint8_t *b, size_t most)
{
    size_t size = 0;
    while (size < most && a[size] == b[size])
        size++;
    return size;
}

/* Stops where either key's timestamp starts. */
static size_t shared_column(sl_bytes key, sl_bytes previous)
{
    if (previous.size == 0)
        return 0;
    return common_prefix(key.data, previous.data,
                         (key.size < previous.size ? key.size : previous.size) - SL_KEY_TAIL);
}

static uint8_t *put_prefix(uint8_t *out, pair cell, pair previous)
{
    size_t shared = shared_column(cell.key, previous.key);
    if (cell.key.size == previous.key.size && shared == cell.key.size - SL_KEY_TAIL)
        shared += common_prefix(tail_of(cell.key), tail_of(previous.key), SL_KEY_TAIL);
    out = sl_store_varint(out, (uint32_t)(cell.key.size - shared));
    out = sl_store_varint(out, (uint32_t)cell.value.size);
    out = sl_store_varint(out, (uint32_t)shared);
    return sl_copy(out, cell.key.data + shared, cell.key.size - shared + cell.value.size);
}

/* What DIFF and FAST_DIFF have between the flags and the timestamp. */
static uint8_t *put_sizes_and_column(uint8_t *out, pair cell, pair previous)
{
    if (cell.key.size != previous.key.size)
        out = sl_store_varint(out, (uint32_t)cell.key.size);
    if (cell.value.size != previous.value.size || previous.key.size == 0)
        out = sl_store_varint(out, (uint32_t)cell.value.size);
    size_t shared = shared_column(cell.key, previous.key);
    out = sl_store_varint(out, (uint32_t)shared);
    const uint8_t *from = cell.key.data + shared;
    sl_bytes family = sl_key_family(cell.key);
    if (from < family.data) {
        out = sl_copy(out, from, (size_t)(family.data - from));
        from = family.data + family.size;
    }
    return sl_copy(out, from, (size_t)(tail_of(cell.key) - from));
}

static uint64_t magnitude(uint64_t value)
{
    return (int64_t)value < 0 ? -value : value;
}

static uint8_t *put_diff(uint8_t *out, pair cell, pair previous)
{
    uint64_t time = sl_load_u64(tail_of(cell.key));
    unsigned flags = 0;
    if (previous.key.size == 0) {
        sl_bytes family = sl_key_family(cell.key);
        out = sl_copy(out, family.data, family.size);
    } else {
        flags |= cell.key.size == previous.key.size ? SL_DIFF_SAME_KEY_SIZE : 0;
        flags |= cell.value.size == previous.value.size ? SL_DIFF_SAME_VALUE_SIZE : 0;
        flags |= same_type(cell.key, previous.key) ? SL_DIFF_SAME_TYPE : 0;
        uint64_t change = sl_load_u64(tail_of(previous.key)) - time;
        if (sl_significant_bytes(magnitude(change)) < sl_significant_bytes(magnitude(time))) {
            flags |= SL_DIFF_TIME_IS_CHANGE;
            time = change;
        }
    }
    flags |= (int64_t)time < 0 ? SL_DIFF_TIME_IS_NEGATIVE : 0;
    time = magnitude(time);
    size_t time_size = sl_significant_bytes(time);
    *out++ = (uint8_t)(flags | (time_size - 1) << SL_DIFF_TIME_SIZE_SHIFT);
    out = put_sizes_and_column(out, cell, previous);
    for (size_t i = 0; i < time_size; i++)
        *out++ = (uint8_t)(time >> 8 * i); /* lowest byte first, unlike the rest of the format */
    if (!(flags & SL_DIFF_SAME_TYPE))
        *out++ = cell.key.data[cell.key.size - 1];
    return sl_copy(out, cell.value.data, cell.value.size);
}

static uint8_t *put_fast_diff(uint8_t *out, pair cell, pair previous)
{
    if (previous.key.size == 0) {
        *out++ = 0;
        return put_prefix(out, cell, previous);
    }
    size_t shared_time = common_prefix(tail_of(cell.key), tail_of(previous.key), SL_FAST_DIFF_SHARED_TIME);
    size_t flags = shared_time;
    flags |= cell.key.size == previous.key.size ? SL_FAST_DIFF_SAME_KEY_SIZE : 0;
    flags |= cell.value.size == previous.value.size ? SL_FAST_DIFF_SAME_VALUE_SIZE : 0;
    flags |= same_type(cell.key, previous.key) ? SL_FAST_DIFF_SAME_TYPE : 0;
    flags |= sl_bytes_equal(cell.value, previous.value) ? SL_FAST_DIFF_SAME_VALUE : 0;
    *out++ = (uint8_t)flags;
    out = put_sizes_and_column(out, cell, previous);
    size_t tail_size = flags & SL_FAST_DIFF_SAME_TYPE ? SL_KEY_TAIL - 1 : SL_KEY_TAIL;
    out = sl_copy(out, tail_of(cell.key) + shared_time, tail_size - shared_time);
    return flags & SL_FAST_DIFF_SAME_VALUE ? out : sl_copy(out, cell.value.data, cell.value.size);
}

/* NULL if the tags' sizes do not add up. */
static uint8_t *put_dictionary_tags(uint8_t *out, const uint8_t *cells, sl_bytes tags,
                                    sl_tag_dictionary *dictionary)
{
    for (sl_input in = sl_input_of(tags); in.left > 0;) {
        sl_bytes tag = sl_take(&in, sl_take_u16(&in));
        if (in.failed)
            return NULL;
        sl_tag_place place = {(uint32_t)(tag.data - cells), (uint32_t)tag.size};
        int number = sl_tag_dictionary_find(dictionary, cells, place);
        if (number >= 0) {
            sl_store_u16(out, (uint16_t)number);
            out += 2;
        } else {
            sl_tag_dictionary_add(dictionary, place);
            *out++ = SL_NEW_TAG;
            out = sl_copy(sl_store_varint(out, place.size), tag.data, tag.size);
        }
    }
    return out;
}

sl_status sl_delta_encode(const sl_block_format *format, sl_bytes plain, size_t previous_offset,
                          size_t offset, sl_tag_dictionary *dictionary, sl_buffer *out, sl_error *err)
{
    pair cell = pair_at(plain.data + offset);
    pair previous = previous_offset < offset ? pair_at(plain.data + previous_offset) : (pair){0};
    const uint8_t *value_end = cell.value.data + cell.value.size;
    sl_input rest = sl_input_of((sl_bytes){value_end, (size_t)(plain.data + plain.size - value_end)});
    /* At worst a cell gains its flags and four varints, and its tags double. */
    if (!sl_buffer_reserve(out, plain.size - offset + 1 + (size_t)4 * SL_LONGEST_VARINT + rest.left))
        return sl_out_of_memory(err);

    uint8_t *at = out->data + out->size;
    if (format->encoding == SL_ENCODING_PREFIX)
        at = put_prefix(at, cell, previous);
    else if (format->encoding == SL_ENCODING_DIFF)
        at = put_diff(at, cell, previous);
    else
        at = put_fast_diff(at, cell, previous);
    if (format->has_tags) {
        sl_bytes tags = sl_take(&rest, sl_take_u16(&rest));
        at = sl_store_varint(at, (uint32_t)tags.size);
        at = format->compressed_tags ? put_dictionary_tags(at, plain.data, tags, dictionary)
                                     : sl_copy(at, tags.data, tags.size);
        if (!at)
            return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the sizes of a cell's tags do not add up");
    }
    out->size = (size_t)(sl_copy(at, rest.at, rest.left) - out->data);
    return SL_OK;
}
