/* The warnings on a scan's filter, read from its description. */
#include <stdlib.h>

#include "src/engine/filter/java_text.h"
#include "src/observe/warnings_found.h"

enum {
    LONG_LIST_OF_KEYS = 10,
    LONGEST_LIST_COMPARED = 100, /* of an AND, whose members are compared in pairs */
};

typedef sl_filter_description description;
typedef SL_VECTOR(const description *) filter_list;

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

static const char *name_of(const description *filter)
{
    return (const char *)filter->name.data;
}

static bool is_one_of(const description *filter, const char *names)
{
    return filter->form == SL_FILTER_NAMED && sl_name_is_listed(name_of(filter), names, false);
}

static bool tests_equality(const description *filter, sl_comparator_type type)
{
    return sl_bytes_equal(filter->at[0].bytes, sl_text("=")) && filter->at[1].comparator->type == type;
}

static bool selects(const sl_scan *scan, sl_bytes family, sl_bytes qualifier)
{
    const sl_scan_family *asked = sl_scan_find_family(scan, family);
    if (!scan->selects_families || !asked || !asked->selected)
        return !scan->selects_families;
    return asked->qualifiers.count == 0 || bsearch(&qualifier, asked->qualifiers.items,
                                                   asked->qualifiers.count, sizeof qualifier, sl_bytes_order);
}

static void check_column_test(sl_warnings *self, const description *test)
{
    sl_bytes column[2] = {test->at[0].bytes, test->at[1].bytes};
    sl_shown family = sl_show(column[0]), qualifier = sl_show(column[1]);
    bool drops_if_missing = sl_filter_flag(test, 4, false);
    if (drops_if_missing && (self->scan->load_on_demand || !self->scan->sets_load_on_demand))
        self->tested_store = sl_region_store(self->table->regions.items[0], column[0]);
    const char *outcome = drops_if_missing ? "drops every row" : "passes every row";
    if (!sl_region_store(self->table->regions.items[0], column[0]))
        sl_warn(self, "column_not_selected",
                "%s tests %s:%s, but the table has no family \"%s\", so it %s. Correct the family's name.",
                name_of(test), family.text, qualifier.text, family.text, outcome);
    else if (!selects(self->scan, column[0], column[1]))
        sl_warn(self, "column_not_selected",
                "%s tests %s:%s, which the scan does not select, so it %s. Add that column to the scan; "
                "SingleColumnValueExcludeFilter keeps it out of the results.",
                name_of(test), family.text, qualifier.text, outcome);
    /* Comparing with null is the usual way to ask for just those rows. */
    else if (!drops_if_missing && test->at[3].comparator->type != SL_NULL_COMPARATOR)
        sl_warn(
            self, "column_may_be_missing",
            "%s also passes every row that has no %s:%s. To drop those, call setFilterIfMissing(true), or "
            "in the filter language add the arguments true, true.",
            name_of(test), family.text, qualifier.text);
}

static bool prefixes_can_meet(const description *a, const description *b)
{
    size_t pairs = a->count * b->count;
    if (pairs > (size_t)LONGEST_LIST_COMPARED * LONGEST_LIST_COMPARED || pairs == 0)
        return true;
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++)
            if (sl_bytes_start_with(a->at[i].bytes, b->at[j].bytes) ||
                sl_bytes_start_with(b->at[j].bytes, a->at[i].bytes))
                return true;
    return false;
}

static bool lacks_prefix(const description *filter, sl_bytes qualifier)
{
    for (size_t i = 0; i < filter->count; i++)
        if (sl_bytes_start_with(qualifier, filter->at[i].bytes))
            return false;
    return filter->count > 0;
}

/* `side` is -1 for a ColumnRangeFilter's lower bound, and 1 for its upper. */
static bool is_beyond(const description *range, size_t bound, int side, sl_bytes qualifier)
{
    int order = side * sl_bytes_compare(qualifier, range->at[bound].bytes);
    return range->at[bound].type != SL_ARGUMENT_NULL &&
           (order > 0 || (order == 0 && !sl_filter_flag(range, bound + 1, false)));
}

static bool wants_only_another(const description *filter, sl_bytes name)
{
    return tests_equality(filter, SL_BINARY_COMPARATOR) &&
           !sl_bytes_equal(filter->at[1].comparator->operand, name);
}

