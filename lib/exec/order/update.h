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

/* In order, as several may go to one element. Not for a compare-and-swap. */
void update_apply_lanes(const struct update *update, const struct lane_update *lanes, size_t count);
