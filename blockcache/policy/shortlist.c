#include "blockcache/policy/shortlist.h"

#include <stdbool.h>

/* Min and max levels alternate, starting with min: a node is the lowest or the highest of its subtree. */
static bool keeps_lowest(size_t node)
{
    bool lowest = true;
    for (; node > 0; node = (node - 1) / 2)
        lowest = !lowest;
    return lowest;
}

static size_t parent_of(size_t node)
{
    return (node - 1) / 2;
}

static bool beats(const sl_shortlist *list, bool lowest, size_t a, size_t b)
{
    return lowest ? list->heap[a].score < list->heap[b].score : list->heap[a].score > list->heap[b].score;
}

/* Returns `to`, where the candidate from `from` now is. */
static size_t exchange(sl_shortlist *list, size_t from, size_t to)
{
    sl_candidate moved = list->heap[from];
    list->heap[from] = list->heap[to];
    list->heap[to] = moved;
    return to;
}

/* The first of the highest among `width` nodes from `first`, which exists. */
static size_t highest_of(const sl_shortlist *list, size_t first, size_t width)
{
    size_t best = first;
    for (size_t node = first + 1; node < first + width && node < list->count; node++)
        if (beats(list, false, node, best))
            best = node;
    return best;
}

/* The parent's right-hand sibling if it has no children, or else 0. */
static size_t childless_aunt(const sl_shortlist *list, size_t node)
{
    size_t parent = parent_of(node);
    return parent % 2 == 1 && 2 * (parent + 1) + 1 >= list->count ? parent + 1 : 0;
}

/* Climbs the levels of the node's own kind, and returns where it stops. */
static size_t climb(sl_shortlist *list, size_t node)
{
    bool lowest = keeps_lowest(node);
    while (node > 2 && beats(list, lowest, node, parent_of(parent_of(node))))
        node = exchange(list, node, parent_of(parent_of(node)));
    return node;
}

/* Moves a candidate up one level if it belongs on the other kind, and returns where it is. */
static size_t cross_upwards(sl_shortlist *list, size_t node)
{
    if (node == 0)
        return node;
    bool lowest = keeps_lowest(node);
    size_t above = parent_of(node), aunt = childless_aunt(list, node);
    if (aunt && beats(list, lowest, aunt, above))
        above = aunt;
    return beats(list, lowest, above, node) ? exchange(list, node, above) : node;
}

/* Restores the heap after a node on a max level was replaced: sifts it to the bottom, then back up. */
static void settle(sl_shortlist *list, size_t node)
{
    while (4 * node + 3 < list->count)
        node = exchange(list, node, highest_of(list, 4 * node + 3, 4));
    size_t child = 2 * node + 1 < list->count ? highest_of(list, 2 * node + 1, 2) : node;
    bool goes_down = beats(list, false, child, node);
    climb(list, goes_down ? exchange(list, node, child) : cross_upwards(list, node));
}

static void drop_highest(sl_shortlist *list)
{
    size_t highest = highest_of(list, 1, 2);
    size_t last = --list->count;
    if (highest == last)
        return;
    list->heap[highest] = list->heap[last];
    settle(list, highest);
}

void sl_shortlist_offer(sl_shortlist *list, sl_candidate candidate)
{
    size_t node = list->count++;
    list->heap[node] = candidate;
    climb(list, cross_upwards(list, node));
    if (list->count > list->limit)
        drop_highest(list);
}
