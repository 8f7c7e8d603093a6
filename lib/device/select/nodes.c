/* The instructions that many ops are made of. */
#include "device/select/select.h"
#include "ir/cores.h"

static enum half half_for(const struct op *op, enum pipe pipe)
{
    if (pipe == PIPE_MTE1 || pipe == PIPE_M || pipe == PIPE_FIX)
        return HALF_CUBE;
    return scope_core(op) == ON_CUBE ? HALF_CUBE : HALF_VECTOR;
}

static bool is_stepped(const struct selector *selector, const struct node *loop)
{
    const struct op *op = selector->op;

    for (size_t i = 0; loop && !op_is(op, TERMINATOR) && i < op->operands.count; i++) {
        if (fact_of(selector, op_operand(op, i))->stepping_loop == loop->step.op)
            return true;
    }
    return false;
}

struct node *emit(struct selector *selector, const char *name, enum pipe pipe, enum work_kind kind,
                  enum dtype dtype, const struct shape *shape)
{
    struct context *context = selector->graph->context;
    struct node *node = NEW(context, struct node);

    node->step = (struct step){
        .kind = STEP_WORK,
        .name = name,
        .op = selector->op,
        .half = half_for(selector->op, pipe),
        .pipe = pipe,
        .work = {.kind = kind, .dtype = dtype, .instructions = 1, .passes = 1, .vector_share = 1}};
    node->body = selector->slot->body;
    node->shape = *shape;
    node->axis = NO_AXIS;
    node->depth = 1;
    node->scalar_ops_before = selector->scalar_ops;
    node->is_stepped = is_stepped(selector, node->body->loop);
    PUSH(context, selector->slot->nodes, node);
    PUSH(context, selector->graph->nodes, node);
    return node;
}

void add_input(struct selector *selector, struct node *node, struct view view)
{
    node_add(selector->graph, node, view, ROLE_READ);
}

struct view add_output(struct selector *selector, struct node *node, enum dtype dtype,
                       const struct shape *shape)
{
    struct tile *tile = tile_new(selector->graph, node->body, MEMORY_UB, dtype, shape);
    axis_set axes = shape_axes(&node->shape);

    if (shape->rank < node->shape.rank && node->axis != NO_AXIS)
        axes &= ~AXIS(node->axis);
    node_add(selector->graph, node, (struct view){tile, axes}, ROLE_WRITE);
    return view_of(tile);
}

void fall_to_scalar(struct node *node, enum cause cause)
{
    node->step.pipe = PIPE_S;
    node->step.work.kind = WORK_SCALAR_LOOP;
    node->step.cause = cause;
}

struct view emit_lanewise(struct selector *selector, const char *name, enum work_kind kind,
                          enum dtype dtype, const struct shape *shape, struct view a, struct view b)
{
    const struct tile *first = a.tile ? a.tile : b.tile;
    bool has_scalar = kind == WORK_BINARY && !(a.tile && b.tile);
    struct node *node = emit(selector, name, PIPE_V, has_scalar ? WORK_UNARY : kind,
                             first ? first->buffer.dtype : dtype, shape);

    node->reuse = REUSE_LANEWISE;
    node->layout = LAYOUT_LANEWISE;
    add_input(selector, node, a);
    add_input(selector, node, b);
    return add_output(selector, node, dtype, shape);
}

struct view emit_select(struct selector *selector, enum dtype dtype, const struct shape *shape,
                        struct view condition, struct view chosen, struct view otherwise)
{
    struct node *node = emit(selector, "vsel", PIPE_V, WORK_SELECT, dtype, shape);

    node->layout = LAYOUT_SELECT;
    node->reuse = REUSE_LANEWISE;
    add_input(selector, node, condition);
    add_input(selector, node, chosen);
    add_input(selector, node, otherwise);
    return add_output(selector, node, dtype, shape);
}

