/* Whether a store file can hold anything for a read, judged without reading its cells. Bloom chunks are read
 * through the cache, so asking costs counters and can fail. */
#ifndef STORE_READ_FILE_CHOICE_H
#define STORE_READ_FILE_CHOICE_H

#include "store/files/store_file.h"
#include "store/read/read.h"

/* Whether cells that span these times can lie in the range and be no older than `oldest_wanted`. */
bool sl_time_span_matters(sl_time_span span, sl_time_range range, int64_t oldest_wanted);

/* In the order in which they are tried. */
typedef enum sl_file_use {
    SL_FILE_OUT_OF_TIME_RANGE,
    SL_FILE_EXPIRED,
    SL_FILE_OUT_OF_KEY_RANGE,
    SL_FILE_NOT_IN_BLOOM,
    SL_FILE_USED,
} sl_file_use;

/* Tells the read's trace, if it has one, why. */
sl_status sl_store_file_matters(sl_store_file *file, const sl_family_read *read, int64_t oldest_wanted,
                                bool *matters, sl_error *err);

/* By the ROWCOL bloom filter, which the file must have. */
sl_status sl_store_file_may_hold_column(sl_store_file *file, sl_bytes row, sl_bytes qualifier, bool *may,
                                        sl_error *err);

/* A handle opened for streaming does not know that a file has no family markers at all. */
sl_status sl_store_file_may_delete_family(sl_store_file *file, bool streaming, sl_bytes row, bool *may,
                                          sl_error *err);

#endif
