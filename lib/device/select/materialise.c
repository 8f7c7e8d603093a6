/* Brings a value to where an instruction wants it, the first time that one does. */
#include "device/select/select.h"
#include "ir/accessors.h"

struct selector at_definition(const struct selector *selector, const struct value *value)
{
    struct selector moved = *selector;

    moved.slot = form_of(selector, value)->slot;
    moved.op = moved.slot->op ? moved.slot->op : selector->op;
    return moved;
}

struct selector at_top(const struct selector *selector)
{
    struct selector moved = *selector;

    moved.slot = selector->constants;
    return moved;
}

static struct node *move_into(struct selector *selector, const char *name, enum pipe pipe,
                              struct tile *from, struct tile *to, const struct value *value)
{
    struct shape shape = tile_shape(value);
    enum memory_space space = to->buffer.space;
    bool leaves_chip = space == MEMORY_WORKSPACE || from->buffer.space == MEMORY_WORKSPACE;
    struct node *node = emit(selector, name, pipe, leaves_chip ? WORK_TRANSFER : WORK_MOVE,
                             value->type->dtype, &shape);

    if (pipe != PIPE_FIX)
        node->step.half = space == MEMORY_L1 && pipe == PIPE_MTE2 ? HALF_CUBE : HALF_VECTOR;
    node->step.work.writes_memory = space == MEMORY_WORKSPACE;
    node->keeps_whole = pipe == PIPE_MTE3 && fact_of(selector, value)->is_flattened;
    node->fails_if_cut = pipe == PIPE_MTE2 && resists_regrouping(selector, value, false);
    add_input(selector, node, (struct view){from, shape_axes(&shape)});
    node_add(selector->graph, node, (struct view){to, shape_axes(&shape)}, ROLE_WRITE);
    from->is_stored = true;
    return node;
}

static struct tile *emit_move(struct selector *selector, const char *name, enum pipe pipe,
                              struct view from, enum memory_space space, const struct value *value)
{
    struct shape shape = space == MEMORY_L1 ? value->type->shape : tile_shape(value);
    struct tile *to =
        tile_new(selector->graph, selector->slot->body, space, value->type->dtype, &shape);

    move_into(selector, name, pipe, from.tile, to, value);
    to->is_loaded = true;
    return to;
}

/* The vector half lays a dot's operand out as L1 wants it, once for all the dots that take it. */
static struct view in_fractals(struct selector *selector, struct value *value)
{
    struct form *form = form_of(selector, value);
    struct shape shape = tile_shape(value);

    if (form->fractals && form->fractals->body->is_open)
        return view_of(form->fractals);

    struct view source = whole(selector, value);
    struct selector outside = hoisted(selector, source.tile);
    struct node *node = emit(&outside, "vcopy", PIPE_V, WORK_UNARY, value->type->dtype, &shape);
    node->layout = LAYOUT_LANEWISE;
    node->makes_fractals = true;
    add_input(&outside, node, source);
    form->fractals = add_output(&outside, node, value->type->dtype, &shape).tile;
    return view_of(form->fractals);
}

/* Sends a value off from the half that has it, towards `space` in the other. */
static struct tile *pass_on(struct selector *selector, struct value *value, enum memory_space space)
{
    struct form *form = form_of(selector, value);
    struct selector earlier = at_definition(selector, value);
    enum memory_space through = is_coupled(selector) ? space : MEMORY_WORKSPACE;

    if (form->passed && form->passed->buffer.space == through)
        return form->passed;
    if (form->product)
        form->passed =
            emit_move(&earlier, "fixpipe", PIPE_FIX, view_of(form->product), through, value);
    else
        form->passed =
            emit_move(&earlier, "store", PIPE_MTE3, whole(selector, value), through, value);
    return form->passed;
}

static struct tile *receive(struct selector *selector, struct value *value, enum memory_space space)
{
    struct tile *passed = pass_on(selector, value, space);
    /* It is fetched at once, unless the kernel may have a wait of its own for it. */
    struct selector earlier =
        selector->has_flags ? hoisted(selector, passed) : at_definition(selector, value);

    earlier.op = selector->op;
    if (passed->buffer.space == space)
        return passed;
    return emit_move(&earlier, space == MEMORY_L1 ? "nd2nz" : "load", PIPE_MTE2, view_of(passed),
                     space, value);
}

struct view in_ub(struct selector *selector, struct value *value)
{
    struct form *form = form_of(selector, value);

    if (form->product && !(form->view.tile && form->view.tile->body->is_open))
        form->view = view_of(receive(selector, value, MEMORY_UB));
    return form->view;
}

struct view receive_slice(struct selector *selector, struct value *product, axis_set trimmed)
{
    struct tile *tile = pass_on(selector, product, MEMORY_UB);
    struct shape room = tile->buffer.shape;

