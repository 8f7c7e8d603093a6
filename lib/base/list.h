/* Circular doubly linked lists. The same struct is a list's head and an item's link. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct list {
    struct list *prev, *next;
};

/* The `type` whose `member` is at `pointer`. */
#define CONTAINER_OF(pointer, type, member) \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* Declares `item`, a `type *`, and visits each. The body must leave the list alone, or leave the
 * loop. */
#define FOR_EACH_ITEM(item, list, type, member)                                    \
    for (type *item = list_item((list)->next, list, offsetof(type, member)); item; \
         item = list_item(item->member.next, list, offsetof(type, member)))

/* What holds `link` at `offset`; NULL once the link has come round to the head. */
static inline void *list_item(struct list *link, const struct list *head, size_t offset)
{
    return link == head ? NULL : (char *)link - offset;
}

static inline void list_init(struct list *list)
{
    list->prev = list->next = list;
}

/* For an item's link: whether it is in no list. */
static inline bool list_is_empty(const struct list *list)
{
    return list->next == list;
}

static inline void list_append(struct list *list, struct list *link)
{
    link->prev = list->prev;
    link->next = list;
    list->prev->next = link;
    list->prev = link;
}

/* Harmless for a link that is in no list. */
static inline void list_remove(struct list *link)
{
    link->prev->next = link->next;
    link->next->prev = link->prev;
    list_init(link);
}

/* Removes and returns the first link, or returns NULL. */
static inline struct list *list_take_first(struct list *list)
{
    struct list *first = list->next;

    if (first == list)
        return NULL;
    list->next = first->next;
    first->next->prev = list;
    list_init(first);
    return first;
}
