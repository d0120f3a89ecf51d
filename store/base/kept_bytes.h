/* Bytes of a cell that a scanner must remember. They are borrowed while their block is held, and copied only
 * if they are still wanted when the reply is shipped. */
#ifndef STORE_BASE_KEPT_BYTES_H
#define STORE_BASE_KEPT_BYTES_H

#include "store/base/cell.h"

typedef struct sl_kept_bytes {
    sl_bytes bytes;
    sl_buffer storage;
} sl_kept_bytes;

/* False when memory has run out. */
static inline bool sl_kept_bytes_detach(sl_kept_bytes *kept)
{
    if (kept->bytes.size == 0 || kept->bytes.data == kept->storage.data)
        return true;
    bool copied = sl_buffer_set(&kept->storage, kept->bytes, NULL) == SL_OK;
    kept->bytes = sl_buffer_bytes(&kept->storage);
    return copied;
}

/* A fake key's bytes last only until its cursor moves, so its row is copied at once. */
static inline sl_status sl_kept_bytes_set_row(sl_kept_bytes *kept, const sl_cell *cell, sl_error *err)
{
    kept->bytes = sl_cell_row(cell);
    return !sl_is_fake_key(cell) || sl_kept_bytes_detach(kept) ? SL_OK : sl_out_of_memory(err);
}

#endif