/* Whether the scan has no column that sorts before the tested one. */
static bool selects_it_first(sl_warnings *self, const description *test)
{
    sl_bytes column[2] = {test->at[0].bytes, test->at[1].bytes};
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
static bool hides_column(sl_warnings *self, const description *filter, const description *test,
                         bool filter_is_first)
{
    sl_bytes qualifier = test->at[1].bytes;
    if (is_one_of(filter, COLUMN_PREFIXES))
        return lacks_prefix(filter, qualifier);
    if (is_one_of(filter, " ColumnRangeFilter "))
        return is_beyond(filter, 0, -1, qualifier) || is_beyond(filter, 2, 1, qualifier);
    if (is_one_of(filter, " FamilyFilter "))
        return wants_only_another(filter, test->at[0].bytes);
    if (is_one_of(filter, " QualifierFilter "))
        return filter_is_first && wants_only_another(filter, qualifier);
    return is_one_of(filter, " FirstKeyOnlyFilter ColumnPaginationFilter ") && !selects_it_first(self, test);
}

static bool drops_rows_late(const description *filter)
{
    if (!is_one_of(filter, " AND OR "))
        return !is_one_of(filter,
                          " WHILE ColumnCountGetFilter DependentColumnFilter" KEY_FILTERS CELL_FILTERS);
    for (size_t i = 0; i < filter->count; i++)
        if (drops_rows_late(filter->at[i].inner))
            return true;
    return false;
}

static void check_pair(sl_warnings *self, const description *first, const description *later)
{
    if (is_one_of(first, COLUMN_PREFIXES) && is_one_of(later, COLUMN_PREFIXES) &&
        !prefixes_can_meet(first, later))
        sl_warn(
            self, "anded_column_prefixes",
            "No cell passes this AND: no column begins with both \"%.100s\" and \"%.100s\". Put the prefixes "
            "in one MultipleColumnPrefixFilter, or select the columns.",
            sl_show(first->at[0].bytes).text, sl_show(later->at[0].bytes).text);
    if (is_one_of(first, " PageFilter ") && drops_rows_late(later))
        sl_warn(
            self, "page_filter_first",
            "PageFilter stands before %s%s, so it also counts rows which that then drops, and the page comes "
            "out short. Put it last in the list, or use the scan's limit.",
            later->form == SL_FILTER_CLASS ? SL_CLASS_PREFIX : "", sl_show(later->name).text);
    const description *test = is_one_of(first, COLUMN_TESTS) ? first : later,
                      *other = test == first ? later : first;
    if (is_one_of(test, COLUMN_TESTS) && hides_column(self, other, test, other == first))
        sl_warn(self, "column_hidden",
                "%s can keep %s from seeing its column, which then counts as missing. Select the "
                "columns with the scan instead, the tested one among them.",
                name_of(other), name_of(test));
}

/* The members of a list, and of lists of the same kind within it. */
static void flatten(sl_warnings *self, const description *list, filter_list *members)
{
    for (size_t i = 0; i < list->count; i++) {
        const description *member = list->at[i].inner;
        if (is_one_of(member, name_of(list)))
            flatten(self, member, members);
        else
            self->failed |= !sl_vector_push(self->memory, members, member);
    }
}

static void check_and(sl_warnings *self, const filter_list *members)
{
    for (size_t later = 1; later < members->count && later < LONGEST_LIST_COMPARED; later++)
        for (size_t first = 0; first < later; first++)
            check_pair(self, members->items[first], members->items[later]);
}

static void check_or(sl_warnings *self, const filter_list *members)
{
    size_t keys = 0;
    for (size_t i = 0; i < members->count; i++)
        keys += is_one_of(members->items[i], " RowFilter ") &&
                (tests_equality(members->items[i], SL_BINARY_COMPARATOR) ||
                 tests_equality(members->items[i], SL_BINARY_PREFIX_COMPARATOR));
    if (keys >= LONG_LIST_OF_KEYS)
        sl_warn(self, "long_or_of_row_keys",
                "An OR of %zu RowFilters reads every row in the range, and compares it with each key. Use "
                "gets, or a MultiRowRangeFilter, which seeks from key to key.",
                keys);
}

static void check_page(sl_warnings *self, const description *filter)
{
    int64_t size = filter->at[0].integer;
    if (self->region_count > 1 && (self->scan->limit <= 0 || self->scan->limit > size))
        sl_warn(
            self, "page_filter_over_regions",
            "PageFilter(%lld) starts again in each of the %zu regions in the range, so the scan can return "
            "that many pages. Use the scan's limit (setLimit) instead.",
            (long long)size, self->region_count);
}

void sl_check_filter(sl_warnings *self, const description *filter)
{
    if (is_one_of(filter, COLUMN_TESTS))
        check_column_test(self, filter);
    else if (is_one_of(filter, " PageFilter "))
        check_page(self, filter);
    self->seeks_in_rows |=
        is_one_of(filter, " FirstKeyOnlyFilter ColumnRangeFilter ColumnPaginationFilter" COLUMN_PREFIXES);
    self->may_skip_blocks |=
        !is_one_of(filter, " AND OR SKIP RowFilter DependentColumnFilter" COLUMN_TESTS CELL_FILTERS);
    if (!is_one_of(filter, WRAPPERS))
        return;
    filter_list members = {0};
    flatten(self, filter, &members);
    if (is_one_of(filter, " AND "))
        check_and(self, &members);
    else if (is_one_of(filter, " OR "))
        check_or(self, &members);
    for (size_t i = 0; i < members.count; i++)
        sl_check_filter(self, members.items[i]);
    sl_vector_free(self->memory, &members);
}
