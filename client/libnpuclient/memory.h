/*
 * A client's device memory: a few large shared regions, the allocations within them, and the
 * changes that the daemon has yet to hear of. The caller does the locking.
 */
#pragma once

#include "base/list.h"
#include "heap.h"
#include "proto/npud.pb-c.h"
#include "wire/channel.h"

struct region {
    unsigned char *start;
    size_t size;
    int fd; /* open until the daemon has it; then -1 */
};

struct memory {
    struct heap heap;
    struct region regions[MAX_REGIONS];
    size_t region_count;
    void *live; /* allocations by address: a tsearch() tree */
    size_t live_count;

    /* What the daemon does not know yet. What came and went unseen is in none of these. */
    struct list allocated, freed;
    uint64_t closed[MAX_REGIONS];
    size_t closed_count;
};

/* A message and its descriptors, which borrow from the memory until it next changes. */
struct memory_news {
    Wire__MemoryChanges changes;
    struct fd_list fds;
    Wire__Region regions[MAX_REGIONS], *region_pointers[MAX_REGIONS];
};

void memory_init(struct memory *memory);

/* Unmaps everything, and leaves the contents to any other process that has them. */
void memory_release(struct memory *memory);

MUST_USE enum status check_device(unsigned device, struct error *error);
MUST_USE enum status memory_allocate(struct memory *memory, unsigned device, size_t size,
                                     void **out_start, struct error *error);
MUST_USE enum status memory_free(struct memory *memory, void *start, struct error *error);

bool memory_has_news(const struct memory *memory);

/* Release the news whatever the outcome, and mark the memory announced if it was sent. */
MUST_USE enum status memory_gather_news(struct memory *memory, struct memory_news *out_news,
                                        struct error *error);
void memory_news_release(struct memory_news *news);
void memory_mark_announced(struct memory *memory);
