/* Atomic read-modify-write of consecutive elements. Taking turns makes it atomic; it is plain. */
#pragma once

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
