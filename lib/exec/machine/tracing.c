#include "exec/machine/tracing.h"

#include "exec/batch/batch.h"

enum {
    PITCH_SAMPLES = 9 /* by which scattered lanes are judged, the first and the last among them */
};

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

static uint32_t sampled_lane(struct bounds box, unsigned sample)
{
    return box.low + (uint32_t)((uint64_t)(box.high - box.low - 1) * sample / (PITCH_SAMPLES - 1));
}

static uint64_t mean_step(const int64_t samples[PITCH_SAMPLES], struct bounds box)
{
    int64_t low = samples[0], high = samples[0];

    for (unsigned i = 1; i < PITCH_SAMPLES; i++) {
        low = MIN_OF(low, samples[i]);
        high = MAX_OF(high, samples[i]);
    }
    return ((uint64_t)high - (uint64_t)low) / (box.high - box.low - 1);
}

/* The mean step along `axis`, from lane `first` on. */
static uint64_t pitch_along(const struct index_view *address, const struct shape *domain,
                            uint32_t *first, unsigned axis, struct bounds box)
{
    const int64_t stride = address->stride[axis];
    int64_t samples[PITCH_SAMPLES];

    if (!(address->lane_axes & AXIS(axis)))
        return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
    for (unsigned i = 0; i < PITCH_SAMPLES; i++) {
        first[axis] = sampled_lane(box, i);
        samples[i] = index_at(address, domain, first, true);
    }
    first[axis] = box.low;
    return mean_step(samples, box);
}

/* Of one element, or one pair. */
static struct transfer least_transfer(const struct trace *trace, const struct instruction *access)
{
    const bool moves_pairs = trace->footprints[access->code->site].moves_pairs;
    const uint32_t size = (uint32_t)dtype_size(access->operands[VALUES].dtype) << moves_pairs;

    return (struct transfer){
        .record = {.is_access = true, .id = access->code->site, .bytes = size, .run = size},
        .bytes = size,
        .after = size,
        .pair_size = moves_pairs ? size : 0};
}

struct transfer describe_transfer(const struct trace *trace, const struct instruction *access,
                                  const struct index_view *address, const struct mask_view *mask,
                                  const struct allocation *allocation)
{
    const axis_set program_axes = access->code->traits & SPANS_PROGRAMS ? PROGRAM_AXIS : 0;
    struct transfer transfer = least_transfer(trace, access);
    uint32_t first[MAX_RANK];
    axis_set axes = 0;

    for (unsigned axis = 0; axis < access->domain.rank; axis++) {
        uint32_t extent = extent_of(mask, axis);
        uint64_t reach = (uint64_t)address->stride[axis] * (extent - 1);

        first[axis] = mask->bounds[axis].low;
        axes |= extent > 1 ? AXIS(axis) : 0;
        transfer.bytes *= extent;
        if (address->stride[axis] < 0)
            transfer.before -= reach;
        else
            transfer.after += reach;
    }
    transfer.is_scattered = address->lane_axes & ~program_axes;
    transfer.start =
        (uint64_t)index_at(address, &access->domain, first, true) - allocation->address;
    transfer.record.bytes = (uint32_t)transfer.bytes;
    transfer.record.run = (uint32_t)longest_run(address, mask, transfer.record.run, &axes);
    FOR_EACH_AXIS(axis, axes & ~address->lane_axes)
        transfer.strides |= (uint64_t)address->stride[axis];
    FOR_EACH_AXIS(axis, axes) {
        unsigned density =
            density_log2(pitch_along(address, &access->domain, first, axis, mask->bounds[axis]));

        transfer.record.density_log2 = MAX_OF((unsigned)transfer.record.density_log2, density);
    }
    return transfer;
}

/* The same as describe_transfer() would say of the runs spelt out. */
static struct transfer describe_runs(const struct trace *trace, const struct instruction *access,
                                     const struct runs *address, struct bounds box,
                                     const struct allocation *allocation)
{
    struct transfer transfer = least_transfer(trace, access);
    int64_t samples[PITCH_SAMPLES];

    for (unsigned i = 0; i < PITCH_SAMPLES; i++)
        samples[i] = runs_lane(address, sampled_lane(box, i));
    transfer.is_scattered = true;
    transfer.start = (uint64_t)samples[0] - allocation->address;
    transfer.bytes *= box.high - box.low;
    transfer.record.bytes = (uint32_t)transfer.bytes;
    if (box.high - box.low > 1)
        transfer.record.density_log2 = density_log2(mean_step(samples, box));
    return transfer;
}

/* The address is in one of the two forms, and the other is NULL. */
ALWAYS_INLINE bool trace_either(struct machine *machine, const struct instruction *instruction,
                                const struct index_view *view, const struct runs *runs,
                                const struct mask_view *mask, int32_t owner)
{
    const uint32_t site = instruction->code->site;

    if (site >= machine->trace->site_count)
        return true;
    if (mask->is_empty || (uint32_t)owner >= machine->launch->allocation_count)
        return trace_append(machine, (struct trace_record){.is_access = true, .id = site});

    const struct allocation *allocation = &machine->launch->allocations[owner];
    struct transfer transfer =
        runs ? describe_runs(machine->trace, instruction, runs, mask->bounds[0], allocation)
             : describe_transfer(machine->trace, instruction, view, mask, allocation);
    const uint64_t start = transfer_start(&transfer, 0);
    const struct extent extent = transfer_extent(&transfer, allocation, start);

    transfer.record.alignment_log2 = transfer_alignment(&transfer, start);
    return trace_transfer(machine, transfer.record, transfer.bytes, extent.low, extent.high);
}

bool trace_runs(struct machine *machine, const struct instruction *instruction,
                const struct runs *address, const struct mask_view *mask, int32_t owner)
{
    return trace_either(machine, instruction, NULL, address, mask, owner);
}

bool trace_access(struct machine *machine, const struct instruction *instruction,
                  const struct index_view *address, const struct mask_view *mask, int32_t owner)
{
    return trace_either(machine, instruction, address, NULL, mask, owner);
}

static const struct instruction *run_trace(struct machine *machine,
                                           const struct instruction *instruction)
{
    const struct code_operand *flag = &instruction->operands[0];
    struct trace_record record = {.id = (uint32_t)instruction->variant};

    if (machine->batch)
        return batch_log_record(machine, record) ? instruction + 1 : NULL;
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
