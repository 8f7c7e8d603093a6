/* Loads, stores and atomics: structured or discrete, and what their masks come to. */
#include "device/select/addressing.h"
#include "ir/accessors.h"

static bool is_discrete(const struct selector *selector, const struct access *access,
                        const struct arrangement *memory)
{
    return access->irregular || access->is_hinted ||
           (selector->graph->choices->all_discrete && is_strided(memory));
}

struct node *emit_transfer(struct selector *selector, const struct access *access,
                           const struct arrangement *memory, bool writes)
{
    struct node *node = emit(selector, writes ? "store" : "load", writes ? PIPE_MTE3 : PIPE_MTE2,
                             WORK_TRANSFER, access->data->type->dtype, &memory->shape);

    node->layout = LAYOUT_TRANSFER;
    node->axis = memory->gap;
    node->is_root = writes || op_integer(access->op, "isVolatile", false);
    node->step.work.access = ACCESS_STRUCTURED;
    node->step.work.writes_memory = writes;
    node->step.work.ignores_mask = access->has_irregular_mask;
    node->step.work.has_bounded_mask = access->has_bounded_mask;
    node->construct = access->construct;
    node->trimmed = access->trimmed;
    node->step.work.parameters = access->parameters;
    node->step.cause = is_strided(memory) ? CAUSE_STRIDED : CAUSE_NONE;
    if (access->is_gathered && !writes && (is_strided(memory) || memory->shape.rank > 1)) {
        node->axis = is_strided(memory) ? NO_AXIS : node->axis;
        node->is_transposing = is_register_based(selector->graph);
        node->keeps_whole = traits_of(selector->graph)->splits_cautiously;
    }
    return node;
}

static bool reads_every_other(const struct access *access)
{
    axis_set last = access->varying ? AXIS(highest_axis(access->varying)) : 0;

    return last & ~access->trimmed && access->stride[highest_axis(last)] == 2;
}

/* The adapter loads the even or the odd elements by loading them all, whatever the tile's rank. */
static bool is_paired(const struct access *access)
{
    return reads_every_other(access) && access->last_term <= 1;
}

static enum construct construct_of_strides(const struct access *access)
{
    int64_t stride = access->varying ? access->stride[highest_axis(access->varying)] : 0;

    if (stride < 0 && stride != UNKNOWN_STRIDE)
        return CONSTRUCT_NEGATIVE_STRIDE;
    return reads_every_other(access) && access->last_term > 1 ? CONSTRUCT_OFFSET_PAIRS
                                                              : NO_CONSTRUCT;
}

/* A stride that is known is picked apart at once, so that the padding spreads no further. */
static bool is_picked_apart(const struct selector *selector, const struct access *access,
                            const struct arrangement *memory)
{
    unsigned rank =
        MAX_OF(access->data->type->shape.rank, fact_of(selector, access->data)->expanded_rank);

    if (is_register_based(selector->graph))
        return is_strided(memory) && memory->shape.rank < MAX_RANK && is_paired(access);
    return is_strided(memory) && access->stride[memory->order[memory->gap]] > 1 &&
           (rank <= 2 || (memory->shape.rank < MAX_RANK && is_paired(access))) &&
           access->data->type->dtype != DTYPE_I64;
}

static void read_strided(struct selector *selector, const struct access *access, struct node *load,
                         struct view result)
{
    const struct shape *shape = &load->shape;
    enum dtype dtype = load->step.work.dtype;
    struct tile *tile = tile_new(selector->graph, load->body, MEMORY_UB, dtype, shape);

    tile->buffer.padded_shape =
        shape_insert(shape, shape->rank, is_paired(access) ? 2 : elements_in_block(dtype));
    tile->is_loaded = true;
    load->axis = NO_AXIS;
    load->step.work.fills_gaps = is_paired(access);
    node_add(selector->graph, load, view_of(tile), ROLE_WRITE);

    struct node *pick = emit(selector, "vdeinterleave", PIPE_V, WORK_GATHER, dtype, shape);
    pick->layout = LAYOUT_DEINTERLEAVE;
    pick->is_opaque = true;
    result.tile->is_picked_column = traits_of(selector->graph)->pads_unit_axes &&
                                    !is_paired(access) && shape->rank == 1 &&
                                    fact_of(selector, access->data)->expanded_rank == 2;
    add_input(selector, pick, view_of(tile));
    node_add(selector->graph, pick, result, ROLE_WRITE);
}

static struct view permute(struct selector *selector, struct view view, const struct shape *shape,
                           const uint8_t *order)
{
    view = emit_transpose(selector, view, shape, order);
    writer_of(view)->step.cause = CAUSE_PERMUTED;
    return view;
}

