/* The filters around one other. As in HBase, SKIP and WHILE pass on neither hints nor row edits, and SKIP
 * ignores all that its member thinks of whole rows. Any code but a plain INCLUDE counts as a miss. */
#include "src/engine/filter/node.h"

typedef struct wrapper {
    sl_filter_node node;
    bool missed;
} wrapper;

static sl_filter *wrapped(sl_filter *filter)
{
    return &((sl_filter_node *)filter)->members[0]->filter;
}

static bool note_miss(sl_filter *filter, bool missed)
{
    ((wrapper *)filter)->missed |= missed;
    return missed;
}

static bool has_missed(sl_filter *filter)
{
    return ((wrapper *)filter)->missed;
}

static sl_filter_code wrapper_judge(sl_filter *filter, const sl_cell *cell)
{
    sl_filter_code code = sl_filter_judge(wrapped(filter), cell);
    note_miss(filter, code != SL_FILTER_INCLUDE);
    return code;
}

static void wrapper_transform(sl_filter *filter, sl_cell *cell)
{
    sl_filter_transform(wrapped(filter), cell);
}

static bool wrapper_needs_family(sl_filter *filter, sl_bytes family)
{
    return sl_filter_needs_family(wrapped(filter), family);
}

static void skip_reset(sl_filter *filter)
{
    sl_filter_reset(wrapped(filter));
    ((wrapper *)filter)->missed = false;
}

const sl_filter_kind sl_skip_filter = {
    .name = "SKIP",
    .signature = "f",
    .size = sizeof(wrapper),
    .needs_whole_rows = true,
    .hides_direction = true,
    .ops = {.reset = skip_reset,
            .judge = wrapper_judge,
            .transform = wrapper_transform,
            .drops_row = has_missed,
            .needs_family = wrapper_needs_family},
};

static void wrapper_reset(sl_filter *filter)
{
    sl_filter_reset(wrapped(filter));
}

static bool while_is_done(sl_filter *filter)
{
    return has_missed(filter) || sl_filter_is_done(wrapped(filter));
}

static bool while_skips_row(sl_filter *filter, const sl_cell *first)
{
    return while_is_done(filter) || note_miss(filter, sl_filter_skips_row(wrapped(filter), first));
}

static bool while_drops_row(sl_filter *filter)
{
    return note_miss(filter, sl_filter_drops_row(wrapped(filter)));
}

const sl_filter_kind sl_while_filter = {
    .name = "WHILE",
    .signature = "f",
    .size = sizeof(wrapper),
    .needs_whole_rows = true,
    .hides_direction = true,
    .ops = {.reset = wrapper_reset,
            .skips_row = while_skips_row,
            .is_done = while_is_done,
            .judge = wrapper_judge,
            .transform = wrapper_transform,
            .drops_row = while_drops_row,
            .needs_family = wrapper_needs_family},
};

static bool plain_is_done(sl_filter *filter)
{
    return sl_filter_is_done(wrapped(filter));
}

static bool plain_skips_row(sl_filter *filter, const sl_cell *first)
{
    return plain_is_done(filter) || sl_filter_skips_row(wrapped(filter), first);
}

static const sl_cell *plain_hint(sl_filter *filter, const sl_cell *cell)
{
    return sl_filter_hint(wrapped(filter), cell);
}

static bool plain_drops_row(sl_filter *filter)
{
    return sl_filter_drops_row(wrapped(filter));
}

static void plain_edit_row(sl_filter *filter, sl_cell **cells, size_t *count)
{
    sl_filter_rewrite_row(wrapped(filter), cells, count);
    if (*count > 0 && plain_drops_row(filter))
        *count = 0;
}

/* The region scanner's own wrapper, which gohbase can send. Its member is asked twice whether to drop a row.
 */
const sl_filter_kind sl_filter_wrapper = {
    .name = "FilterWrapper",
    .signature = "f",
    .size = sizeof(wrapper),
    .hides_direction = true,
    .ops = {.reset = wrapper_reset,
            .skips_row = plain_skips_row,
            .is_done = plain_is_done,
            .judge = wrapper_judge,
            .hint = plain_hint,
            .transform = wrapper_transform,
            .edit_row = plain_edit_row,
            .drops_row = plain_drops_row,
            .needs_family = wrapper_needs_family},
};
