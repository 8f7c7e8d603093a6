#include "exec/machine/tracing.h"

bool trace_flush(struct machine *machine, bool has_ended)
{
    struct trace *trace = machine->trace;
    struct error error;

    trace->program = machine->journal.program;
    trace->has_ended = has_ended;
    enum status status = trace->consume(trace, &error);
    trace->count = 0;
    if (status == STATUS_OK)
        return true;
    journal_fault(&machine->journal, &error);
    machine->stop = STOP_FAULT;
    return false;
}

static uint32_t extent_of(const struct mask_view *mask, unsigned axis)
{
    return mask->bounds[axis].high - mask->bounds[axis].low;
}

/* Takes the axes that continue each other in memory, in whatever order, out of `axes`. */
static uint64_t longest_run(const struct index_view *address, const struct mask_view *mask,
                            size_t size, axis_set *axes)
{
    uint64_t run = size;

    for (axis_set before = 0; before != *axes;) {
        before = *axes;
        FOR_EACH_AXIS(axis, before & ~address->lane_axes) {
            if ((uint64_t)address->stride[axis] == run) {
                run *= extent_of(mask, axis);
                *axes &= ~AXIS(axis);
            }
        }
    }
    return run;
}

bool trace_access(struct machine *machine, const struct instruction *instruction,
                  const struct index_view *address, const struct mask_view *mask, size_t size,
                  int32_t owner)
{
    struct trace_record record = {.is_access = true, .id = instruction->code->site};

    if (record.id >= machine->trace->site_count)
        return true;
    if (mask->is_empty || (uint32_t)owner >= machine->launch->allocation_count)
        return trace_append(machine, record);

    const struct allocation *allocation = &machine->launch->allocations[owner];
    const struct footprint *footprint = &machine->trace->footprints[record.id];
    size <<= footprint->moves_pairs;

    uint32_t first[MAX_RANK];
    axis_set axes = 0;
    uint64_t bytes = size, before = 0, after = size;
    uint64_t start = (uint64_t)address->base - allocation->address;
    for (unsigned axis = 0; axis < instruction->domain.rank; axis++) {
        uint32_t extent = extent_of(mask, axis);
        uint64_t reach = (uint64_t)address->stride[axis] * (extent - 1);

        first[axis] = mask->bounds[axis].low;
        start += (uint64_t)address->stride[axis] * first[axis];
        axes |= extent > 1 ? AXIS(axis) : 0;
        bytes *= extent;
        if (address->stride[axis] < 0)
            before -= reach;
        else
            after += reach;
    }

    if (address->lane_axes)
        start += (uint64_t)lane_at(lanes_from(address, &instruction->domain, first), 0);
    start -= footprint->moves_pairs ? start % size : 0;

    uint64_t offsets = start | TRACED_ALIGNMENT;
    record.bytes = (uint32_t)bytes;
    record.run = (uint32_t)longest_run(address, mask, size, &axes);
    FOR_EACH_AXIS(axis, axes)
        offsets |= (uint64_t)address->stride[axis];
    record.alignment_log2 = (unsigned)__builtin_ctzll(offsets);

    /* Lanes may be anywhere in their allocation. */
    bool is_scattered = address->lane_axes || start > allocation->size || before > start;
    uint64_t low = is_scattered ? 0 : start - before;
    uint64_t high = is_scattered ? allocation->size : MIN_OF(start + after, allocation->size);
    return trace_transfer(machine, record, bytes, allocation->address + low,
                          allocation->address + high);
}

static const struct instruction *run_trace(struct machine *machine,
                                           const struct instruction *instruction)
{
    const struct code_operand *flag = &instruction->operands[0];
    struct trace_record record = {.id = (uint32_t)instruction->variant};

    if (!machine->trace)
        return instruction + 1;
    if (flag->storage)
        record.bytes = (uint32_t)dtype_load(flag->dtype, bytes_of(machine, flag));
    return trace_append(machine, record) ? instruction + 1 : NULL;
}

bool prepare_trace(struct executable *executable, struct instruction *instruction)
{
    (void)executable;
    instruction->run = run_trace;
    return true;
}
