/* Loads and stores through an index that is kept as runs. */
#include "base/checked.h"
#include "exec/machine/access.h"

bool view_runs(const struct access *access, struct runs *out_runs)
{
    const struct instruction *instruction = access->instruction;
    const struct code_operand *address = &instruction->operands[ADDRESS];

    return !access->mask.lane_axes && !instruction->operands[OWNER].axes &&
           !access->machine->batch && address->axes &&
           runs_read(access->machine, instruction, address, out_runs);
}

/* The next tile will most likely go on with the runs that follow this one's. */
static void foresee_runs(const struct access *access, const struct runs *runs,
                         const struct allocation *allocation)
{
    const size_t last = runs->count - 1;
    const int64_t pitch = wrapping_multiply_add(runs->stride, runs->period, runs->jump);
    const uint64_t start = (uint64_t)wrapping_multiply_add(
        runs->stride, lanes_of_run(runs, last).low, offset_of_run(runs, last));

    if (runs->is_even && last && runs->stride == (int64_t)access->plan->size)
        prefetcher_expect(
            &access->machine->prefetcher, access->instruction->habit, allocation,
            (struct patch){(uintptr_t)allocation->host + (start - allocation->address),
                           runs->period * access->plan->size, runs->count, pitch});
}

/*
 * The runs go in order, so a stray lane is met just where it would be lane by lane. Whole runs that
 * are even go as the rows of one copy.
 */
bool access_each_run(struct access *access, const struct runs *runs, bool is_load)
{
    struct machine *machine = access->machine;
    const struct bounds box = access->mask.bounds[0];
    const size_t size = access->plan->size;
    const ptrdiff_t step = access->plan->strides[0], stride = runs->stride;
    const uint32_t owner = (uint32_t)*access->owners;
    const struct allocation *allocation =
        owner < machine->launch->allocation_count ? &machine->launch->allocations[owner] : NULL;
    const bool is_plain = allocation && !allocation->is_absent && (uint64_t)stride <= UINT32_MAX;
    copy_kernel *copy = moves_for(machine->kernels, size)->copy;

    if (is_plain) {
        journal_expose(&machine->journal, owner);
        foresee_runs(access, runs, allocation);
    }
    access->address.lanes = (struct lane_row){runs, 0, false}; /* none is read */
    access->address.lane_axes = 0;
    access->address.stride[0] = stride;
    for (size_t run = 0; run < runs->count; run++) {
        struct bounds lanes = lanes_of_run(runs, run);

        lanes = (struct bounds){MAX_OF(lanes.low, box.low), MIN_OF(lanes.high, box.high)};
        if (lanes.low >= lanes.high)
            continue;

        const size_t count = lanes.high - lanes.low;
        const uint64_t start =
            (uint64_t)wrapping_multiply_add(stride, lanes.low, offset_of_run(runs, run));
        const ptrdiff_t pitch = wrapping_multiply_add(stride, runs->period, runs->jump);
        const size_t rows = runs->is_even && count == runs->period && (uint64_t)pitch <= UINT32_MAX
                                ? (box.high - lanes.low) / count
                                : 1;
        if (is_plain &&
            range_fits(start - allocation->address,
                       (rows - 1) * pitch + (count - 1) * stride + size, allocation->size)) {
            unsigned char *memory = allocation->host + (start - allocation->address);
            unsigned char *tile = access->tile + lanes.low * step;
            const ptrdiff_t tile_pitch = (ptrdiff_t)count * step;

            if (is_load)
                copy(tile, memory, &(struct plane){rows, count, tile_pitch, step, pitch, stride});
            else
                copy(memory, tile, &(struct plane){rows, count, pitch, stride, tile_pitch, step});
            run += rows - 1;
            continue;
        }
        access->address.base = offset_of_run(runs, run);
        access->mask.bounds[0] = lanes;
        access->at[0] = lanes.low;
        if (!access_rows(access, 0))
            return false;
    }
    return true;
}
