/*
 * Loads, stores and atomics. The last axes along which the address, its owner and the mask are all
 * regular make a block, which takes one range check and one strided copy. Everything else, and any
 * block that fails its check, goes lane by lane, with the same results in the same order.
 */
#include "exec/machine/access.h"

#include "base/checked.h"
#include "exec/batch/batch.h"
#include "exec/checks/accesses.h"
#include "exec/machine/tracing.h"

/* The box along the axes from `first` on. */
struct block {
    unsigned first;
    uint64_t before,
        span; /* it lies in `span` bytes that begin `before` bytes ahead of its start */
    struct copy copy;
};

/* Fails if the strides are too large for the block to lie in any allocation. */
ALWAYS_INLINE bool plan_block(const struct access *access, enum instruction_kind kind,
                              struct block *block)
{
    const struct access_plan *plan = access->plan;
    unsigned __int128 before = 0, span = plan->size;

    copy_start(&block->copy, plan->size);
    for (unsigned axis = block->first; axis < access->instruction->domain.rank; axis++) {
        size_t extent = access->mask.bounds[axis].high - access->mask.bounds[axis].low;
        int64_t stride = access->address.stride[axis];
        unsigned __int128 reach =
            (unsigned __int128)(stride < 0 ? -(uint64_t)stride : (uint64_t)stride) * (extent - 1);
        span += reach;
        before += stride < 0 ? reach : 0;
        copy_add_axis(&block->copy, extent, kind == CODE_LOAD ? plan->strides[axis] : stride,
                      kind == CODE_LOAD ? stride : plan->strides[axis]);
    }
    if (span > PTRDIFF_MAX)
        return false;
    block->before = (uint64_t)before;
    block->span = (uint64_t)span;
    copy_finish(&block->copy, access->machine->kernels, kind != CODE_LOAD);
    return true;
}

/* Tells the prefetcher of the block's last plane, and may choose to stream it. */
ALWAYS_INLINE void foresee_block(const struct access *access, enum instruction_kind kind,
                                 const struct allocation *allocation, const unsigned char *memory,
                                 struct copy *copy)
{
    const struct plane *plane = &copy->plane;
    const ptrdiff_t size = (ptrdiff_t)copy->element_size;
    struct copy_axis rows = {plane->rows, plane->to_row, plane->from_row};
    struct copy_axis columns = {plane->columns, plane->to_column, plane->from_column};
    ptrdiff_t row_step = kind == CODE_LOAD ? rows.from : rows.to;
    ptrdiff_t column_step = kind == CODE_LOAD ? columns.from : columns.to;
    struct patch patch = {(uintptr_t)memory, columns.extent * column_step, rows.extent, row_step};

    if (row_step == size)
        patch = (struct patch){patch.start, rows.extent * size, columns.extent, column_step};
    else if (column_step <= 0 || column_step > CACHE_LINE)
        return;
    if (note_access(access->machine, access->instruction, allocation, patch,
                    columns.to == size && columns.from == size))
        copy->kernel = access->machine->kernels->stream;
}

ALWAYS_INLINE bool access_block(struct access *access, enum instruction_kind kind,
                                struct block *block)
{
    struct machine *machine = access->machine;
    const struct instruction *instruction = access->instruction;

    if (access->mask.lane_axes && !access->mask.lanes[position_in(access, access->mask.lane_axes)])
        return true;

    uint64_t start = (uint64_t)index_at(&access->address, &instruction->domain, access->at, true);
    int32_t owner = access->owners[position_in(access, instruction->operands[OWNER].axes)];
    const struct allocation *allocation = allocation_of(machine->launch, owner, start);
    if (!allocation ||
        !range_fits(start - allocation->address - block->before, block->span, allocation->size))
        return access_rows(access, block->first);
    if (allocation->is_absent)
        return true;

    unsigned char *memory = allocation->host + (start - allocation->address);
    unsigned char *tile =
        access->tile + position_in(access, access->plan->tile_axes) * access->plan->size;
    if (kind == CODE_ATOMIC) {
        update_lanes(access, allocation, memory, tile, block->copy.plane.columns);
        return true;
    }
    journal_expose(&machine->journal, allocation_number(machine, allocation));
    if (kind == CODE_LOAD && access->plan->may_load_index)
        prefetcher_note_index(&machine->prefetcher, allocation, memory, instruction->result.dtype);
    else if (block->first == 0)
        foresee_block(access, kind, allocation, memory, &block->copy);
    copy_run(&block->copy, kind == CODE_LOAD ? tile : memory, kind == CODE_LOAD ? memory : tile);
    return true;
}