    if (!is_coupled(selector))
        tile = emit_move(selector, "load", PIPE_MTE2, view_of(tile), MEMORY_UB, product);
    if (trimmed & AXIS(room.rank - 1))
        room.extent[room.rank - 1] += elements_in_block(tile->buffer.dtype) - 1;
    tile->least_count = shape_count(&room);
    return view_of(tile);
}

struct node *receive_into(struct selector *selector, struct value *product, struct tile *tile)
{
    return move_into(selector, "load", PIPE_MTE2, pass_on(selector, product, MEMORY_UB), tile,
                     product);
}

struct view emit_broadcast(struct selector *selector, struct view source, const struct shape *shape)
{
    bool is_mask = source.tile->buffer.dtype == DTYPE_I1 && !is_register_based(selector->graph);
    struct view numbers = is_mask ? convert(selector, source, DTYPE_F16) : source, none = {0};
    enum dtype dtype = numbers.tile->buffer.dtype;
    struct node *node = emit(selector, "vbrc", PIPE_V, WORK_BROADCAST, dtype, shape);

    node->layout = LAYOUT_BROADCAST;
    add_input(selector, node, numbers);

    struct view spread = add_output(selector, node, dtype, shape);
    if (!is_mask)
        return spread;
    spread = emit_lanewise(selector, "vcmp", WORK_COMPARE, DTYPE_I1, shape, spread, none);
    return emit_lanewise(selector, "vnot", WORK_UNARY, DTYPE_I1, shape, spread, none);
}

/* Only the vectorizer can tell which of the two fills is needed, if either is. */
static struct view fill_again(struct selector *selector, struct tile *constant)
{
    struct view view = emit_fill(selector, constant->buffer.dtype, &constant->buffer.shape);

    constant->writers.items[0]->is_untimed = true;
    node_add(selector->graph, writer_of(view), view_of(constant), ROLE_NOTIONAL);
    return view;
}

struct view spread_along(struct selector *selector, struct value *value, axis_set axes)
{
    struct view view = in_ub(selector, value);
    struct shape full = tile_shape(value), shape = shape_select(&full, axes);

    if (view.tile && view.axes == axes)
        return (struct view){view.tile, shape_axes(&shape)};

    uint64_t key[2 + MAX_RANK] = {value->type->dtype, 0}, bits;
    bool is_constant = value_is_uniform_constant(value, &bits);
    key[0] |= is_constant ? 0 : (uint64_t)(axes + 1) << 32;
    key[1] = is_constant ? bits : value->id;
    for (unsigned axis = 0; axis < shape.rank; axis++)
        key[2 + axis] = shape.extent[axis];

    void **known =
        map_slot(selector->graph->context, &selector->spread, key, (2 + shape.rank) * sizeof *key);
    if (!*known) {
        struct selector earlier = is_constant ? at_top(selector) : at_definition(selector, value);

        view.axes = axes_pack(view.axes, axes);
        view = view.tile ? emit_broadcast(&earlier, view, &shape)
                         : emit_fill(&earlier, value->type->dtype, &shape);
        view.tile->is_constant = is_constant;
        *known = view.tile;
    }
    return is_constant && is_register_based(selector->graph) ? fill_again(selector, *known)
                                                             : view_of(*known);
}

struct view whole(struct selector *selector, struct value *value)
{
    struct shape shape = tile_shape(value);

    return spread_along(selector, value, shape_axes(&shape));
}

struct tile *constant_tile(struct selector *selector, struct value *value)
{
    struct view view = whole(selector, value);
    const struct operand *top = node_operand(writer_of(view), ROLE_NOTIONAL);

    return top ? top->tile : view.tile;
}

struct tile *in_l1(struct selector *selector, struct value *value, unsigned k_axis)
{
    unsigned hints = fact_of(selector, value)->hints;
    uint8_t order[MAX_RANK];

    /* The cube unit reads either operand transposed. */
    while (value->op && value->op->opcode == OP_TRANS) {
        transpose_order(value->op, order);
        k_axis = order[k_axis];
        value = op_operand(value->op, 0);
        hints |= fact_of(selector, value)->hints;
    }

    struct form *form = form_of(selector, value);
    if (form->operand &&
        (form->load || form->operand->buffer.is_explicit || form->operand->body->is_open))
        return form->operand;
    if (form->load) {
        struct selector earlier = *selector;
        axis_set trimmed = trimmed_axes(selector, form->load);

        earlier.op = form->load;
        earlier.slot = form_of(selector, op_result(form->load))->slot;
        form->operand = load_to_l1(&earlier, form->load,
                                   trimmed & (hints & HINT_PAD_ONLY_K ? AXIS(k_axis) : ~0U));
    } else if (is_coupled(selector) && !form->product) {
        return emit_move(selector, "copy", PIPE_MTE3, in_fractals(selector, value), MEMORY_L1,
                         value);
    } else {
        form->operand = receive(selector, value, MEMORY_L1);
    }
    form->operand->wants_two_copies |= hints & HINT_TWO_COPIES;
    return form->operand;
}
