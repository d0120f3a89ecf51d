/* The filters around one other. As in HBase, SKIP and WHILE pass on neither hints nor row edits, and SKIP
 * ignores all that its member thinks of whole rows. Any code but a plain INCLUDE counts as a miss. */
#include "src/engine/filter/node.h"

static sl_filter *wrapped(sl_filter *filter)
{
    return &((sl_filter_node *)filter)->members[0]->filter;
}

static bool note_miss(sl_filter *filter, bool missed)
{
    ((sl_filter_node *)filter)->unwanted |= missed;
    return missed;
}

static sl_filter_code wrapper_judge(sl_filter *filter, const sl_cell *cell)
{
    sl_filter_code code = sl_filter_judge(wrapped(filter), cell);
    note_miss(filter, code != SL_FILTER_INCLUDE);
    return code;
}

static void skip_reset(sl_filter *filter)
{
    sl_filter_reset(wrapped(filter));
    sl_node_forget_row(filter);
}

static bool while_is_done(sl_filter *filter)
{
    return sl_node_is_unwanted(filter) || sl_filter_is_done(wrapped(filter));
}

static bool while_skips_row(sl_filter *filter, const sl_cell *first)
{
    return while_is_done(filter) || note_miss(filter, sl_filter_skips_row(wrapped(filter), first));
}

static bool while_drops_row(sl_filter *filter)
{
    return note_miss(filter, sl_filter_drops_row(wrapped(filter)));
}

static bool plain_skips_row(sl_filter *filter, const sl_cell *first)
{
    return sl_any_member_is_done(filter) || sl_filter_skips_row(wrapped(filter), first);
}

static const sl_cell *plain_hint(sl_filter *filter, const sl_cell *cell)
{
    return sl_filter_hint(wrapped(filter), cell);
}

static void plain_edit_row(sl_filter *filter, sl_cell **cells, size_t *count)
{
    sl_filter_rewrite_row(wrapped(filter), cells, count);
    if (*count > 0 && sl_any_member_drops_row(filter))
        *count = 0;
}

const sl_filter_kind sl_wrapper_filters[] = {
    {"SKIP", "f", NULL, sizeof(sl_filter_node), .needs_whole_rows = true, .hides_direction = true,
     .ops = {.reset = skip_reset,
             .judge = wrapper_judge,
             .transform = sl_members_transform,
             .drops_row = sl_node_is_unwanted,
             .needs_family = sl_any_member_needs_family}},
    {"WHILE", "f", NULL, sizeof(sl_filter_node), .needs_whole_rows = true, .hides_direction = true,
     .ops = {.reset = sl_members_reset,
             .skips_row = while_skips_row,
             .is_done = while_is_done,
             .judge = wrapper_judge,
             .transform = sl_members_transform,
             .drops_row = while_drops_row,
             .needs_family = sl_any_member_needs_family}},
    /* HBase's internal wrapper, which gohbase can send. It asks its member twice whether to drop a row. */
    {"FilterWrapper", "f", NULL, sizeof(sl_filter_node), .hides_direction = true,
     .ops = {.reset = sl_members_reset,
             .skips_row = plain_skips_row,
             .is_done = sl_any_member_is_done,
             .judge = wrapper_judge,
             .hint = plain_hint,
             .transform = sl_members_transform,
             .edit_row = plain_edit_row,
             .drops_row = sl_any_member_drops_row,
             .needs_family = sl_any_member_needs_family}},
    {0},
};
