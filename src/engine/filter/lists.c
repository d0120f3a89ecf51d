/* AND and OR lists. Members have state, so it matters which of them a step reaches: these reach the same ones
 * as HBase's FilterList. */
#include "src/engine/filter/builder.h"

typedef struct or_list {
    sl_filter_node node;
    sl_cell previous; /* the cell that the members' last codes were given for */
    sl_buffer previous_bytes;
} or_list;

/* A code says two things: whether the cell is wanted, and how far to move on. */
typedef enum stride {
    TO_NEXT_CELL,
    TO_NEXT_COLUMN,
    TO_NEXT_ROW
} stride;

static bool includes(sl_filter_code code)
{
    return code < SL_FILTER_SKIP;
}

static stride stride_of(sl_filter_code code)
{
    if (code >= SL_FILTER_SEEK_NEXT_USING_HINT)
        return TO_NEXT_CELL;
    return (stride)(includes(code) ? code : code - SL_FILTER_SKIP);
}

static sl_filter_code code_of(bool included, stride how_far)
{
    return (sl_filter_code)((included ? SL_FILTER_INCLUDE : SL_FILTER_SKIP) + (int)how_far);
}

static size_t size_of(const sl_filter *list)
{
    return ((const sl_filter_node *)list)->member_count;
}

static sl_filter_node *node_at(sl_filter *list, size_t index)
{
    return ((sl_filter_node *)list)->members[index];
}

static sl_filter *member_at(sl_filter *list, size_t index)
{
    return &node_at(list, index)->filter;
}

static bool comes_before(const sl_filter *list, const sl_cell *a, const sl_cell *b)
{
    return (((const sl_filter_node *)list)->reversed ? sl_compare_cells(b, a) : sl_compare_cells(a, b)) < 0;
}

void sl_members_reset(sl_filter *list)
{
    for (size_t i = 0; i < size_of(list); i++) {
        sl_filter_reset(member_at(list, i));
        node_at(list, i)->last_code = SL_FILTER_NO_CODE;
    }
}

static void list_edit_row(sl_filter *list, sl_cell **cells, size_t *count)
{
    for (size_t i = 0; i < size_of(list); i++)
        sl_filter_rewrite_row(member_at(list, i), cells, count);
}

bool sl_any_member_needs_family(sl_filter *list, sl_bytes family)
{
    for (size_t i = 0; i < size_of(list); i++)
        if (sl_filter_needs_family(member_at(list, i), family))
            return true;
    return size_of(list) == 0;
}

bool sl_any_member_is_done(sl_filter *list)
{
    for (size_t i = 0; i < size_of(list); i++)
        if (sl_filter_is_done(member_at(list, i)))
            return true;
    return false;
}

/* A row that a hinting member lets in is entered whatever the others say, so that its hint can be used. */
static bool and_skips_row(sl_filter *list, const sl_cell *first)
{
    bool skipped = false, may_hint = false;
    for (size_t i = 0; i < size_of(list); i++) {
        if (sl_filter_is_done(member_at(list, i)))
            return true;
        if (sl_filter_skips_row(member_at(list, i), first))
            skipped = true;
        else
            may_hint |= node_at(list, i)->gives_hints;
    }
    return skipped && !may_hint;
}

/* Once a member has rejected the cell, only the hinting members see it. */
static sl_filter_code and_judge(sl_filter *list, const sl_cell *cell)
{
    bool wanted = true, seeks = false;
    stride longest = TO_NEXT_CELL;
    for (size_t i = 0; i < size_of(list); i++) {
        sl_filter_node *member = node_at(list, i);
        sl_filter_code code = SL_FILTER_NEXT_ROW;
        if (wanted ? !sl_filter_is_done(&member->filter) : member->gives_hints)
            code = sl_filter_judge(&member->filter, cell);
        member->last_code = code;
        seeks |= code == SL_FILTER_SEEK_NEXT_USING_HINT;
        if (!wanted)
            continue;
        if (code == SL_FILTER_NO_CODE)
            return sl_filter_fail_without_code(list);
        wanted = includes(code);
        if (stride_of(code) > longest)
            longest = stride_of(code);
    }
    return seeks ? SL_FILTER_SEEK_NEXT_USING_HINT : code_of(wanted, longest);
}

/* HBase throws if a member after the first has no hint to give; the others' hints are still right. */
static const sl_cell *and_hint(sl_filter *list, const sl_cell *cell)
{
    const sl_cell *farthest = NULL;
    for (size_t i = 0; i < size_of(list); i++) {
        if (node_at(list, i)->last_code != SL_FILTER_SEEK_NEXT_USING_HINT ||
            sl_filter_is_done(member_at(list, i)))
            continue;
        const sl_cell *hint = sl_filter_hint(member_at(list, i), cell);
        if (hint && (!farthest || comes_before(list, farthest, hint)))
            farthest = hint;
    }
    return farthest;
}

void sl_members_transform(sl_filter *list, sl_cell *cell)
{
    for (size_t i = 0; i < size_of(list); i++)
        sl_filter_transform(member_at(list, i), cell);
}

bool sl_any_member_drops_row(sl_filter *list)
{
    for (size_t i = 0; i < size_of(list); i++)
        if (sl_filter_drops_row(member_at(list, i)))
            return true;
    return false;
}

static bool or_is_done(sl_filter *list)
{
    for (size_t i = 0; i < size_of(list); i++)
        if (!sl_filter_is_done(member_at(list, i)))
            return false;
    return true;
}

