/* The file info block: named values that say how the cells are stored, and sum them up. */
#ifndef STORE_HFILE_FILE_INFO_H
#define STORE_HFILE_FILE_INFO_H

#include "store/hfile/hfile.h"
#include "store/hfile/writer.h"

/* What a writer has learnt of its cells by the end. */
typedef struct sl_file_summary {
    int64_t cell_count, key_bytes, value_bytes, family_delete_count;
    int64_t earliest_put, max_cell_sequence_id, max_sequence_id;
    sl_time_span time_span;
    uint32_t max_tags_size;
    bool major_compaction;
    size_t biggest_cell_size;
    sl_bytes biggest_cell_key, last_key, last_bloom_key;
} sl_file_summary;

/* Appends the block's payload. */
void sl_file_info_append(sl_buffer *out, const sl_hfile_options *options, const sl_file_summary *summary);

/* Sets the fields of `hfile` that the payload decides. Its `cell_count` is known. */
sl_status sl_file_info_read(sl_hfile *hfile, sl_bytes payload, sl_error *err);

#endif