struct view emit_fill(struct selector *selector, enum dtype dtype, const struct shape *shape)
{
    struct node *node = emit(selector, "vbrc", PIPE_V, WORK_FILL, dtype, shape);

    node->layout = LAYOUT_LANEWISE;
    return add_output(selector, node, dtype, shape);
}

struct view emit_operand_fill(struct selector *selector, enum dtype dtype,
                              const struct shape *shape)
{
    struct view view = emit_fill(selector, dtype, shape);

    view.tile->is_operand_fill = true;
    return view;
}

struct node *emit_tile_copy(struct selector *selector, const struct shape *shape, struct view from,
                            struct tile *to, enum reuse reuse)
{
    struct node *node = emit(selector, "copy", PIPE_V, WORK_FILL, to->buffer.dtype, shape);

    node->reuse = reuse;
    add_input(selector, node, from);
    node_add(selector->graph, node, (struct view){to, shape_axes(shape)}, ROLE_WRITE);
    return node;
}

struct view emit_transpose(struct selector *selector, struct view source, const struct shape *shape,
                           const uint8_t *order)
{
    enum dtype dtype = source.tile->buffer.dtype;
    struct node *node = emit(selector, "vtranspose", PIPE_V, WORK_TRANSPOSE, dtype, shape);
    struct operand *input = node_add(selector->graph, node, source, ROLE_READ);

    node->layout = LAYOUT_TRANSPOSE;
    input->axes = shape_axes(shape);
    for (unsigned axis = 0; axis < shape->rank; axis++) {
        bool is_plain = source.tile->buffer.shape.rank == shape->rank;

        input->tile_axis[axis] = (int8_t)(is_plain ? order[axis] : NO_AXIS);
        if (order[axis] == shape->rank - 1)
            node->axis = (int)axis;
    }
    return add_output(selector, node, dtype, shape);
}

void fuse_into_load(const struct selector *selector, struct view transposed, const uint8_t *order)
{
    struct node *node = writer_of(transposed);
    unsigned rank = node->shape.rank;
    bool swaps_last_two = order[rank - 1] == rank - 2 && order[rank - 2] == rank - 1;

    for (unsigned axis = 0; axis + 2 < rank; axis++)
        swaps_last_two &= order[axis] == axis;
    if (is_coupled(selector) && selector->has_dot && swaps_last_two &&
        node->operands.items[0].tile->is_loaded)
        node->reuse = REUSE_ALIAS;
}

struct view recall(const struct selector *selector, struct recipe recipe)
{
    struct tile *known =
        *map_slot(selector->graph->context, selector->made, &recipe, sizeof recipe);

    return known && known->body->is_open ? view_of(known) : (struct view){0};
}

struct view remember(const struct selector *selector, struct recipe recipe, struct view result)
{
    *map_slot(selector->graph->context, selector->made, &recipe, sizeof recipe) = result.tile;
    return result;
}

static struct selector hoisted_to(const struct selector *selector, unsigned depth)
{
    struct selector moved = *selector;
    const struct body *body = selector->slot->body;

    while (selector->graph->choices->hoists && body->owner->step.kind == STEP_LOOP &&
           depth < body->depth) {
        body = body->owner->body;
        moved.slot = body->slots.items[body->slots.count - 1];
    }
    return moved;
}

struct selector hoisted(const struct selector *selector, const struct tile *tile)
{
    return hoisted_to(selector, tile ? tile->body->depth : 0);
}

struct selector within_reach(const struct selector *selector, const struct value *value)
{
    return hoisted_to(selector, form_of(selector, value)->slot->body->depth);
}

