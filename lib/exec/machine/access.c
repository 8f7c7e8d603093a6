/*
 * Loads, stores and atomics. The last axes along which the address, its owner and the mask are all
 * regular make a block, which takes one range check and one strided copy. Everything else, and any
 * block that fails its check, goes lane by lane, with the same results in the same order.
 */
#include "base/checked.h"
#include "exec/machine/copy.h"
#include "exec/machine/lanes.h"
#include "exec/machine/memory.h"
#include "exec/machine/tracing.h"

enum {
    MIN_ROW_AT_ONCE = 16
};

struct access_plan {
    size_t size;                 /* of an element */
    axis_set tile_axes;          /* of the tile that is read into, or written from */
    ptrdiff_t strides[MAX_RANK]; /* in that tile */
    struct copy fill;            /* of a result with the masked-off value, or zero */
    struct update update;
};

struct access {
    struct machine *machine;
    const struct instruction *instruction;
    const struct access_plan *plan;
    unsigned char *tile;
    const int32_t *owners;
    struct index_view address;
    struct mask_view mask;
    uint32_t at[MAX_RANK]; /* the lane in hand */
};

/* Steps through the mask's box along the axes from `first` to just before `end`. */
static bool next_in_box(struct access *access, unsigned first, unsigned end)
{
    for (unsigned axis = end; axis-- > first;) {
        if (++access->at[axis] < access->mask.bounds[axis].high)
            return true;
        access->at[axis] = access->mask.bounds[axis].low;
    }
    return false;
}

static size_t position_in(const struct access *access, axis_set axes)
{
    return position_along(&access->instruction->domain, axes, access->at);
}

/* An atomic on `count` neighbours, whose values begin at `values`. */
static void update(const struct access *access, const struct allocation *allocation,
                   unsigned char *memory, const unsigned char *values, size_t count)
{
    struct machine *machine = access->machine;
    const struct instruction *instruction = access->instruction;
    ptrdiff_t at = values - access->tile;
    const unsigned char *compared = bytes_of(machine, &instruction->operands[COMPARED]);

    if (instruction->result.storage)
        memcpy((char *)bytes_of(machine, &instruction->result) + at, memory,
               count * access->plan->size);
    journal_update(&machine->journal, &access->plan->update, allocation_number(machine, allocation),
                   memory, values, instruction->operands[COMPARED].storage ? compared + at : NULL,
                   count);
}

/* The lanes of one row of the box, from access->at on. */
ALWAYS_INLINE bool access_lanes(struct access *access, enum instruction_kind kind, size_t size)
{
    const struct lane_row no_lanes = {&(const int64_t){0}, 0, false};
    static const uint8_t all_on = 1;
    struct machine *machine = access->machine;
    const struct shape *domain = &access->instruction->domain;
    const struct index_view *address = &access->address;
    const struct mask_view *mask = &access->mask;
    axis_set owner_axes = access->instruction->operands[OWNER].axes;
    unsigned last = last_axis(domain);

    const struct lane_row lanes =
        address->lane_axes ? lanes_from(address, domain, access->at) : no_lanes;
    size_t lane = 0;
    const uint8_t *is_on =
        mask->lane_axes ? mask->lanes + position_in(access, mask->lane_axes) : &all_on;
    const int32_t *owner = access->owners + position_in(access, owner_axes);
    unsigned char *element = access->tile + position_in(access, access->plan->tile_axes) * size;
    const size_t lane_step = address->lane_axes >> last, on_step = mask->lane_axes >> last;
    const size_t owner_step = owner_axes >> last,
                 element_step = (size_t)access->plan->strides[last];
    const uint64_t stride = (uint64_t)address->stride[last];
    const bool is_logged = kind != CODE_LOAD && machine->undo;
    uint64_t regular = (uint64_t)index_at(address, domain, access->at, false);

    /* The allocation of the lane before, in which `starts` offsets can begin an element. */
    const struct allocation *allocation = NULL;
    unsigned char *host = NULL;
    uint64_t base = 0, starts = 0;

    for (size_t left = mask->bounds[last].high - mask->bounds[last].low; left--; regular += stride,
                lane += lane_step, is_on += on_step, owner += owner_step, element += element_step) {
        uint64_t wanted = regular + (uint64_t)lane_at(lanes, lane);
        if (!*is_on)
            continue;
        if (__builtin_expect(wanted - base >= starts || owner_step, 0)) {
            allocation = allocation_of(machine->launch, *owner, wanted);
            starts = 0;
            if (!allocation || !range_fits(wanted - allocation->address, size, allocation->size)) {
                if (!excuse_stray_access(machine, access->instruction, allocation, wanted, size))
                    return false;
                memset(element, 0, size);
                continue;
            }
            host = allocation->host;
            base = allocation->address;
            starts = allocation->size - size + 1;
            if (kind != CODE_ATOMIC)
                journal_expose(&machine->journal, allocation_number(machine, allocation));
        }

        if (is_logged && !save_for_undo(machine, access->instruction, allocation, wanted, size))
            return false;
        if (kind == CODE_LOAD)
            memcpy(element, host + (wanted - base), size);
        else if (kind == CODE_STORE)
            memcpy(host + (wanted - base), element, size);
        else
            update(access, allocation, host + (wanted - base), element, 1);
    }
    return true;
}

