/*
 * Arithmetic on indexes. Sums and products of a base and strides are exact modulo the type's
 * width, so wrap-around matters only where an index is extended or compared. There its range is
 * checked, and one that wraps is spelt out lane by lane.
 */
#include "exec/machine/views.h"

/* The lanes of an index that has none. */
static const int64_t no_lanes;

void spread_index(const struct machine *machine, const struct index_view *view,
                  const struct shape *domain, size_t size, void *out)
{
    const struct move_kernels *moves = moves_for(machine->kernels, size);
    bool has_row_of_lanes = view->lane_axes & AXIS(last_axis(domain));
    size_t length = domain->extent[last_axis(domain)];
    uint32_t at[MAX_RANK] = {0};
    unsigned char *row = out;

    do {
        const int64_t *lanes =
            has_row_of_lanes ? view->lanes + position_along(domain, view->lane_axes, at) : NULL;
        moves->iota(row, lanes, index_at(view, domain, at, !has_row_of_lanes),
                    view->stride[last_axis(domain)], length);
        row += length * size;
    } while (next_row(domain, at));
}

bool index_is_exact(const struct machine *machine, struct index_view *view,
                    const struct shape *domain, enum dtype dtype, bool is_signed)
{
    uint64_t bits = dtype_wrap(dtype, (uint64_t)view->base),
             largest = dtype_wrap(dtype, UINT64_MAX);
    __int128 lowest = is_signed ? dtype_to_signed(dtype, bits) : (__int128)bits, highest = lowest;

    view->base = (int64_t)lowest;
    for (unsigned axis = 0; axis < domain->rank; axis++) {
        view->stride[axis] = dtype_to_signed(dtype, (uint64_t)view->stride[axis]);
        __int128 reach = (__int128)view->stride[axis] * (domain->extent[axis] - 1);
        lowest += reach < 0 ? reach : 0;
        highest += reach < 0 ? 0 : reach;
    }
    if (view->lane_axes) {
        int64_t lowest_lane, highest_lane;
        machine->kernels->find_range(view->lanes, shape_count_along(domain, view->lane_axes),
                                     &lowest_lane, &highest_lane);
        lowest += lowest_lane;
        highest += highest_lane;
    }
    if (is_signed)
        return lowest >= -(__int128)(largest / 2) - 1 && highest <= largest / 2;
    return lowest >= 0 && highest <= largest;
}

/* Makes `view` the same numbers as i64. If it wraps, they become the lanes of the result. */
static void extend(struct machine *machine, const struct instruction *instruction,
                   struct index_view *view, enum dtype dtype, bool is_signed)
{
    const struct shape *domain = &instruction->domain;
    int64_t *lanes = bytes_of(machine, &instruction->result);

    if (dtype == DTYPE_I64 || index_is_exact(machine, view, domain, dtype, is_signed))
        return;
    spread_index(machine, view, domain, sizeof *lanes, lanes);
    for (size_t i = 0; i < instruction->count; i++)
        lanes[i] = is_signed ? dtype_to_signed(dtype, (uint64_t)lanes[i])
                             : (int64_t)dtype_wrap(dtype, (uint64_t)lanes[i]);
    *view = (struct index_view){.lanes = lanes, .lane_axes = shape_axes(domain)};
}

/* out = a + b * scale, along the axes where either has lanes. */
static void add_lanes(const struct machine *machine, const struct shape *domain,
                      const struct index_view *a, const struct index_view *b, int64_t scale,
                      int64_t *out)
{
    axis_set axes = a->lane_axes | b->lane_axes, row_axes = axes;
    const int64_t *a_lanes = a->lane_axes ? a->lanes : &no_lanes;
    const int64_t *b_lanes = b->lane_axes ? b->lanes : &no_lanes;
    uint32_t at[MAX_RANK] = {0};

    /* Lanes along the same axes, or only on one side, make one long row. */
    if (a->lane_axes && b->lane_axes && a->lane_axes != b->lane_axes)
        row_axes = AXIS(31 - __builtin_clz(axes));

    size_t length = shape_count_along(domain, row_axes);
    unsigned fixed = (a->lane_axes & row_axes ? 0 : 1) | (b->lane_axes & row_axes ? 0 : 2);
    do {
        machine->kernels->add_scaled(out, a_lanes + position_along(domain, a->lane_axes, at),
                                     b_lanes + position_along(domain, b->lane_axes, at), scale,
                                     length, fixed);
        out += length;
    } while (next_lane(domain, axes & ~row_axes, at));
}

/* The result becomes a + b * scale. */
static const struct instruction *store_sum(struct machine *machine,
                                           const struct instruction *instruction,
                                           const struct index_view *a, const struct index_view *b,
                                           int64_t scale)
{
    const struct shape *domain = &instruction->domain;
    struct slot *slot = slot_of(machine, &instruction->result);

    slot->base = wrapping_multiply_add(b->base, scale, a->base);
    for (unsigned axis = 0; axis < domain->rank; axis++)
        slot->axes[axis].stride = wrapping_multiply_add(b->stride[axis], scale, a->stride[axis]);
    slot->lane_axes = a->lane_axes | b->lane_axes;
    if (slot->lane_axes)
        add_lanes(machine, domain, a, b, scale, bytes_of(machine, &instruction->result));
    return instruction + 1;
}

