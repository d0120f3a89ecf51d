/* Reading the two layouts of an index.
 *
 *   root          for each entry:  i64 offset | u32 size | vlong key size | key
 *   lower levels  u32 count | u32 start of each entry, and their end | for each:  i64 offset | u32 size | key
 *
 * A bloom filter's chunks are listed in the root's layout. */
#ifndef STORE_HFILE_INDEX_H
#define STORE_HFILE_INDEX_H

#include "store/base/arena.h"
#include "store/hfile/wire.h"

enum {
    SL_INDEX_ENTRY_HEADER = 8 + 4,
    SL_MID_KEY_SIZE = 8 + 4 + 4, /* follows the root of an index that has more levels */
};

typedef enum sl_index_keys {
    SL_KEYS_OF_BYTES,
    SL_KEYS_OF_CELLS,
    SL_KEYS_OF_META_CELLS, /* in any order */
} sl_index_keys;

static inline sl_index_keys sl_data_index_keys(const sl_block_format *format)
{
    return format->meta_order ? SL_KEYS_OF_META_CELLS : SL_KEYS_OF_CELLS;
}

/* Takes `count` entries, whose blocks must lie in order before `end`. They borrow the input's keys. */
sl_status sl_index_take_root(sl_input *in, size_t count, sl_index_keys keys, int64_t end, sl_arena *arena,
                             const sl_index_entry **entries, sl_error *err);

/* Establishes what sl_block_entry() promises. */
sl_status sl_index_check_block(const sl_block *block, sl_index_keys keys, sl_error *err);

struct sl_hfile;

/* Verifies that the index leads to every data block of the file, in order and under keys that fit. */
sl_status sl_hfile_check_index(const struct sl_hfile *hfile, sl_error *err);

/* The order of two valid stored keys. */
int sl_compare_stored_keys(sl_bytes a, sl_bytes b);

#endif