static struct view read_tile(struct selector *selector, const struct access *access, axis_set axes,
                             bool needs_fill)
{
    struct arrangement memory = access_arrange(access, axes);
    enum dtype dtype = access->data->type->dtype;
    bool is_looped = is_discrete(selector, access, &memory);
    struct views sources = find_sources(selector, &access->address, is_looped);
    struct view view = needs_fill ? emit_fill(selector, dtype, &memory.shape)
                                  : view_of(tile_new(selector->graph, selector->slot->body,
                                                     MEMORY_UB, dtype, &memory.shape));
    struct node *load = emit_transfer(selector, access, &memory, false);

    load->fails_if_cut = resists_regrouping(selector, access->data, access->trimmed);
    if (is_looped)
        make_discrete(selector, access, load, &sources);
    else
        load->construct = construct_of_strides(access);
    if (!is_looped && is_picked_apart(selector, access, &memory)) {
        read_strided(selector, access, load, view);
    } else {
        node_add(selector->graph, load, view, ROLE_WRITE);
        view.tile->is_loaded = load->step.pipe == PIPE_MTE2;
    }
    view.tile->wants_two_copies = fact_of(selector, access->data)->hints & HINT_TWO_COPIES;
    if (!memory.is_transposed)
        return view;
    view = permute(selector, view, &access->shape, memory.order);
    if (!is_looped)
        fuse_into_load(selector, view, memory.order);
    return view;
}

/* Only a transfer can leave lanes out. Any other load reads them all, and then selects. */
static void select_load(struct selector *selector, const struct access *access)
{
    struct form *form = form_of(selector, access->data);
    axis_set all = shape_axes(&access->shape);
    struct arrangement memory = access_arrange(access, access->varying);
    bool is_looped = is_discrete(selector, access, &memory);
    bool is_selected =
        access->mask && all &&
        (access->has_irregular_mask ||
         (access->other && (is_looped || !access->varying || in_ub(selector, access->other).tile)));
    axis_set axes = access->varying && (is_selected || is_looped)
                        ? all
                        : access->varying | (is_selected ? 0 : access->trimmed);

    /* finish_steps() loads a single scalar in each half that needs it. */
    if (axes) {
        form->view =
            read_tile(selector, access, axes, access->is_masked && !is_selected && !is_looped);
        form->view.axes = axes;
    }
    if (axes == all && access->has_irregular_mask && !is_looped) {
        form_of(selector, access->address)->contents = form->view.tile;
        form_of(selector, access->address)->writes_before = selector->writes;
    }
    if (is_selected)
        form->view = choose(selector, access->mask, all, access->data->type->dtype,
                            (struct arm){.view = form->view}, (struct arm){.value = access->other});
    else if (axes && axes == all && !is_looped && !access->is_gathered)
        form->load = access->op;
}

struct tile *load_for_addresses(struct selector *selector, struct value *loaded)
{
    struct form *form = form_of(selector, loaded);
    struct selector earlier = at_definition(selector, loaded);

    if (!form->indices) {
        struct access access = access_describe(selector, access_operands(loaded->op));

        form->indices =
            read_tile(&earlier, &access, shape_axes(&access.shape), access.is_masked).tile;
    }
    return form->indices;
}

axis_set trimmed_axes(const struct selector *selector, struct op *load)
{
    return axes_unpack(access_describe(selector, access_operands(load)).trimmed,
                       shape_long_axes(&op_result(load)->type->shape));
}

struct tile *load_to_l1(struct selector *selector, struct op *load, bool needs_fill)
{
    struct access access = access_describe(selector, access_operands(load));
    struct arrangement memory = access_arrange(&access, shape_axes(&access.shape));
    const struct type *type = op_result(load)->type;
    struct view view = view_of(
        tile_new(selector->graph, selector->slot->body, MEMORY_L1, type->dtype, &type->shape));

    if (needs_fill) {
        struct node *fill =
            emit(selector, "vbrc", PIPE_MTE2, WORK_FILL, type->dtype, &access.shape);

        fill->step.half = HALF_CUBE;
        node_add(selector->graph, fill, view, ROLE_WRITE);
    }

    struct node *node = emit_transfer(selector, &access, &memory, false);
    node->step.name = "nd2nz";
    node->step.half = HALF_CUBE;
    node->layout = LAYOUT_FREE;
    node_add(selector->graph, node, view, ROLE_WRITE);
    view.tile->is_loaded = true;
    return view.tile;
}

/* A load of the whole tile is merged with an earlier one, if nothing has been written since. */
static struct view read_again(struct selector *selector, const struct access *access)
{
    const struct form *form = form_of(selector, access->address);

    if (form->contents && form->contents->body == selector->slot->body &&
        form->writes_before == selector->writes)
        return view_of(form->contents);
    return read_tile(selector, access, shape_axes(&access->shape), false);
}

/* What an irregular mask leaves alone is read first, and written back. */
static struct view merge_with_memory(struct selector *selector, const struct access *access,
                                     struct view data)
{
    struct arm new = {.view = data};
    struct view old = {0};

