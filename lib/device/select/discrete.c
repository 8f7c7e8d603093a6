/*
 * Discrete accesses: a scalar loop over the irregular axes. Each trip works out its own offset,
 * mask and stored value, as far back as the adapter's BubbleUpOperation can follow them.
 */
#include "device/select/addressing.h"

enum {
    MAX_RECOMPUTED = 256 /* values for one operand, which keeps npud's time in proportion */
};

static const bool is_recomputed[OP_COUNT] = {
    [OP_ADDI] = true,       [OP_SUBI] = true,      [OP_MULI] = true,        [OP_DIVSI] = true,
    [OP_REMSI] = true,      [OP_MAXSI] = true,     [OP_MINSI] = true,       [OP_ANDI] = true,
    [OP_ORI] = true,        [OP_CMPI] = true,      [OP_EXTSI] = true,       [OP_TRUNCF] = true,
    [OP_EXTF] = true,       [OP_FPTOSI] = true,    [OP_SITOFP] = true,      [OP_CLAMPF] = true,
    [OP_ADDF] = true,       [OP_SUBF] = true,      [OP_MULF] = true,        [OP_DIVF] = true,
    [OP_MINNUMF] = true,    [OP_MAXNUMF] = true,   [OP_CMPF] = true,        [OP_FLOOR] = true,
    [OP_CEIL] = true,       [OP_BROADCAST] = true, [OP_EXPAND_DIMS] = true, [OP_SPLAT] = true,
    [OP_MAKE_RANGE] = true,
};

static bool looks_through(const struct value *value)
{
    const struct op *op = value->op;

    return op && (is_recomputed[op->opcode] || (!type_is_number(value->type) && op_is(op, PURE)));
}

static void add_sources(struct selector *selector, struct value *wanted, bool is_address,
                        struct views *sources)
{
    struct context *context = selector->graph->context;
    struct values pending = {0};

    PUSH(context, pending, wanted);
    for (size_t i = 0; i < pending.count; i++) {
        struct value *value = pending.items[i];
        struct form *form = form_of(selector, value);

        if (form->seen_by == selector->op || shape_count(&value->type->shape) == 1)
            continue;
        form->seen_by = selector->op;
        if (i < MAX_RECOMPUTED && looks_through(value)) {
            for (size_t j = 0; j < value->op->operands.count; j++)
                PUSH(context, pending, op_operand(value->op, j));
        } else if (is_address && form->load && form->load == value->op) {
            PUSH(context, *sources, ((struct view){load_for_addresses(selector, value), 0}));
        } else {
            PUSH(context, *sources, ((struct view){in_ub(selector, value).tile, 0}));
        }
    }
}

struct views find_sources(struct selector *selector, struct value *const *wanted, size_t count)
{
    struct views sources = {0};

    for (size_t i = 0; i < count; i++) {
        if (wanted[i])
            add_sources(selector, wanted[i], i == 0, &sources);
    }
    return sources;
}

/* The axes that the loop runs over. Each trip moves the rest with one transfer. */
static axis_set looped_axes(const struct selector *selector, const struct access *access,
                            const struct shape *shape, enum cause *out_cause)
{
    axis_set all = shape_axes(shape);
    axis_set irregular = shape->rank == access->shape.rank
                             ? access->irregular
                             : axes_pack(access->irregular, access->varying);
    axis_set looped = irregular ? axes_below(highest_axis(irregular) + 1) : all;
    size_t row_bytes =
        shape_count_along(shape, all & ~looped) * dtype_size(access->data->type->dtype);
    bool skips_lanes = access->has_irregular_mask && access->data->op != access->op;

    *out_cause = irregular ? CAUSE_IRREGULAR_OFFSETS : CAUSE_DISCRETE_HINT;
    if (looped != all && row_bytes % BLOCK_BYTES && !is_register_based(selector->graph))
        *out_cause = CAUSE_SHORT_ROWS;
    return *out_cause == CAUSE_SHORT_ROWS || access->is_hinted || skips_lanes ? all : looped;
}

void make_discrete(struct selector *selector, const struct access *access, struct node *node,
                   const struct views *sources)
{
    axis_set looped = looped_axes(selector, access, &node->shape, &node->step.cause);

    node->step.work.access = ACCESS_DISCRETE;
    node->step.work.instructions = shape_count_along(&node->shape, looped);
    node->keeps_whole = node->step.work.writes_memory;
    if (looped == shape_axes(&node->shape)) {
        node->axis = NO_AXIS;
        node->step.pipe = PIPE_S;
        node->starts_stage = is_coupled(selector);
        node->step.work.kind = WORK_SCALAR_ACCESS;
    } else {
        node->axis = MAX_OF(node->axis, (int)highest_axis(looped));
    }
    for (size_t i = 0; i < sources->count; i++)
        add_input(selector, node, sources->items[i]);
}

