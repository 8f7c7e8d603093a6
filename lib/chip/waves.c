#include "chip/waves.h"

#include <string.h>

struct waves waves_of(const struct schedule_header *header, const uint32_t grid[3])
{
    struct waves waves = {.programs = (uint64_t)grid[0] * grid[1] * grid[2],
                          .places = header->places};
    bool has_one_axis = waves.programs == MAX_OF(grid[0], MAX_OF(grid[1], grid[2]));

    if (header->last_axis_is_fastest && !has_one_axis)
        memcpy(waves.sizes, grid, sizeof waves.sizes);
    return waves;
}

void renumber_visits(const struct waves *waves, struct footprint *footprints, size_t count)
{
    for (struct footprint *site = footprints; site < footprints + count; site++) {
        if (!site->bytes)
            continue;
        site->first.program = block_of(waves, site->first.program);
        if (site->again.program == NO_VISIT)
            continue;

        struct visit other = {block_of(waves, site->again.program), site->again.moved};
        bool is_first = visit_is_earlier(other, site->first);
        site->again = is_first ? site->first : other;
        site->first = is_first ? other : site->first;
    }
}