ALWAYS_INLINE bool access_sized_lanes(struct access *access, enum instruction_kind kind)
{
    switch (access->plan->size) {
    case 1:
        return access_lanes(access, kind, 1);
    case 2:
        return access_lanes(access, kind, 2);
    case 4:
        return access_lanes(access, kind, 4);
    default:
        return access_lanes(access, kind, 8);
    }
}

/* Lanes that are dense enough in their range will want most lines of the next such range. */
static void foresee_scattered(const struct access *access, const struct allocation *allocation,
                              const struct scattered *row, struct wide_range range, size_t count)
{
    /* The range's own start differs from tile to tile, but that of the regular part does not. */
    uint64_t size = (uint64_t)range.highest - row->start;

    if (row->start <= range.lowest && size <= count * CACHE_LINE)
        note_access(access->machine, access->instruction, allocation,
                    (struct patch){(uintptr_t)row->memory + row->start, size, 1, 0}, false);
}

/*
 * A row of a load or a store whose lanes, masked off or not, all lie in one allocation needs no
 * further checks. Returns false, having done nothing, for any other row.
 */
static bool access_row_at_once(struct access *access, bool is_load)
{
    struct machine *machine = access->machine;
    const struct instruction *instruction = access->instruction;
    const struct shape *domain = &instruction->domain;
    const struct index_view *address = &access->address;
    const struct move_kernels *moves = moves_for(machine->kernels, access->plan->size);
    const unsigned last = last_axis(domain);
    const size_t size = access->plan->size;
    const size_t count = access->mask.bounds[last].high - access->mask.bounds[last].low;
    const bool is_scattered = address->lane_axes >> last,
               is_masked = access->mask.lane_axes >> last;
    const int64_t stride = address->stride[last];

    if (count < MIN_ROW_AT_ONCE || is_scattered == is_masked ||
        (is_masked && stride != (int64_t)size) || instruction->operands[OWNER].axes >> last ||
        !access->plan->strides[last] || (!is_load && machine->undo))
        return false;

    const uint8_t *is_on = access->mask.lanes + position_in(access, access->mask.lane_axes);
    uint32_t owner = access->owners[position_in(access, instruction->operands[OWNER].axes)];
    if (owner >= machine->launch->allocation_count ||
        (is_scattered && access->mask.lane_axes && !*is_on))
        return false;

    const struct allocation *allocation = &machine->launch->allocations[owner];
    struct scattered row = {allocation->host,
                            (uint64_t)index_at(address, domain, access->at, !is_scattered) -
                                allocation->address,
                            (uint64_t)stride, lanes_from(address, domain, access->at)};
    struct wide_range range =
        is_scattered ? machine->kernels->lanes->range(row.lanes, count) : (struct wide_range){0};
    __int128 reach = (__int128)stride * (count - 1);
    range.lowest += (int64_t)row.start + MIN_OF(reach, 0);
    range.highest += (int64_t)row.start + MAX_OF(reach, 0) + size;
    if (range.lowest < 0 || range.highest > allocation->size)
        return false;

    unsigned char *tile = access->tile + position_in(access, access->plan->tile_axes) * size;
    journal_expose(&machine->journal, owner);
    if (is_masked) {
        moves->copy_where(is_load ? tile : row.memory + row.start,
                          is_load ? row.memory + row.start : tile, is_on, count);
        return true;
    }
    foresee_scattered(access, allocation, &row, range, count);
    if (is_load)
        moves->gather(tile, &row, count);
    else
        moves->scatter(tile, &row, count);
    return true;
}

