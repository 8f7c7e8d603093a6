/* What one access of a kernel has touched in a whole launch: all that the model knows of L2. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

/* A point of a launch that is the same on any thread. */
struct visit {
    uint64_t program; /* NO_VISIT if there was none */
    uint64_t moved;   /* the bytes of that program's earlier accesses */
};

#define NO_VISIT UINT64_MAX

struct footprint {
    uint64_t bytes, low, high; /* all that it has moved, and between which addresses */
    uint64_t span;             /* from `low` to the end of the widest access that starts there */
    bool moves_pairs;          /* on the chip, each element goes together with its neighbour */
    struct visit first, again; /* to `low`: a sample of how soon it goes back to its data */
};

#define EMPTY_FOOTPRINT ((struct footprint){.low = UINT64_MAX})

static inline bool visit_is_earlier(struct visit a, struct visit b)
{
    return a.program != b.program ? a.program < b.program : a.moved < b.moved;
}

/* The result does not depend on the order in which the parts are added. */
static inline void footprint_add(struct footprint *all, const struct footprint *part)
{
    all->bytes += part->bytes;
    all->high = MAX_OF(all->high, part->high);
    if (part->low > all->low)
        return;
    all->span = part->low < all->low ? part->span : MAX_OF(all->span, part->span);
    if (part->low < all->low) {
        all->low = part->low;
        all->first = part->first;
        all->again = part->again;
    } else if (visit_is_earlier(part->first, all->first)) {
        all->again = visit_is_earlier(part->again, all->first) ? part->again : all->first;
        all->first = part->first;
    } else if (visit_is_earlier(part->first, all->again)) {
        all->again = part->first;
    }
}
