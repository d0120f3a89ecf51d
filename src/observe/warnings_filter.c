/* The warnings on a scan's filter, read from its tree. */
#include <stdlib.h>

#include "src/engine/filter/builder.h"
#include "src/observe/warnings_found.h"

enum {
    LONG_LIST_OF_KEYS = 10,
    LONGEST_LIST_COMPARED = 100, /* of an AND, whose members are compared in pairs */
};

#define COLUMN_TESTS " SingleColumnValueFilter SingleColumnValueExcludeFilter "
#define WRAPPERS " AND OR SKIP WHILE "
#define COLUMN_PREFIXES " ColumnPrefixFilter MultipleColumnPrefixFilter "

/* Those that judge a row by its key, or cell by cell, and so before a PageFilter counts it. */
#define KEY_FILTERS                                                                                \
    " RowFilter PrefixFilter InclusiveStopFilter MultiRowRangeFilter FuzzyRowFilter RowSetFilter " \
    "PageFilter "
#define CELL_FILTERS                                                                                         \
    " FamilyFilter QualifierFilter ValueFilter ColumnRangeFilter ColumnPaginationFilter FirstKeyOnlyFilter " \
    "KeyOnlyFilter TimestampsFilter ColumnValueFilter RandomRowFilter" COLUMN_PREFIXES

static const char *text_at(const json_t *tree, size_t index)
{
    const char *text = json_string_value(json_array_get(tree, index));
    return text ? text : "";
}

/* `names` has a space on both sides of each. */
static bool is_one_of(const json_t *tree, const char *names)
{
    const char *name = text_at(tree, 0);
    size_t size = strlen(name);
    for (const char *at = names; size > 0 && (at = strstr(at + 1, name));)
        if (at[-1] == ' ' && at[size] == ' ')
            return true;
    return false;
}

/* Two of a tree's strings as bytes, which last until the next call. */
static void unescape_two(sl_warnings *self, const json_t *a, const json_t *b, sl_bytes out[2])
{
    sl_buffer *scratch = &self->scratch;
    scratch->size = 0;
    sl_buffer_reserve(scratch, 1);
    sl_unescape(scratch, sl_filter_json_text(a));
    size_t first = scratch->size;
    sl_unescape(scratch, sl_filter_json_text(b));
    out[0] = (sl_bytes){scratch->data, first};
    out[1] = (sl_bytes){scratch->data ? scratch->data + first : NULL, scratch->size - first};
}

static bool selects(const sl_scan *scan, sl_bytes family, sl_bytes qualifier)
{
    const sl_scan_family *asked = sl_scan_find_family(scan, family);
    if (!scan->selects_families || !asked || !asked->selected)
        return !scan->selects_families;
    return asked->qualifiers.count == 0 || bsearch(&qualifier, asked->qualifiers.items,
                                                   asked->qualifiers.count, sizeof qualifier, sl_bytes_order);
}

static void check_column_test(sl_warnings *self, const json_t *test)
{
    sl_bytes column[2];
    unescape_two(self, json_array_get(test, 1), json_array_get(test, 2), column);
    sl_shown family = sl_show(column[0]), qualifier = sl_show(column[1]);
    bool drops_if_missing = json_is_true(json_array_get(test, 5));
    if (drops_if_missing && (self->scan->load_on_demand || !self->scan->sets_load_on_demand))
        self->tested_store = sl_region_store(self->table->regions.items[0], column[0]);
    const char *outcome = drops_if_missing ? "drops every row" : "passes every row";
    if (!sl_region_store(self->table->regions.items[0], column[0]))
        sl_warn(self, "column_not_selected",
                "%s tests %s:%s, but the table has no family \"%s\", so it %s. Correct the family's name.",
                text_at(test, 0), family.text, qualifier.text, family.text, outcome);
    else if (!selects(self->scan, column[0], column[1]))
        sl_warn(self, "column_not_selected",
                "%s tests %s:%s, which the scan does not select, so it %s. Add that column to the scan; "
                "SingleColumnValueExcludeFilter keeps it out of the results.",
                text_at(test, 0), family.text, qualifier.text, outcome);
    /* Comparing with null is the usual way to ask for just those rows. */
    else if (!drops_if_missing && strcmp(text_at(test, 4), "null:") != 0)
        sl_warn(
            self, "column_may_be_missing",
            "%s also passes every row that has no %s:%s. To drop those, call setFilterIfMissing(true), or "
            "in the filter language add the arguments true, true.",
            text_at(test, 0), family.text, qualifier.text);
}

