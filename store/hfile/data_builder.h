/* The data block that a writer is filling. */
#ifndef STORE_HFILE_DATA_BUILDER_H
#define STORE_HFILE_DATA_BUILDER_H

#include "store/base/cell.h"
#include "store/hfile/format.h"
#include "store/hfile/tag_dictionary.h"

typedef struct sl_data_builder {
    sl_block_format format;
    sl_buffer plain;       /* the cells without encoding, which are kept under every encoding */
    sl_buffer encoded;     /* the cells under PREFIX, DIFF or FAST_DIFF */
    sl_buffer row_offsets; /* under ROW_INDEX_V1 */
    sl_cell last;          /* only its key: in `plain`, unless that is empty */
    size_t last_offset;
    sl_tag_dictionary dictionary;
} sl_data_builder;

/* `memory` is a pool, which frees the buffers. */
void sl_data_builder_init(sl_data_builder *builder, const sl_allocator *memory,
                          const sl_block_format *format);

/* `new_row` says whether the cell before has another row. */
sl_status sl_data_builder_add(sl_data_builder *builder, const sl_cell *cell, bool new_row, sl_error *err);

/* Of the cells so far, as HBase counts them. */
static inline size_t sl_data_builder_encoded_size(const sl_data_builder *builder)
{
    return builder->encoded.size > 0 ? builder->encoded.size
                                     : builder->plain.size + builder->row_offsets.size;
}

/* The last cell's key as it is stored. */
static inline sl_bytes sl_data_builder_last_key(const sl_data_builder *builder)
{
    return (sl_bytes){builder->last.row - 2, sl_cell_key_size(&builder->last)};
}

/* Appends the payload of an encoded block. Without an encoding, the payload is `plain`. */
void sl_data_builder_append_encoded(const sl_data_builder *builder, sl_buffer *out);

void sl_data_builder_clear(sl_data_builder *builder);

#endif
