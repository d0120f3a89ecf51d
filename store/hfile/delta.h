/* PREFIX, DIFF and FAST_DIFF, which store a cell as its difference from the one before. After the encoding's
 * id, a block holds the u32 size of its cells in the plain layout, and then for each cell:
 *
 *   PREFIX     size of the key's rest | value size | shared | the key's rest | value
 *   DIFF       flags | [key size] | [value size] | shared | column | time or its change | [type] | value
 *   FAST_DIFF  flags | [key size] | [value size] | shared | column | the time's rest | [type] | [value]
 *
 * followed by `tags size | tags` and a sequence id if the file has those. Sizes are varints. `shared` counts
 * the bytes taken from the start of the key before; `column` is the key from there to the timestamp, less the
 * family. DIFF gives the family before its first cell, and FAST_DIFF gives its first key whole. */
#ifndef STORE_HFILE_DELTA_H
#define STORE_HFILE_DELTA_H

#include "store/base/cell.h"
#include "store/hfile/format.h"
#include "store/hfile/tag_dictionary.h"

enum {
    SL_KEY_TAIL = 8 + 1, /* timestamp and type */

    SL_DIFF_SAME_KEY_SIZE = 0x01,
    SL_DIFF_SAME_VALUE_SIZE = 0x02,
    SL_DIFF_SAME_TYPE = 0x04,
    SL_DIFF_TIME_IS_CHANGE = 0x08,
    SL_DIFF_TIME_SIZE_SHIFT = 4, /* three bits: the time's bytes, less one */
    SL_DIFF_TIME_IS_NEGATIVE = 0x80,

    SL_FAST_DIFF_SHARED_TIME = 0x07, /* how many leading bytes of the timestamp are the same */
    SL_FAST_DIFF_SAME_KEY_SIZE = 0x08,
    SL_FAST_DIFF_SAME_VALUE_SIZE = 0x10,
    SL_FAST_DIFF_SAME_TYPE = 0x20,
    SL_FAST_DIFF_SAME_VALUE = 0x40,
};

/* Of a valid key, with the byte that gives its size. */
static inline sl_bytes sl_key_family(sl_bytes key)
{
    const uint8_t *family = key.data + 2 + sl_load_u16(key.data);
    return (sl_bytes){family, (size_t)1 + family[0]};
}

static inline bool sl_encoding_is_delta(sl_encoding encoding)
{
    return encoding != SL_ENCODING_NONE && encoding != SL_ENCODING_ROW_INDEX_V1;
}

/* Appends the last cell of `plain`, which starts at `offset` and follows the one at `previous_offset`; the
 * two are equal for a block's first cell. Fails for tags that the dictionary cannot take apart. */
sl_status sl_delta_encode(const sl_block_format *format, sl_bytes plain, size_t previous_offset,
                          size_t offset, sl_tag_dictionary *dictionary, sl_buffer *out, sl_error *err);

/* From what follows the encoding's id to a new allocation in the plain layout, whose keys are yet to be
 * checked. */
sl_status sl_delta_decode(const sl_allocator *memory, const sl_block_format *format, sl_bytes encoded,
                          sl_bytes *plain, sl_error *err);

#endif
