#include "wire/grid.h"

enum status grid_check(const Wire__Summary *kernel, const uint32_t grid[3], struct error *error)
{
    double programs = (double)grid[0] * grid[1] * grid[2];

    if (programs <= UINT16_MAX || kernel->takes_any_grid)
        return STATUS_OK;
    return error_set(error, STATUS_CORE_DIM,
                     "coreDim=%.0f can't be greater than UINT16_MAX. Give each program %.0f "
                     "times the work, or set TRITON_ALL_BLOCKS_PARALLEL=1",
                     programs, (double)(uint64_t)MIN_OF((programs - 1) / UINT16_MAX + 1, 0x1p63));
}
