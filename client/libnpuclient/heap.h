/* Hands out pieces of address ranges, in constant time. It never touches the memory itself. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/list.h"

enum {
    HEAP_BINS = 64
};

struct block {
    unsigned char *start;
    size_t size;
    bool is_free;
    struct block *before, *after; /* its neighbours in the same range */
    struct list in_bin;
};

struct heap {
    struct list bins[HEAP_BINS]; /* free blocks, by the highest bit of their size */
};

void heap_init(struct heap *heap);

/* Says whether there was memory to note the range. */
bool heap_add_range(struct heap *heap, unsigned char *start, size_t size);

/* A free block that has no neighbours, or NULL. */
struct block *heap_find_unused_range(struct heap *heap);

/* Removes a free block that has no neighbours, which is a whole range. */
void heap_remove_range(struct block *whole);

/* Returns a block of at least `size` bytes, which is not 0, or NULL if a new range is needed. */
struct block *heap_take(struct heap *heap, size_t size);

/* Cuts a block in use down to `size`, and returns the rest, also in use. NULL: it stays whole. */
struct block *heap_split(struct block *block, size_t size);

/* Frees a block, and returns the free block that it has become part of. */
struct block *heap_give_back(struct heap *heap, struct block *block);

/* Forgets the free blocks. Any others are their holders' to free(). */
void heap_release(struct heap *heap);
