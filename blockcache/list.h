/* A circular list whose links lie inside its members. A list must not move once it is initialised. */
#ifndef BLOCKCACHE_LIST_H
#define BLOCKCACHE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sl_link {
    struct sl_link *previous, *next;
} sl_link;

/* `ends.next` is the first member and `ends.previous` the last. */
typedef struct sl_list {
    sl_link ends;
} sl_list;

#define SL_MEMBER_OF(link, type, field) ((type *)(void *)((char *)(link)-offsetof(type, field)))

static inline void sl_list_init(sl_list *list)
{
    list->ends.previous = list->ends.next = &list->ends;
}

static inline bool sl_list_is_empty(const sl_list *list)
{
    return list->ends.next == &list->ends;
}

static inline void sl_link_before(sl_link *place, sl_link *link)
{
    link->previous = place->previous;
    link->next = place;
    place->previous->next = link;
    place->previous = link;
}

static inline void sl_list_append(sl_list *list, sl_link *link)
{
    sl_link_before(&list->ends, link);
}

static inline void sl_unlink(sl_link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
}

/* Stable, and allocates nothing. */
void sl_list_sort(sl_list *list, bool (*precedes)(const sl_link *a, const sl_link *b));

#endif
