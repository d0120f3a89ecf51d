/* FuzzyRowFilter: row keys with wildcard bytes. */
#include "src/engine/filter/builder.h"
#include "src/engine/filter/keys.h"

typedef struct pattern {
    const uint8_t *key, *mask; /* the mask has '0' for a fixed byte */
    size_t size;
} pattern;

/* The next row that might fit one pattern. */
typedef struct candidate {
    sl_buffer row;
    bool exists;
} candidate;

typedef struct fuzzy_filter {
    sl_filter_node node;
    pattern *patterns;
    size_t count;
    size_t last_fit;
    candidate *candidates; /* one for each pattern, from the first hint on */
    sl_cell hint;
} fuzzy_filter;

static bool is_fixed(const pattern *wanted, size_t at)
{
    return at < wanted->size && wanted->mask[at] == '0';
}

/* As in HBase, a row that is shorter than the pattern fits if the bytes that it has do. The hints
 * do not allow for that: quirk "reversed-fuzzy-passes-short-row". */
static bool fits(const pattern *wanted, const sl_cell *cell)
{
    for (size_t at = 0; at < wanted->size && at < cell->row_size; at++)
        if (cell->row[at] != wanted->key[at] && is_fixed(wanted, at))
            return false;
    return true;
}

static sl_filter_code fuzzy_judge(sl_filter *filter, const sl_cell *cell)
{
    fuzzy_filter *self = (fuzzy_filter *)filter;
    for (size_t tried = 0; tried < self->count; tried++) {
        if (fits(&self->patterns[self->last_fit], cell))
            return SL_FILTER_INCLUDE;
        if (++self->last_fit == self->count)
            self->last_fit = 0;
    }
    self->node.unwanted = true;
    return SL_FILTER_SEEK_NEXT_USING_HINT;
}

/* Treats the wildcards as the digits of a counter. They are taken from the row up to its first wrong fixed
 * byte; if that byte is already past the pattern's, the last wildcard that can moves on by one. Returns the
 * size of the row that it wrote to `out`, or SIZE_MAX if none is left. */
static size_t next_fitting_row(const pattern *wanted, const sl_cell *cell, bool reversed, uint8_t *out,
                               size_t size)
{
    const uint8_t first = reversed ? 0xFF : 0, last = reversed ? 0 : 0xFF;
    size_t end_of_fixed = 0, end_of_movable = 0;
    int order = 0;
    for (size_t at = 0; at < size; at++) {
        if (is_fixed(wanted, at)) {
            /* HBase takes a fixed 0 for a wildcard here. */
            out[at] = wanted->key[at] != 0 ? wanted->key[at] : first;
            end_of_fixed = at + 1;
            if (order == 0)
                order = sl_unchecked_row_byte(cell, at) - wanted->key[at];
        } else {
            out[at] = order == 0 ? sl_unchecked_row_byte(cell, at) : first;
            if (order == 0 && out[at] != last)
                end_of_movable = at + 1;
        }
    }
    if (reversed ? order <= 0 : order >= 0) {
        if (end_of_movable == 0)
            return SIZE_MAX;
        out[end_of_movable - 1] += reversed ? -1 : 1;
        for (size_t at = end_of_movable; at < size; at++)
            if (!is_fixed(wanted, at))
                out[at] = first;
    }
    return end_of_fixed > end_of_movable ? end_of_fixed : end_of_movable;
}

static bool find_candidate(fuzzy_filter *self, size_t index, const sl_cell *cell)
{
    const pattern *wanted = &self->patterns[index];
    candidate *next = &self->candidates[index];
    size_t size = wanted->size > cell->row_size ? wanted->size : cell->row_size;
    next->row.memory = &self->node.pool->memory;
    sl_buffer_clear(&next->row);
    if (!sl_buffer_reserve(&next->row, size))
        return false;
    size = next_fitting_row(wanted, cell, self->node.reversed, next->row.data, size);
    next->exists = size != SIZE_MAX;
    next->row.size = next->exists ? size : 0;
    if (self->node.reversed)
        sl_raise_last_byte(next->row.data, next->row.size);
    return true;
}

static bool comes_before(const fuzzy_filter *self, sl_bytes a, sl_bytes b)
{
    return (self->node.reversed ? sl_bytes_compare(b, a) : sl_bytes_compare(a, b)) < 0;
}

static bool is_reached(const fuzzy_filter *self, const candidate *next, const sl_cell *cell)
{
    return next->exists && !comes_before(self, sl_cell_row(cell), sl_buffer_bytes(&next->row));
}

static const sl_cell *no_memory_for_hint(sl_filter *filter)
{
    (void)sl_out_of_memory(sl_filter_failure(filter));
    return NULL;
}

static const sl_cell *fuzzy_hint(sl_filter *filter, const sl_cell *cell)
{
    fuzzy_filter *self = (fuzzy_filter *)filter;
    bool is_first = !self->candidates, is_stuck = false;
    if (is_first)
        self->candidates = sl_alloc_zeroed(&self->node.pool->memory, self->count, sizeof *self->candidates);
    if (!self->candidates)
        return no_memory_for_hint(filter);
    const sl_buffer *nearest = NULL;
    for (size_t i = 0; i < self->count; i++) {
        const candidate *next = &self->candidates[i];
        if ((is_first || is_reached(self, next, cell)) && !find_candidate(self, i, cell))
            return no_memory_for_hint(filter);
        is_stuck |= !is_first && is_reached(self, next, cell);
        if (next->exists &&
            (!nearest || comes_before(self, sl_buffer_bytes(&next->row), sl_buffer_bytes(nearest))))
            nearest = &next->row;
    }
    self->node.done = !nearest;
    /* A reversed candidate may lie on or behind this row. HBase then seeks another for ever; without a hint
     * the scanner steps on. */
    if (!nearest || is_stuck)
        return NULL;
    self->hint = sl_row_hint(sl_buffer_bytes(nearest));
    return &self->hint;
}

static sl_status fuzzy_build(sl_filter_node *node, sl_filter_builder *builder, sl_error *err)
{
    const sl_filter_description *arguments = node->description;
    fuzzy_filter *self = (fuzzy_filter *)node;
    if (arguments->count == 0)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "it needs at least one pattern");
    self->count = arguments->count;
    self->patterns = sl_filter_builder_alloc(builder, self->count, sizeof *self->patterns);
    if (!self->patterns)
        return sl_out_of_memory(err);
    for (size_t i = 0; i < self->count; i++) {
        sl_bytes key = arguments->at[i].inner->at[0].bytes, mask = arguments->at[i].inner->at[1].bytes;
        if (key.size != mask.size)
            return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the key '%s' has %zu bytes, but its mask has %zu",
                           sl_show(key).text, key.size, mask.size);
        if (strspn((const char *)mask.data, "01") != mask.size)
            return sl_fail(err, SL_BAD_STEP, "the mask '%s' must be made of 0 and 1", sl_show(mask).text);
        self->patterns[i] = (pattern){key.data, mask.data, key.size};
    }
    return SL_OK;
}

const sl_filter_kind sl_fuzzy_filters[] = {
    {"FuzzyRowFilter", "a*", NULL, sizeof(fuzzy_filter), .inner_signature = "ss", .gives_hints = true,
     .build = fuzzy_build,
     .ops = {.reset = sl_node_forget_row,
             .is_done = sl_node_is_done,
             .judge = fuzzy_judge,
             .hint = fuzzy_hint,
             .drops_row = sl_node_is_unwanted}},
    {0},
};