static bool prefixes_can_meet(sl_warnings *self, const json_t *a, const json_t *b)
{
    size_t pairs = (json_array_size(a) - 1) * (json_array_size(b) - 1);
    if (pairs > (size_t)LONGEST_LIST_COMPARED * LONGEST_LIST_COMPARED || pairs == 0)
        return true;
    for (size_t i = 1; i < json_array_size(a); i++) {
        for (size_t j = 1; j < json_array_size(b); j++) {
            sl_bytes two[2];
            unescape_two(self, json_array_get(a, i), json_array_get(b, j), two);
            if (sl_bytes_start_with(two[0], two[1]) || sl_bytes_start_with(two[1], two[0]))
                return true;
        }
    }
    return false;
}

static bool lacks_prefix(sl_warnings *self, const json_t *filter, const json_t *qualifier)
{
    for (size_t i = 1; i < json_array_size(filter); i++) {
        sl_bytes two[2];
        unescape_two(self, qualifier, json_array_get(filter, i), two);
        if (sl_bytes_start_with(two[0], two[1]))
            return false;
    }
    return json_array_size(filter) > 1;
}

/* `side` is -1 for a ColumnRangeFilter's lower bound, and 1 for its upper. */
static bool is_beyond(sl_warnings *self, const json_t *range, size_t bound, int side, const json_t *qualifier)
{
    if (!json_is_string(json_array_get(range, bound)))
        return false;
    sl_bytes two[2];
    unescape_two(self, qualifier, json_array_get(range, bound), two);
    int order = side * sl_bytes_compare(two[0], two[1]);
    return order > 0 || (order == 0 && !json_is_true(json_array_get(range, bound + 1)));
}

static bool wants_only_another(sl_warnings *self, const json_t *filter, const json_t *name)
{
    static const char kind[] = "binary:";
    sl_bytes two[2];
    unescape_two(self, json_array_get(filter, 2), name, two);
    return strcmp(text_at(filter, 1), "=") == 0 && sl_bytes_start_with(two[0], sl_text(kind)) &&
           !sl_bytes_equal((sl_bytes){two[0].data + strlen(kind), two[0].size - strlen(kind)}, two[1]);
}

/* Whether the scan has no column that sorts before the tested one. */
static bool selects_it_first(sl_warnings *self, const json_t *test)
{
    sl_bytes column[2];
    unescape_two(self, json_array_get(test, 1), json_array_get(test, 2), column);
    const sl_region *region = self->table->regions.items[0];
    for (size_t i = 0; i < region->stores.count; i++) {
        sl_bytes family = sl_family_name(&region->stores.items[i]->family);
        const sl_scan_family *asked = sl_scan_find_family(self->scan, family);
        int order = sl_bytes_compare(family, column[0]);
        if (order > 0 || !sl_scan_reads_family(self->scan, asked))
            continue;
        if (order < 0 || !asked || asked->qualifiers.count == 0)
            return false;
        if (sl_bytes_compare(asked->qualifiers.items[0], column[1]) < 0)
            return false;
    }
    return true;
}

/* An AND stops at the first member that skips a cell, and moves on as far as any member asks. */
static bool hides_column(sl_warnings *self, const json_t *filter, const json_t *test, bool filter_is_first)
{
    const json_t *qualifier = json_array_get(test, 2);
    if (is_one_of(filter, COLUMN_PREFIXES))
        return lacks_prefix(self, filter, qualifier);
    if (is_one_of(filter, " ColumnRangeFilter "))
        return is_beyond(self, filter, 1, -1, qualifier) || is_beyond(self, filter, 3, 1, qualifier);
    if (is_one_of(filter, " FamilyFilter "))
        return wants_only_another(self, filter, json_array_get(test, 1));
    if (is_one_of(filter, " QualifierFilter "))
        return filter_is_first && wants_only_another(self, filter, qualifier);
    return is_one_of(filter, " FirstKeyOnlyFilter ColumnPaginationFilter ") && !selects_it_first(self, test);
}

static bool drops_rows_late(const json_t *tree)
{
    if (!is_one_of(tree, " AND OR "))
        return !is_one_of(tree, " WHILE ColumnCountGetFilter DependentColumnFilter" KEY_FILTERS CELL_FILTERS);
    for (size_t i = 1; i < json_array_size(tree); i++)
        if (drops_rows_late(json_array_get(tree, i)))
            return true;
    return false;
}

