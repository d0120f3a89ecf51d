#include "store/hfile/survey.h"

static inline unsigned note_after(const sl_cell *before, const sl_cell *cell)
{
    if (!sl_same_row(before, cell))
        return SL_NOTE_BEGINS_ROW;
    bool new_column =
        sl_equal(before->family, before->family_size, cell->family, cell->family_size) &&
        !sl_equal(before->qualifier, before->qualifier_size, cell->qualifier, cell->qualifier_size);
    return new_column ? 0 : SL_NOTE_NOT_PLAIN;
}

const sl_survey *sl_block_survey(sl_block *block, const sl_block_format *format)
{
    if (block->survey.done)
        return &block->survey;
    /* Copies, because the compiler must assume that writing a note changes whatever a pointer leads to. */
    const sl_block in = *block;
    const sl_block_format untagged = {.has_sequence_ids = format->has_sequence_ids};
    sl_survey survey = {.notes = in.survey.notes, .oldest_timestamp = SL_LATEST, .done = true};
    sl_cell before = {0}, cell = {0};
    for (uint32_t i = 0; i < in.cell_count; i++, before = cell) {
        sl_block_cell(&in, &untagged, i, &cell);
        const uint8_t *end = in.data.data + in.cell_offsets[i + 1];
        survey.notes[i] = (uint8_t)((i == 0 ? SL_NOTE_BEGINS_ROW : note_after(&before, &cell)) |
                                    (cell.type == SL_PUT ? 0 : SL_NOTE_NOT_PLAIN) |
                                    (unsigned)(end - cell.value - cell.value_size));
        if (cell.timestamp < survey.oldest_timestamp)
            survey.oldest_timestamp = cell.timestamp;
        if (cell.sequence_id > survey.newest_sequence_id)
            survey.newest_sequence_id = cell.sequence_id;
    }
    survey.notes[in.cell_count] = SL_NOTE_NOT_PLAIN;
    block->survey = survey;
    return &block->survey;
}
