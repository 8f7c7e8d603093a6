/* Memory that one thread writes all the time, on cache lines that no other thread's data shares. */
#pragma once

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/checked.h"

enum {
    UNSHARED_ALIGNMENT = 128 /* lines are fetched in pairs */
};

/* As calloc(). */
static inline void *calloc_unshared(size_t count, size_t size)
{
    size_t total;

    if (!checked_mul(count, size, &total) || total > PTRDIFF_MAX)
        return NULL;
    total = align_up(total + 1, UNSHARED_ALIGNMENT);

    void *memory = aligned_alloc(UNSHARED_ALIGNMENT, total);
    return memory ? memset(memory, 0, total) : NULL;
}