/* Short rows at irregular places, as of an embedding, are asked for together, so that their misses
 * overlap. */
static void fetch_blocks(struct access *access, const struct block *block)
{
    const struct launch *launch = access->machine->launch;
    const uint32_t owner = (uint32_t)*access->owners;

    if (block->span > MAX_SUDDEN_FETCH || owner >= launch->allocation_count ||
        launch->allocations[owner].size < MIN_FETCHED_SIZE)
        return;

    const struct allocation *allocation = &launch->allocations[owner];
    do {
        const uintptr_t start =
            (uintptr_t)allocation->host - allocation->address - block->before +
            (uint64_t)index_at(&access->address, &access->instruction->domain, access->at, true);

        for (size_t at = 0; at < block->span; at += CACHE_LINE)
            fetch_line(start + at);
    } while (next_in_box(access, 0, block->first));
}

/* The first axis of the block; the rank, if there is none. An atomic's block is one packed row. */
ALWAYS_INLINE unsigned find_block(const struct access *access, enum instruction_kind kind)
{
    unsigned last = last_axis(&access->instruction->domain);
    axis_set irregular = access->address.lane_axes | access->mask.lane_axes |
                         access->instruction->operands[OWNER].axes;

    if (kind == CODE_ATOMIC)
        irregular |=
            axes_below(last + (access->address.stride[last] != (int64_t)access->plan->size));
    return irregular ? highest_axis(irregular) + 1 : 0;
}

/* If only the ends of one axis are masked off, and with one value, the rest is spared. */
static void fill_masked_off(const struct access *access, const void *values)
{
    const struct instruction *instruction = access->instruction;
    const struct shape *domain = &instruction->domain;
    const struct mask_view *mask = &access->mask;
    unsigned char *result = bytes_of(access->machine, &instruction->result);
    const bool is_box = !mask->is_empty && !mask->lane_axes;
    axis_set cut = 0;

    for (unsigned axis = 0; axis < domain->rank; axis++) {
        if (mask->bounds[axis].high - mask->bounds[axis].low != domain->extent[axis])
            cut |= AXIS(axis);
    }
    if (is_box && !cut)
        return;
    if (!is_box || cut & (cut - 1) || instruction->operands[VALUES].axes) {
        copy_run(&access->plan->fill, result, values);
        return;
    }

    const unsigned axis = highest_axis(cut);
    const struct bounds kept = mask->bounds[axis];
    const size_t size = access->plan->size, rows = shape_count_along(domain, axes_below(axis));
    const size_t slab = shape_count_along(domain, shape_axes(domain) & ~axes_below(axis + 1));
    copy_kernel *copy = moves_for(access->machine->kernels, size)->copy;
    struct plane ends = {
        rows, kept.low * slab, (ptrdiff_t)(domain->extent[axis] * slab * size), (ptrdiff_t)size, 0,
        0};
    if (ends.columns)
        copy(result, values, &ends);
    ends.columns = (domain->extent[axis] - kept.high) * slab;
    if (ends.columns)
        copy(result + kept.high * slab * size, values, &ends);
}

ALWAYS_INLINE const struct instruction *run_access(struct machine *machine,
                                                   const struct instruction *instruction,
                                                   enum instruction_kind kind)
{
    static const uint64_t zero = 0;
    const struct code_operand *operands = instruction->operands;
    const struct shape *domain = &instruction->domain;
    struct access access;
    struct block block;
    struct runs runs;

    access.machine = machine;
    access.instruction = instruction;
    access.plan = instruction->plan;
    access.tile = bytes_of(machine, kind == CODE_LOAD ? &instruction->result : &operands[VALUES]);
    access.owners = bytes_of(machine, &operands[OWNER]);
    view_mask(machine, domain, &operands[MASK], &access.mask);

    const bool goes_by_runs =
        kind != CODE_ATOMIC && has_runs(machine, &operands[ADDRESS]) && view_runs(&access, &runs);
    if (!goes_by_runs)
        view_index(machine, domain, &operands[ADDRESS], &access.address);

