/* Atomic read-modify-write of consecutive elements. Taking turns makes it atomic; it is plain. */
#pragma once

#include <stdalign.h>

#include "exec/isa.h"

struct update {
    enum atomic_kind kind;
    enum dtype dtype;
    /* The arithmetic as a vector kernel, if there is one, and the casts to and from its type. */
    map_kernel *combine, *widen, *narrow;
};

struct update update_prepare(const struct kernels *kernels, enum atomic_kind kind,
                             enum dtype dtype);

/* `compared` is NULL but for a compare-and-swap. */
void update_apply(const struct update *update, unsigned char *memory, const unsigned char *values,
                  const unsigned char *compared, size_t count);

/* An update of one element anywhere. */
struct lane_update {
    unsigned char *memory;
    alignas(uint64_t) unsigned char value[sizeof(uint64_t)];
};

enum {
    UPDATE_BATCH_SIZE = 256
};

struct update_batch {
    size_t count;
    struct lane_update lanes[UPDATE_BATCH_SIZE];
};

/* Returns true if the batch is now full. */
ALWAYS_INLINE bool update_batch_add(struct update_batch *batch, unsigned char *memory,
                                    const unsigned char *value, size_t size)
{
    struct lane_update *lane = &batch->lanes[batch->count];

    lane->memory = memory;
    memcpy(lane->value, value, size);
    return ++batch->count == UPDATE_BATCH_SIZE;
}

/* In order, as several may go to one element. Not for a compare-and-swap. */
void update_apply_lanes(const struct update *update, const struct lane_update *lanes, size_t count);
