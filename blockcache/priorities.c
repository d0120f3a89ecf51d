#include "blockcache/priorities.h"

void sl_priority_group_init(sl_priority_group *group, int64_t capacity, float share, float min_factor)
{
    *group = (sl_priority_group){.share = sl_float_threshold((float)capacity * share * min_factor)};
    sl_list_init(&group->entries);
}

static void put_in_order(const sl_priority_group *groups, sl_priority *first, sl_priority *second)
{
    if (sl_priority_group_overflow(&groups[*second]) < sl_priority_group_overflow(&groups[*first])) {
        sl_priority lesser = *second;
        *second = *first;
        *first = lesser;
    }
}

/* These comparisons, in this order, break ties as the binary heap that HBase uses does. */
void sl_priority_order(const sl_priority_group groups[SL_PRIORITY_COUNT],
                       sl_priority order[SL_PRIORITY_COUNT])
{
    order[0] = SL_PRIORITY_SINGLE;
    order[1] = SL_PRIORITY_MEMORY;
    order[2] = SL_PRIORITY_MULTI;
    put_in_order(groups, &order[0], &order[2]);
    put_in_order(groups, &order[0], &order[1]);
    put_in_order(groups, &order[1], &order[2]);
}
