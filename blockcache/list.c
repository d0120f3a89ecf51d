#include "blockcache/list.h"

/* Sorts the `count` members that follow `before` among themselves, and returns the last of them. */
static sl_link *sort_run(sl_link *before, size_t count, bool (*precedes)(const sl_link *, const sl_link *))
{
    if (count == 1)
        return before->next;
    sl_link *middle = sort_run(before, count / 2, precedes);
    const sl_link *end = sort_run(middle, count - count / 2, precedes)->next;
    sl_link *left = before->next, *right = middle->next;
    while (left != right && right != end) {
        if (precedes(right, left)) {
            sl_link *moved = right;
            right = right->next;
            sl_unlink(moved);
            sl_link_before(left, moved);
        } else {
            left = left->next;
        }
    }
    return end->previous;
}

void sl_list_sort(sl_list *list, bool (*precedes)(const sl_link *a, const sl_link *b))
{
    size_t count = 0;
    for (const sl_link *link = list->ends.next; link != &list->ends; link = link->next)
        count++;
    if (count > 0)
        sort_run(&list->ends, count, precedes);
}
