#include "heap.h"

#include <stdlib.h>

/* Blocks in a size's own bin may be too small, so the search there is cut short. */
enum {
    MAX_TRIES_IN_BIN = 8
};

static unsigned bin_of(size_t size)
{
    return HEAP_BINS - 1 - __builtin_clzll(size);
}

/* The newest comes first, so that a range which was added for a request is found by it. */
static void put_in_bin(struct heap *heap, struct block *block)
{
    block->is_free = true;
    list_append(heap->bins[bin_of(block->size)].next, &block->in_bin);
}

void heap_init(struct heap *heap)
{
    for (unsigned bin = 0; bin < HEAP_BINS; bin++)
        list_init(&heap->bins[bin]);
}

bool heap_add_range(struct heap *heap, unsigned char *start, size_t size)
{
    struct block *block = malloc(sizeof *block);

    if (!block)
        return false;
    *block = (struct block){.start = start, .size = size};
    put_in_bin(heap, block);
    return true;
}

struct block *heap_find_unused_range(struct heap *heap)
{
    for (size_t bin = 0; bin < HEAP_BINS; bin++) {
        FOR_EACH_ITEM(block, &heap->bins[bin], struct block, in_bin) {
            if (!block->before && !block->after)
                return block;
        }
    }
    return NULL;
}

void heap_remove_range(struct block *whole)
{
    list_remove(&whole->in_bin);
    free(whole);
}

static struct block *find_free(struct heap *heap, size_t size)
{
    for (unsigned bin = bin_of(size); bin < HEAP_BINS; bin++) {
        struct list *blocks = &heap->bins[bin], *at = blocks->next;

        for (int tries = 0; at != blocks && tries < MAX_TRIES_IN_BIN; at = at->next, tries++) {
            struct block *block = CONTAINER_OF(at, struct block, in_bin);

            if (block->size >= size)
                return block;
        }
    }
    return NULL;
}

struct block *heap_split(struct block *block, size_t size)
{
    struct block *rest = block->size > size ? malloc(sizeof *rest) : NULL;

    if (!rest)
        return NULL;
    *rest = (struct block){.start = block->start + size,
                           .size = block->size - size,
                           .before = block,
                           .after = block->after};
    list_init(&rest->in_bin);
    if (rest->after)
        rest->after->before = rest;
    block->after = rest;
    block->size = size;
    return rest;
}

struct block *heap_take(struct heap *heap, size_t size)
{
    struct block *block = find_free(heap, size);

    if (!block)
        return NULL;
    list_remove(&block->in_bin);
    block->is_free = false;

    struct block *rest = heap_split(block, size);
    if (rest)
        put_in_bin(heap, rest);
    return block;
}

static void merge(struct block *first, struct block *second)
{
    list_remove(&first->in_bin);
    list_remove(&second->in_bin);
    first->size += second->size;
    first->after = second->after;
    if (first->after)
        first->after->before = first;
    free(second);
}

struct block *heap_give_back(struct heap *heap, struct block *block)
{
    struct block *before = block->before, *after = block->after;

    if (after && after->is_free)
        merge(block, after);
    if (before && before->is_free) {
        merge(before, block);
        block = before;
    }
    put_in_bin(heap, block);
    return block;
}

void heap_release(struct heap *heap)
{
    for (unsigned bin = 0; bin < HEAP_BINS; bin++) {
        for (struct list *link; (link = list_take_first(&heap->bins[bin]));)
            free(CONTAINER_OF(link, struct block, in_bin));
    }
}
