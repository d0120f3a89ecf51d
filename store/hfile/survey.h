/* What a scan needs to know of a data block to weigh and pass over whole rows without reading their cells. It
 * is worked out once, when a scan first asks, so a get never spends the time. */
#ifndef STORE_HFILE_SURVEY_H
#define STORE_HFILE_SURVEY_H

#include "store/hfile/block.h"

/* The bits of a cell's note. One more note, after the last cell's, is SL_NOTE_NOT_PLAIN. */
enum {
    SL_NOTE_SEQUENCE_ID_SIZE = 0x0F,
    SL_NOTE_BEGINS_ROW = 0x10,
    SL_NOTE_NOT_PLAIN = 0x20, /* a marker, or a further version or family in its row */
};

/* For a block without tags. */
const sl_survey *sl_block_survey(sl_block *block, const sl_block_format *format);

/* Of a surveyed block's cell, as a KeyValue. */
static inline uint32_t sl_surveyed_size(const uint32_t *offsets, const uint8_t *notes, uint32_t index)
{
    return offsets[index + 1] - offsets[index] - (notes[index] & SL_NOTE_SEQUENCE_ID_SIZE);
}

#endif