    if (machine->trace &&
        !(goes_by_runs
              ? trace_runs(machine, instruction, &runs, &access.mask, *access.owners)
              : trace_access(machine, instruction, &access.address, &access.mask, *access.owners)))
        return NULL;
    if (machine->batch && !batch_log_access(machine, instruction))
        return NULL;
    if (access.mask.lane_axes)
        tighten_mask(&access.mask, domain);
    if (instruction->result.storage)
        fill_masked_off(&access, kind == CODE_LOAD ? bytes_of(machine, &operands[VALUES]) : &zero);
    for (unsigned axis = 0; axis < domain->rank; axis++)
        access.at[axis] = access.mask.bounds[axis].low;
    if (access.mask.is_empty)
        return instruction + 1;
    if (goes_by_runs)
        return access_each_run(&access, &runs, kind == CODE_LOAD) ? instruction + 1 : NULL;

    block.first = find_block(&access, kind);
    if (block.first == domain->rank || !plan_block(&access, kind, &block))
        return access_rows(&access, 0) ? instruction + 1 : NULL;
    if (kind == CODE_LOAD && access.address.lane_axes && block.first == last_axis(domain))
        fetch_blocks(&access, &block);
    do {
        if (!access_block(&access, kind, &block))
            return NULL;
    } while (next_in_box(&access, 0, block.first));
    return instruction + 1;
}

static const struct instruction *run_load(struct machine *machine,
                                          const struct instruction *instruction)
{
    machine->has_polled |= instruction->variant != 0;
    const bool is_checked = needs_checks(machine, instruction);
    const unsigned suspicions = is_checked ? survey_access(machine, instruction) : 0;

    if (!run_access(machine, instruction, CODE_LOAD))
        return NULL;
    return is_checked ? check_load(machine, instruction, suspicions) : instruction + 1;
}

static const struct instruction *run_store(struct machine *machine,
                                           const struct instruction *instruction)
{
    return run_access(machine, instruction, CODE_STORE);
}

static const struct instruction *run_atomic(struct machine *machine,
                                            const struct instruction *instruction)
{
    machine->has_polled |= instruction->result.storage != STORAGE_NONE;
    return run_access(machine, instruction, CODE_ATOMIC);
}

static const struct instruction *run_write(struct machine *machine,
                                           const struct instruction *instruction)
{
    handler *write = instruction->code->kind == CODE_STORE ? run_store : run_atomic;

    if (needs_checks(machine, instruction) &&
        !check_write(machine, instruction, survey_access(machine, instruction)))
        return NULL;
    if (!meter_hashes_memory(&machine->meter))
        return write(machine, instruction);

    machine->meter.memory_hash -= hash_lanes(machine, instruction);
    const struct instruction *next = write(machine, instruction);
    machine->meter.memory_hash += hash_lanes(machine, instruction);
    return next;
}

static const struct instruction *run_owner(struct machine *machine,
                                           const struct instruction *instruction)
{
    const uint64_t *addresses = bytes_of(machine, &instruction->operands[0]);
    int32_t *owners = bytes_of(machine, &instruction->result);

    for (size_t i = 0; i < instruction->count; i++)
        owners[i] = find_owner(machine->launch, addresses[i]);
    return instruction + 1;
}

bool prepare_access(struct executable *executable, struct instruction *instruction)
{
    enum instruction_kind kind = instruction->code->kind;
    const struct code_operand *values = &instruction->operands[VALUES];

    if (kind == CODE_OWNER) {
        instruction->run = run_owner;
        return true;
    }

    struct access_plan *plan = arena_alloc(&executable->arena, sizeof *plan);
    if (!plan)
        return false;
    plan->size = dtype_size(values->dtype);
    plan->may_load_index = kind == CODE_LOAD && instruction->count == 1 &&
                           (values->dtype == DTYPE_I32 || values->dtype == DTYPE_I64);
    plan->tile_axes = kind == CODE_LOAD ? instruction->result.axes : values->axes;
    for (unsigned axis = 0; axis < instruction->domain.rank; axis++)
        plan->strides[axis] = dense_stride(&instruction->domain, plan->tile_axes, axis, plan->size);
    copy_plan_spread(&plan->fill, executable->kernels, &instruction->domain,
                     kind == CODE_LOAD ? values->axes : 0, plan->size);
    if (kind == CODE_ATOMIC)
        plan->update = update_prepare(executable->kernels, instruction->variant, values->dtype);

    instruction->plan = plan;
    if (shape_count(&instruction->domain) > 1)
        instruction->habit = executable->habit_count++;
    instruction->run = kind == CODE_LOAD ? run_load : run_write;
    executable->takes_turns |=
        kind == CODE_LOAD ? instruction->variant != 0 : instruction->result.storage != 0;
    return true;
}