static const struct index_view zero;

static const struct instruction *run_add(struct machine *machine,
                                         const struct instruction *instruction)
{
    const struct code_operand *second = &instruction->operands[1];
    struct index_view a, b;

    view_index(machine, &instruction->domain, &instruction->operands[0], &a);
    view_index(machine, &instruction->domain, second, &b);
    if (second->dtype != instruction->result.dtype)
        extend(machine, instruction, &b, second->dtype, true);
    return store_sum(machine, instruction, &a, &b, instruction->variant);
}

static const struct instruction *run_scale(struct machine *machine,
                                           const struct instruction *instruction)
{
    enum dtype dtype = instruction->result.dtype;
    uint64_t factor = dtype_load(dtype, bytes_of(machine, &instruction->operands[1]));
    struct index_view view;

    if (instruction->code->opcode == OP_SHLI)
        factor = factor < dtype_bits(dtype) ? UINT64_C(1) << factor : 0;
    view_index(machine, &instruction->domain, &instruction->operands[0], &view);
    return store_sum(machine, instruction, &zero, &view, dtype_to_signed(dtype, factor));
}

static const struct instruction *run_cast(struct machine *machine,
                                          const struct instruction *instruction)
{
    enum opcode opcode = instruction->code->opcode;
    struct index_view view;

    view_index(machine, &instruction->domain, &instruction->operands[0], &view);
    if (opcode != OP_TRUNCI)
        extend(machine, instruction, &view, instruction->operands[0].dtype, opcode == OP_EXTSI);
    return store_sum(machine, instruction, &zero, &view, 1);
}

static const struct instruction *run_range(struct machine *machine,
                                           const struct instruction *instruction)
{
    struct index_view range = {.base = instruction->variant, .stride = {1}};

    if (instruction->result.storage == STORAGE_INDEX)
        return store_sum(machine, instruction, &zero, &range, 1);
    spread_index(machine, &range, &instruction->domain, sizeof(int32_t),
                 bytes_of(machine, &instruction->result));
    return instruction + 1;
}

/*
 * Numbers that the analysis could not follow often turn out regular, as those of "offsets % n" do
 * in all tiles but the last. If the view's lanes are, this puts a base and strides in their place.
 */
static void find_strides(struct index_view *view, const struct shape *domain)
{
    struct index_view regular = {.base = view->lanes[0]};
    struct shape own = shape_select(domain, view->lane_axes);
    const int64_t *lane = view->lanes;
    uint32_t at[MAX_RANK] = {0};
    size_t distance = 1;

    for (unsigned axis = own.rank; axis-- > 0; distance *= own.extent[axis]) {
        if (own.extent[axis] > 1)
            regular.stride[axis] = wrapping_multiply_add(regular.base, -1, view->lanes[distance]);
    }
    do {
        int64_t expected = index_at(&regular, &own, at, false);
        for (size_t i = 0; i < own.extent[own.rank - 1]; i++) {
            if (*lane++ != expected)
                return;
            expected = wrapping_multiply_add(regular.stride[own.rank - 1], 1, expected);
        }
    } while (next_row(&own, at));

    unsigned next = 0;
    FOR_EACH_AXIS(axis, view->lane_axes)
        view->stride[axis] = regular.stride[next++];
    view->base = regular.base;
    view->lane_axes = 0;
}

void convert_to_index(struct machine *machine, const struct instruction *instruction)
{
    const struct code_operand *source = &instruction->operands[0];
    const struct shape *domain = &instruction->domain;
    int64_t *lanes = bytes_of(machine, &instruction->result);
    struct index_view view;

    view_index(machine, domain, source, &view);
    if (source->storage == STORAGE_DENSE && source->axes) {
        moves_for(machine->kernels, dtype_size(source->dtype))
            ->widen(lanes, view.lanes, shape_count_along(domain, source->axes));
        view.lanes = lanes;
        find_strides(&view, domain);
    } else if (view.lane_axes) {
        memmove(lanes, view.lanes, shape_count_along(domain, view.lane_axes) * sizeof *lanes);
    }

    axis_set lane_axes = view.lane_axes;
    view.lane_axes = 0;
    store_sum(machine, instruction, &zero, &view, 1);
    slot_of(machine, &instruction->result)->lane_axes = lane_axes;
}

bool prepare_index(struct executable *executable, struct instruction *instruction)
{
    static handler *const handlers[CODE_KIND_COUNT] = {
        [CODE_RANGE] = run_range,
        [CODE_INDEX_ADD] = run_add,
        [CODE_INDEX_SCALE] = run_scale,
        [CODE_INDEX_CAST] = run_cast,
    };

    (void)executable;
    instruction->run = handlers[instruction->code->kind];
    return true;
}