    if (!in_ub(selector, access->data).tile)
        new = (struct arm){.value = access->data};
    if (access->op->opcode == OP_STORE)
        old = read_again(selector, access);
    return choose(selector, access->mask, shape_axes(&access->shape), access->data->type->dtype,
                  new, (struct arm){.view = old});
}

/* As in InlineFixpipe, which does not look at the strides. Only the 950's can transpose. */
static bool fixpipe_can_store(const struct selector *selector, const struct access *access,
                              const struct arrangement *memory)
{
    bool is_alone = fact_of(selector, access->data)->uses == 1;
    bool is_in_same_block = form_of(selector, access->data)->slot->body == selector->slot->body;

    return is_alone && (is_in_same_block || !access->is_masked) && !access->has_irregular_mask &&
           (!memory->is_transposed || is_register_based(selector->graph));
}

static void select_store(struct selector *selector, const struct access *access)
{
    struct arrangement memory = access_arrange(access, shape_axes(&access->shape));
    struct tile *product = form_of(selector, access->data)->product;
    bool is_plain = !is_discrete(selector, access, &memory);
    bool gives_old = access->op->results.count && fact_of(selector, op_result(access->op))->uses;

    if (product && is_plain && !gives_old && fixpipe_can_store(selector, access, &memory)) {
        struct node *node = emit_transfer(selector, access, &memory, true);

        node->step.name = "fixpipe";
        node->step.half = HALF_CUBE;
        node->step.pipe = PIPE_FIX;
        node->layout = LAYOUT_FREE;
        add_input(selector, node, view_of(product));
        product->is_stored = true;
        return;
    }

    if (gives_old)
        set_result(selector, read_tile(selector, access, shape_axes(&access->shape), false));
    if (!is_plain) {
        store_discretely(selector, access);
        return;
    }

    bool is_shared_product = product && fact_of(selector, access->data)->uses > 1;
    bool is_slice = is_shared_product && access->trimmed && !memory.is_transposed &&
                    !is_register_based(selector->graph);
    struct view data = is_slice ? receive_slice(selector, access->data, access->trimmed)
                                : whole_under(selector, access->data, access->mask);
    struct view old = {0};
    if (access->has_irregular_mask)
        data = merge_with_memory(selector, access, data);
    if (is_computed_in_ub(selector, access->op)) {
        old = read_tile(selector, access, shape_axes(&access->shape), false);
        data = compute_atomic(selector, access, old, data);
    }
    if (memory.is_transposed)
        data = permute(selector, data, &memory.shape, memory.order);

    struct node *store = emit_transfer(selector, access, &memory, true);
    add_input(selector, store, data);
    data.tile->is_stored = true;
    store->keeps_whole = store->has_dynamic_shape = is_slice;
    if (is_shared_product && access->op->opcode == OP_ATOMIC_RMW)
        store->construct = CONSTRUCT_SHARED_WITH_ATOMIC;
    if ((access->op->opcode == OP_STORE || is_coupled(selector)) && !access->has_irregular_mask &&
        !memory.is_transposed && inserts_into_l0c(selector, access->data, access->mask))
        store->construct = CONSTRUCT_STORED_SLICE;

    /* An exchange keeps what it has read until it has written. */
    if (old.tile && op_integer(access->op, "atomic_rmw_op", 0) == ATOMIC_EXCHANGE)
        add_input(selector, store, old);
}

enum {
    RECURRENCE_STEPS = 5 /* the search grows exponentially with them */
};

/* Whether a few ops, without a load among them, make the value from a loop's variable. */
static bool follows_last_trip(const struct value *value, unsigned steps_left)
{
    const struct op *op = value->op;

    if (!op)
        return dtype_is_float(value->type->dtype) && value->block->region->op->opcode != OP_FUNC;
    for (size_t i = 0; steps_left && op_is(op, PURE) && i < op->operands.count; i++) {
        if (follows_last_trip(op_operand(op, i), steps_left - 1))
            return true;
    }
    return false;
}

static void select_scalar_store(struct selector *selector, const struct access *access)
{
    stage_scalar_store(selector, access->data);

    struct node *node = emit(selector, "store", PIPE_S, WORK_SCALAR_ACCESS,
                             access->data->type->dtype, &access->shape);

    node->is_root = true;
    node->step.cause =
        follows_last_trip(access->data, RECURRENCE_STEPS) ? CAUSE_RECURRENCE : CAUSE_NONE;
    node->step.work.access = ACCESS_STRUCTURED;
    node->step.work.writes_memory = true;
    node->step.work.parameters = access->parameters;
}

bool select_access(struct selector *selector)
{
    struct access access = access_operands(selector->op);

    if (!access.data)
        return false;
    access = access_describe(selector, access);
    if (access.data->op == access.op)
        select_load(selector, &access);
    else if (!access.shape.rank)
        select_scalar_store(selector, &access);
    else if (!select_interleaved_store(selector, &access))
        select_store(selector, &access);
    selector->writes += access.data->op != access.op;
    return true;
}
