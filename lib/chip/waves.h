/* How a grid meets the chip: programs become blocks, and blocks go to the places in waves. */
#pragma once

#include "format/footprint.h"
#include "format/schedule.h"

struct waves {
    uint64_t programs, places;
    uint32_t sizes[3]; /* of the grid, if blocks are not in the order of programs; or 0 */
};

struct waves waves_of(const struct schedule_header *header, const uint32_t grid[3]);

/* Programs are numbered with the grid's first axis the fastest, and blocks maybe with its last. */
static inline uint64_t block_of(const struct waves *waves, uint64_t program)
{
    const uint32_t *sizes = waves->sizes;

    if (!sizes[0])
        return program;

    uint64_t row = program / sizes[0];
    return (program % sizes[0] * sizes[1] + row % sizes[1]) * sizes[2] + row / sizes[1];
}

/* Makes the footprints' visits name blocks, in place of programs. */
void renumber_visits(const struct waves *waves, struct footprint *footprints, size_t count);