/* Every row of the box along the axes from `first` on. Returns false after a fault. */
static bool access_rows(struct access *access, unsigned first)
{
    enum instruction_kind kind = access->instruction->code->kind;

    do {
        if (kind != CODE_ATOMIC && access_row_at_once(access, kind == CODE_LOAD))
            continue;

        bool is_fine = kind == CODE_LOAD    ? access_sized_lanes(access, CODE_LOAD)
                       : kind == CODE_STORE ? access_sized_lanes(access, CODE_STORE)
                                            : access_lanes(access, CODE_ATOMIC, access->plan->size);
        if (!is_fine)
            return false;
    } while (next_in_box(access, first, last_axis(&access->instruction->domain)));
    return true;
}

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

/* Tells the forecast of the block's last plane, and may choose to stream it. */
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
    if (kind != CODE_LOAD && machine->undo &&
        !save_for_undo(machine, access->instruction, allocation, start - block->before,
                       block->span))
        return false;

    unsigned char *memory = allocation->host + (start - allocation->address);
    unsigned char *tile =
        access->tile + position_in(access, access->plan->tile_axes) * access->plan->size;
    if (kind == CODE_ATOMIC) {
        update(access, allocation, memory, tile, block->copy.plane.columns);
        return true;
    }
    journal_expose(&machine->journal, allocation_number(machine, allocation));
    if (block->first == 0)
        foresee_block(access, kind, allocation, memory, &block->copy);
    copy_run(&block->copy, kind == CODE_LOAD ? tile : memory, kind == CODE_LOAD ? memory : tile);
    return true;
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

/* If only the ends of the first axis are masked off, and with one value, the rest is spared. */
static void fill_masked_off(const struct access *access, const void *values)
{
    const struct instruction *instruction = access->instruction;
    const struct shape *domain = &instruction->domain;
    const struct mask_view *mask = &access->mask;
    unsigned char *result = bytes_of(access->machine, &instruction->result);
    bool is_spared = !mask->is_empty && !mask->lane_axes;

    for (unsigned axis = 1; axis < domain->rank; axis++)
        is_spared &= mask->bounds[axis].high - mask->bounds[axis].low == domain->extent[axis];
    if (is_spared && mask->bounds[0].high - mask->bounds[0].low == domain->extent[0])
        return;
    if (!is_spared || instruction->operands[VALUES].axes) {
        copy_run(&access->plan->fill, result, values);
        return;
    }

    const size_t size = access->plan->size, slab = instruction->count / domain->extent[0];
    copy_kernel *copy = moves_for(access->machine->kernels, size)->copy;
    struct plane ends = {1, mask->bounds[0].low * slab, 0, (ptrdiff_t)size, 0, 0};
    copy(result, values, &ends);
    ends.columns = (domain->extent[0] - mask->bounds[0].high) * slab;
    copy(result + mask->bounds[0].high * slab * size, values, &ends);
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

    access.machine = machine;
    access.instruction = instruction;
    access.plan = instruction->plan;
    access.tile = bytes_of(machine, kind == CODE_LOAD ? &instruction->result : &operands[VALUES]);
    access.owners = bytes_of(machine, &operands[OWNER]);
    view_index(machine, domain, &operands[ADDRESS], &access.address);
    view_mask(machine, domain, &operands[MASK], &access.mask);

    if (machine->trace && !trace_access(machine, instruction, &access.address, &access.mask,
                                        access.plan->size, access.owners[0]))
        return NULL;
    if (access.mask.lane_axes)
        tighten_mask(&access.mask);
    if (instruction->result.storage)
        fill_masked_off(&access, kind == CODE_LOAD ? bytes_of(machine, &operands[VALUES]) : &zero);
    for (unsigned axis = 0; axis < domain->rank; axis++)
        access.at[axis] = access.mask.bounds[axis].low;
    if (access.mask.is_empty)
        return instruction + 1;

    block.first = find_block(&access, kind);
    if (block.first == domain->rank || !plan_block(&access, kind, &block))
        return access_rows(&access, 0) ? instruction + 1 : NULL;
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
    return run_access(machine, instruction, CODE_LOAD);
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
    executable->leaves_undefined |= instruction->code->traits & LEAVES_UNDEFINED;
    executable->takes_turns |=
        kind == CODE_LOAD ? instruction->variant != 0 : instruction->result.storage != 0;
    return true;
}
