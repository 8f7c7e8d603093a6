/* Whether data that a launch goes back to is still in L2. */
#pragma once

#include <stddef.h>

#include "chip/waves.h"

/* Of the bytes that the sites move more than once, those that L2 has lost in between. */
uint64_t reuse_missed_bytes(const struct footprint *footprints, size_t count, struct waves waves,
                            uint64_t capacity);

/* What a site has touched, with each byte once. */
static inline uint64_t distinct_bytes(const struct footprint *footprint)
{
    return footprint->high > footprint->low
               ? MIN_OF(footprint->bytes, footprint->high - footprint->low)
               : 0;
}