/* What a trip has computed passes through a buffer of its own on the way out. */
static struct tile *add_row_buffer(struct selector *selector, const struct access *access,
                                   struct node *store)
{
    uint32_t length = (uint32_t)(shape_count(&store->shape) / store->step.work.instructions);
    struct tile *row = tile_new(selector->graph, store->body, MEMORY_UB, access->data->type->dtype,
                                &(struct shape){1, {length}});

    row->is_stored = row->is_in_own_loop = true;
    node_add(selector->graph, store, (struct view){row, 0}, ROLE_SCRATCH);
    return row;
}

/* Rows with gaps are computed from slices of tiles, whose elements are then padded like theirs. */
static void pad_sources(const struct access *access, const struct views *sources, struct tile *row)
{
    row->aligned = AXIS(0);
    for (size_t i = 0; i < sources->count; i++) {
        struct tile *tile = sources->items[i].tile;

        if (tile && shape_equal(&tile->buffer.shape, &access->shape))
            carried_or_own(tile)->aligned |= AXIS(access->shape.rank - 1);
    }
}

void store_discretely(struct selector *selector, const struct access *access)
{
    struct value *wanted[] = {access->address, access->mask, access->data};
    struct views sources = find_sources(selector, wanted, COUNT_OF(wanted));
    struct view data = whole(selector, access->data);
    struct arrangement memory = access_arrange(access, shape_axes(&access->shape));
    struct node *store = emit_transfer(selector, access, &memory, true);

    make_discrete(selector, access, store, &sources);
    store->step.work.ignores_mask = false;
    if (store->step.pipe == PIPE_S || looks_through(access->data)) {
        node_add(selector->graph, store, data, ROLE_NOTIONAL);

        struct tile *row = add_row_buffer(selector, access, store);
        if (store->step.pipe != PIPE_S && is_strided(&memory) &&
            !is_register_based(selector->graph))
            pad_sources(access, &sources, row);
    } else {
        add_input(selector, store, data);
        data.tile->is_stored = true;
    }
}

/* Whether a uniform pointer is other than a parameter, so that it adds to the offsets. */
static bool is_displaced(const struct value *pointer)
{
    while (pointer->op && op_is(pointer->op, MOVES_ELEMENTS))
        pointer = op_operand(pointer->op, 0);
    return pointer->op || pointer->block->region->op->opcode != OP_FUNC;
}

static struct view offsets_within(struct selector *selector, struct value *pointer, unsigned depth)
{
    struct form *form = form_of(selector, pointer);
    const struct op *op = pointer->op;
    struct shape shape = tile_shape(pointer);

    if (form->view.tile || !op || !op_is(op, PURE) || !op->operands.count || !shape.rank ||
        depth == MAX_NESTING)
        return form->view;

    struct selector earlier = at_definition(selector, pointer);
    struct view base = offsets_within(selector, op_operand(op, 0), depth + 1);
    if (op->opcode == OP_BROADCAST && base.tile) {
        axis_set axes = shape_long_axes(&op_operand_type(op, 0)->shape);

        base.axes = axes_pack(axes, shape_long_axes(&pointer->type->shape));
        base = emit_broadcast(&earlier, base, &shape);
    } else if (op->opcode == OP_ADDPTR) {
        struct view step = in_ub(selector, op_operand(op, 1));

        step = convert(&earlier, step, DTYPE_I64);
        if (step.tile && step.axes != shape_axes(&shape))
            step = emit_broadcast(&earlier, step, &shape);
        if (base.tile || (step.tile && is_displaced(op_operand(op, 0)))) {
            step = emit_lanewise(&earlier, "vadd", WORK_BINARY, DTYPE_I64, &shape, base, step);
            if (!is_register_based(selector->graph))
                fall_to_scalar(writer_of(step), CAUSE_WIDE_INTEGER);
        }
        base = step;
    }
    return form->view = (struct view){base.tile, shape_axes(&shape)};
}

struct view offsets_of(struct selector *selector, struct value *pointer)
{
    struct view view = offsets_within(selector, pointer, 0);
    struct shape shape = tile_shape(pointer);

    return view.tile ? view : emit_fill(selector, DTYPE_I64, &shape);
}
