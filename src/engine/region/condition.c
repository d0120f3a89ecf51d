#include "src/engine/region/mutation.h"

static sl_condition *new_condition(void)
{
    sl_condition *condition = sl_alloc_zeroed(&sl_system_allocator, 1, sizeof *condition);
    if (condition)
        condition->probe = sl_scan_new();
    return condition;
}

void sl_condition_free(sl_condition *condition)
{
    if (condition)
        sl_scan_free(condition->probe);
    sl_free(&sl_system_allocator, condition);
}

sl_condition *sl_condition_on_column_bytes(sl_bytes family, sl_bytes qualifier, sl_comparison comparison,
                                           sl_bytes value)
{
    sl_condition *condition = new_condition();
    if (!condition || !condition->probe)
        return condition;
    sl_scan_select(condition->probe, family, &qualifier);
    if ((unsigned)comparison > SL_GREATER)
        sl_builder_refuse(condition->probe, SL_ILLEGAL_ARGUMENT, "there is no comparison %d",
                          (int)comparison);
    condition->comparison = comparison;
    if (sl_builder_keep(condition->probe, &value))
        condition->value = value;
    return condition;
}

sl_condition *sl_condition_on_column(const char *family, sl_bytes qualifier, sl_comparison comparison,
                                     sl_bytes value)
{
    return sl_condition_on_column_bytes(sl_text(family), qualifier, comparison, value);
}

sl_condition *sl_condition_on_filter(sl_bytes filter)
{
    sl_condition *condition = new_condition();
    if (!condition)
        return NULL;
    condition->on_filter = true;
    sl_scan_set_filter(condition->probe, filter);
    return condition;
}

void sl_condition_set_time_range(sl_condition *condition, int64_t min, int64_t max)
{
    if (condition)
        sl_scan_set_time_range(condition->probe, min, max);
}

bool sl_condition_holds(const sl_condition *condition, const sl_cell *newest)
{
    if (condition->on_filter)
        return newest;
    /* Against an empty value, HBase reads every comparison but NOT_EQUAL as "is absent or empty". */
    if (condition->value.size == 0)
        return (!newest || newest->value_size == 0) == (condition->comparison != SL_NOT_EQUAL);
    if (!newest)
        return false;
    int order = sl_bytes_compare(condition->value, sl_cell_value(newest));
    const bool outcomes[] = {
        [SL_LESS] = (order < 0),       [SL_LESS_OR_EQUAL] = (order <= 0),    [SL_EQUAL] = (order == 0),
        [SL_NOT_EQUAL] = (order != 0), [SL_GREATER_OR_EQUAL] = (order >= 0), [SL_GREATER] = (order > 0),
    };
    return outcomes[condition->comparison];
}