static void check_pair(sl_warnings *self, const json_t *first, const json_t *later)
{
    if (is_one_of(first, COLUMN_PREFIXES) && is_one_of(later, COLUMN_PREFIXES) &&
        !prefixes_can_meet(self, first, later))
        sl_warn(
            self, "anded_column_prefixes",
            "No cell passes this AND: no column begins with both \"%.100s\" and \"%.100s\". Put the prefixes "
            "in one MultipleColumnPrefixFilter, or select the columns.",
            sl_show(sl_text(text_at(first, 1))).text, sl_show(sl_text(text_at(later, 1))).text);
    if (is_one_of(first, " PageFilter ") && drops_rows_late(later))
        sl_warn(
            self, "page_filter_first",
            "PageFilter stands before %s, so it also counts rows which that then drops, and the page comes "
            "out short. Put it last in the list, or use the scan's limit.",
            sl_show(sl_text(text_at(later, 0))).text);
    const json_t *test = is_one_of(first, COLUMN_TESTS) ? first : later,
                 *other = test == first ? later : first;
    if (is_one_of(test, COLUMN_TESTS) && hides_column(self, other, test, other == first))
        sl_warn(self, "column_hidden",
                "%s can keep %s from seeing its column, which then counts as missing. Select the "
                "columns with the scan instead, the tested one among them.",
                text_at(other, 0), text_at(test, 0));
}

/* The members of a list, and of lists of the same kind within it. */
static void flatten(sl_warnings *self, const json_t *list, json_t *members)
{
    for (size_t i = 1; i < json_array_size(list); i++) {
        json_t *member = json_array_get(list, i);
        if (strcmp(text_at(member, 0), text_at(list, 0)) == 0)
            flatten(self, member, members);
        else
            self->failed |= json_array_append(members, member) != 0;
    }
}

static void check_and(sl_warnings *self, const json_t *members)
{
    for (size_t later = 1; later < json_array_size(members) && later < LONGEST_LIST_COMPARED; later++)
        for (size_t first = 0; first < later; first++)
            check_pair(self, json_array_get(members, first), json_array_get(members, later));
}

static void check_or(sl_warnings *self, const json_t *members)
{
    size_t keys = 0;
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        keys += is_one_of(member, " RowFilter ") && strcmp(text_at(member, 1), "=") == 0 &&
                sl_bytes_start_with(sl_text(text_at(member, 2)), sl_text("binary"));
    }
    if (keys >= LONG_LIST_OF_KEYS)
        sl_warn(self, "long_or_of_row_keys",
                "An OR of %zu RowFilters reads every row in the range, and compares it with each key. Use "
                "gets, or a MultiRowRangeFilter, which seeks from key to key.",
                keys);
}

static void check_page(sl_warnings *self, const json_t *filter)
{
    json_int_t size = json_integer_value(json_array_get(filter, 1));
    if (self->region_count > 1 && (self->scan->limit <= 0 || self->scan->limit > size))
        sl_warn(
            self, "page_filter_over_regions",
            "PageFilter(%lld) starts again in each of the %zu regions in the range, so the scan can return "
            "that many pages. Use the scan's limit (setLimit) instead.",
            (long long)size, self->region_count);
}

void sl_check_filter(sl_warnings *self, const json_t *tree)
{
    if (is_one_of(tree, COLUMN_TESTS))
        check_column_test(self, tree);
    else if (is_one_of(tree, " PageFilter "))
        check_page(self, tree);
    self->seeks_in_rows |=
        is_one_of(tree, " FirstKeyOnlyFilter ColumnRangeFilter ColumnPaginationFilter" COLUMN_PREFIXES);
    self->may_pass_blocks_by |=
        !is_one_of(tree, " AND OR SKIP RowFilter DependentColumnFilter" COLUMN_TESTS CELL_FILTERS);
    if (!is_one_of(tree, WRAPPERS))
        return;
    json_t *members = json_array();
    flatten(self, tree, members);
    if (is_one_of(tree, " AND "))
        check_and(self, members);
    else if (is_one_of(tree, " OR "))
        check_or(self, members);
    for (size_t i = 0; i < json_array_size(members); i++)
        sl_check_filter(self, json_array_get(members, i));
    json_decref(members);
}