static bool or_skips_row(sl_filter *list, const sl_cell *first)
{
    bool skipped = true;
    for (size_t i = 0; i < size_of(list); i++)
        if (!sl_filter_is_done(member_at(list, i)) && !sl_filter_skips_row(member_at(list, i), first))
            skipped = false;
    return skipped;
}

/* A member is not shown a cell that it asked to move past. For HBase, a row ends with each family. */
static sl_filter_code or_ask(or_list *self, sl_filter_node *member, const sl_cell *cell)
{
    const sl_cell *previous = &self->previous;
    if (member->last_code == SL_FILTER_SEEK_NEXT_USING_HINT) {
        const sl_cell *hint = sl_filter_hint(&member->filter, previous);
        if (hint && comes_before(&self->node.filter, cell, hint))
            return SL_FILTER_SEEK_NEXT_USING_HINT;
    }
    stride asked = stride_of(member->last_code);
    if (asked != TO_NEXT_CELL &&
        sl_compare(cell->family, cell->family_size, previous->family, previous->family_size) == 0 &&
        (asked == TO_NEXT_ROW || sl_compare_qualifiers(cell, previous) == 0))
        return code_of(false, asked);
    return sl_filter_judge(&member->filter, cell);
}

static sl_filter_code or_merge(sl_filter *list, sl_filter_code so_far, sl_filter_code code)
{
    if (so_far == SL_FILTER_NO_CODE || so_far == code)
        return code;
    if (code == SL_FILTER_NO_CODE)
        return sl_filter_fail_without_code(list);
    stride shortest = stride_of(so_far) < stride_of(code) ? stride_of(so_far) : stride_of(code);
    return code_of(includes(so_far) || includes(code), shortest);
}

/* Only a hint can depend on more than the key. */
static void or_remember(or_list *self, const sl_cell *cell, bool is_for_hint)
{
    sl_cell copy = *cell;
    if (!is_for_hint)
        copy.value_size = copy.tags_size = 0;
    sl_buffer_clear(&self->previous_bytes);
    uint8_t *bytes = sl_buffer_extend(&self->previous_bytes, sl_cell_size(&copy));
    if (!bytes) {
        self->previous = (sl_cell){0};
        (void)sl_out_of_memory(sl_filter_failure(&self->node.filter));
        return;
    }
    sl_cell_write(&copy, bytes);
    sl_cell_read_key_value(&copy, bytes);
    self->previous = copy;
}

static sl_filter_code or_judge(sl_filter *list, const sl_cell *cell)
{
    or_list *self = (or_list *)list;
    sl_filter_code merged = SL_FILTER_NO_CODE;
    bool remember = false, seeks = false;
    for (size_t i = 0; i < size_of(list); i++) {
        sl_filter_node *member = node_at(list, i);
        if (sl_filter_is_done(&member->filter)) {
            member->last_code = SL_FILTER_NO_CODE;
            continue;
        }
        member->last_code = or_ask(self, member, cell);
        remember |= member->last_code != SL_FILTER_INCLUDE && member->last_code != SL_FILTER_SKIP;
        seeks |= member->last_code == SL_FILTER_SEEK_NEXT_USING_HINT;
        merged = or_merge(list, merged, member->last_code);
    }
    if (remember)
        or_remember(self, cell, seeks);
    return merged == SL_FILTER_NO_CODE ? SL_FILTER_SKIP : merged;
}

static const sl_cell *or_hint(sl_filter *list, const sl_cell *cell)
{
    const sl_cell *nearest = NULL;
    for (size_t i = 0; i < size_of(list); i++) {
        if (sl_filter_is_done(member_at(list, i)))
            continue;
        const sl_cell *hint = sl_filter_hint(member_at(list, i), cell);
        if (!hint)
            return NULL;
        if (!nearest || comes_before(list, hint, nearest))
            nearest = hint;
    }
    return nearest;
}

static void or_transform(sl_filter *list, sl_cell *cell)
{
    for (size_t i = 0; i < size_of(list); i++)
        if (includes(node_at(list, i)->last_code))
            sl_filter_transform(member_at(list, i), cell);
}

static bool or_drops_row(sl_filter *list)
{
    for (size_t i = 0; i < size_of(list); i++)
        if (!sl_filter_drops_row(member_at(list, i)))
            return false;
    return true;
}

static sl_status or_start(sl_filter_node *node, sl_error *err)
{
    (void)err;
    ((or_list *)node)->previous_bytes.memory = &node->pool->memory;
    if (node->description->count == 0) /* in HBase an empty OR passes everything, as an empty AND does */
        node->filter.ops = &sl_list_filters[0].ops;
    return SL_OK;
}

const sl_filter_kind sl_list_filters[] = {
    {"AND", "f*", NULL, sizeof(sl_filter_node),
     .ops = {.reset = sl_members_reset,
             .skips_row = and_skips_row,
             .is_done = sl_any_member_is_done,
             .judge = and_judge,
             .hint = and_hint,
             .transform = sl_members_transform,
             .edit_row = list_edit_row,
             .drops_row = sl_any_member_drops_row,
             .needs_family = sl_any_member_needs_family}},
    {"OR", "f*", NULL, sizeof(or_list), .start = or_start,
     .ops = {.reset = sl_members_reset,
             .skips_row = or_skips_row,
             .is_done = or_is_done,
             .judge = or_judge,
             .hint = or_hint,
             .transform = or_transform,
             .edit_row = list_edit_row,
             .drops_row = or_drops_row,
             .needs_family = sl_any_member_needs_family}},
    {0},
};