/* The first type on the way from one to another. */
static enum dtype next_type(enum dtype from, enum dtype to)
{
    if (from == DTYPE_I8)
        return DTYPE_F16;
    if (from == DTYPE_F16 && to == DTYPE_I1)
        return to;
    if (from == DTYPE_I1)
        return dtype_is_float(to) || to == DTYPE_I16 || to == DTYPE_I32 ? to : DTYPE_F32;
    if (to == DTYPE_I8 || to == DTYPE_I16) {
        if (from == DTYPE_I32 || from == DTYPE_I16 || (from == DTYPE_F16 && to == DTYPE_I16))
            return to;
        return from == DTYPE_F32 || from == DTYPE_I64 ? DTYPE_I32 : DTYPE_F32;
    }
    if (from == DTYPE_F32 || to == DTYPE_F32 || (from == DTYPE_I16 && to == DTYPE_F16) ||
        (dtype_is_float(from) && to == DTYPE_I32))
        return to;
    return dtype_bits(from) >= 32 && !dtype_is_float(from) && !dtype_is_float(to) ? to : DTYPE_F32;
}

static struct tile *emit_cast(struct selector *selector, struct tile *tile, enum dtype dtype)
{
    struct view cast = emit_lanewise(selector, "vcast", WORK_CAST, dtype, &tile->buffer.shape,
                                     view_of(tile), (struct view){0});

    writer_of(cast)->layout = LAYOUT_CAST;
    return cast.tile;
}

struct tile *find_conversion(const struct tile *tile, enum dtype dtype)
{
    for (size_t i = tile->converted.count; i-- > 0;) {
        struct tile *other = tile->converted.items[i];

        if (other->buffer.dtype == dtype)
            return other->body->is_open ? other : NULL;
    }
    return NULL;
}

/* Whether a cast back gives the tile that there was before. */
static bool is_undone_for_free(const struct selector *selector, enum dtype from, enum dtype to)
{
    return dtype_is_float(from) && dtype_is_float(to) &&
           (to == DTYPE_F32 || (from == DTYPE_F32 && traits_of(selector->graph)->drops_roundings));
}

struct view convert(struct selector *selector, struct view view, enum dtype dtype)
{
    /* Zeros and ones need no care on the way down to bytes. */
    if (view.tile && view.tile->buffer.dtype == DTYPE_I1 && dtype == DTYPE_I8 &&
        !is_register_based(selector->graph))
        return convert_back(selector, convert(selector, view, DTYPE_F16), dtype);
    while (view.tile && view.tile->buffer.dtype != dtype) {
        enum dtype next =
            is_register_based(selector->graph) ? dtype : next_type(view.tile->buffer.dtype, dtype);
        struct tile *known = find_conversion(view.tile, next);

        if (!known) {
            struct selector outside = hoisted(selector, view.tile);

            known = emit_cast(&outside, view.tile, next);
            PUSH(selector->graph->context, view.tile->converted, known);
            if (is_undone_for_free(selector, view.tile->buffer.dtype, next))
                PUSH(selector->graph->context, known->converted, view.tile);
        }
        view.tile = known;
    }
    return view;
}

struct view convert_as_written(struct selector *selector, struct view view, enum dtype dtype)
{
    if (!is_register_based(selector->graph) || !view.tile || view.tile->buffer.dtype != DTYPE_BF16)
        return convert(selector, view, dtype);

    struct tile *known = find_conversion(view.tile, dtype);
    bool is_source = known && view.tile->writers.count && node_reads(writer_of(view), known);
    struct tile *cast = is_source ? known : emit_cast(selector, view.tile, dtype);

    if (!is_source && dtype == DTYPE_F32)
        PUSH(selector->graph->context, cast->converted, view.tile);
    return (struct view){cast, view.axes};
}

struct view convert_back(struct selector *selector, struct view view, enum dtype dtype)
{
    struct tile *wide = view.tile;

    if (wide->buffer.dtype == DTYPE_F16 && dtype == DTYPE_I8)
        view.tile = emit_cast(selector, wide, dtype);
    else
        view = convert(selector, view, dtype);
    if (dtype == DTYPE_BF16)
        PUSH(selector->graph->context, view.tile->converted, wide);
    return view;
}
