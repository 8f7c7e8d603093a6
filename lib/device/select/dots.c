/* Matrix products, and where their accumulators live. */
#include "device/select/select.h"
#include "ir/accessors.h"

/* A row that is added to each of a product's goes through the bias table, wherever it is made. */
static struct value *bias_row(const struct selector *selector, struct value *addend)
{
    struct shape shape = tile_shape(addend);

    if (shape.rank != 2 || form_of(selector, addend)->view.axes != AXIS(1))
        return NULL;
    while (addend->op && (addend->op->opcode == OP_BROADCAST || addend->op->opcode == OP_EXTF ||
                          addend->op->opcode == OP_EXPAND_DIMS))
        addend = op_operand(addend->op, 0);
    return tile_shape(addend).rank == 1 ? addend : NULL;
}

/* The product can be added to in place if nothing else reads it. */
static struct tile *accumulator(const struct selector *selector, const struct value *addend)
{
    const struct fact *fact = fact_of(selector, addend);
    struct tile *tile = form_of(selector, addend)->product;

    if (!tile || tile->buffer.dtype != addend->type->dtype)
        return NULL;
    if (tile->is_carried)
        return tile;
    return fact->uses == 1 && tile->body->loop == selector->slot->body->loop ? tile : NULL;
}

/* Of an addend that cannot be added to in place. The compiler has no copy from L0C to L0C. */
static enum construct construct_of_addend(const struct selector *selector,
                                          const struct value *addend)
{
    const struct form *form = form_of(selector, addend);

    if (!form->product || form->product->buffer.dtype != addend->type->dtype)
        return NO_CONSTRUCT;
    if (form->slot->body->loop != selector->slot->body->loop)
        return CONSTRUCT_ADDEND_FROM_OUTSIDE;
    return is_made_by(addend, OP_FOR) && fact_of(selector, addend)->uses > 1
               ? CONSTRUCT_SHARED_ACCUMULATOR
               : NO_CONSTRUCT;
}

static struct tile *multiply(struct selector *selector, const struct op *dot, struct tile *product,
                             struct value *bias)
{
    const struct type *type = op_result(dot)->type, *left = op_operand_type(dot, 0);
    unsigned rank = type->shape.rank;
    struct tile *a = in_l1(selector, op_operand(dot, 0), rank - 1);
    struct tile *b = in_l1(selector, op_operand(dot, 1), rank - 2);
    struct tile *row = bias ? in_l1(selector, bias, bias->type->shape.rank - 1) : NULL;
    uint64_t batch = shape_count_along(&type->shape, axes_below(rank - 2));
    uint64_t m = round_up(type->shape.extent[rank - 2], FRACTAL_SIDE);
    uint64_t n = round_up(type->shape.extent[rank - 1], FRACTAL_SIDE);
    uint64_t k = round_up(left->shape.extent[rank - 1], elements_in_block(left->dtype));

    struct node *move = emit(selector, "load_l0", PIPE_MTE1, WORK_MOVE, left->dtype, &type->shape);
    move->step.work.elements = batch * (m + n) * k;
    move->step.work.instructions = 2 * batch;
    add_input(selector, move, (struct view){a, 0});
    add_input(selector, move, (struct view){b, 0});
    add_input(selector, move, (struct view){row, 0});

    struct node *node = emit(selector, "mmad", PIPE_M, WORK_MATRIX, left->dtype, &type->shape);
    node->step.work.elements = batch * m * k * n;
    node->step.work.instructions = batch;
    node->pieces = fact_of(selector, op_result(dot))->cube_pieces;
    if (product)
        add_input(selector, node, view_of(product));
    else
        product = tile_new(selector->graph, node->body, MEMORY_L0C, type->dtype, &type->shape);
    node_add(selector->graph, node, view_of(product), ROLE_WRITE);
    PUSH(selector->graph->context, product->writers, move);
    return product;
}

/* Each trip makes a matrix again of what its loop carries in another shape. */
static struct view copy_at_definition(struct selector *selector, struct value *carried)
{
    struct selector top = at_definition(selector, carried);
    struct shape shape = tile_shape(carried);
    struct tile *copy =
        tile_new(selector->graph, top.slot->body, MEMORY_UB, carried->type->dtype, &shape);

    emit_tile_copy(&top, &shape, in_ub(selector, carried), copy, REUSE_NEVER);
    return view_of(copy);
}

/* `result` is `dot`'s product plus `addend`. */
static void accumulate(struct selector *selector, struct op *dot, struct value *addend)
{
    struct value *result = op_result(selector->op), *bias = bias_row(selector, addend);
    struct tile *product = accumulator(selector, addend);
    struct form *form = form_of(selector, result);
    struct selector cube = *selector;

    /* A fused dot runs where the sum stands, and its first selection is pruned. */
    cube.op = dot;
    form->product = multiply(&cube, dot, product, bias);
    if (!product)
        form->product->writers.items[0]->construct = construct_of_addend(selector, addend);
    if (product || bias || value_is_zero(addend))
        return;

    struct shape shape = tile_shape(result);
    struct view partial = in_ub(selector, result), other = in_ub(selector, addend);
    if (!addend->op && fact_of(selector, addend)->is_regrouped)
        other = copy_at_definition(selector, addend);
    *form = (struct form){.slot = form->slot};
    form->view =
        emit_lanewise(selector, "vadd", WORK_BINARY, result->type->dtype, &shape, partial, other);
}

bool select_dot(struct selector *selector)
{
    struct op *op = selector->op;
    struct value *addend;

    if (op_is_dot(op)) {
        accumulate(selector, op, op_operand(op, 2));
        return true;
    }

    struct op *dot = fused_dot(selector->facts, op, &addend);
    if (!dot)
        return false;
    accumulate(selector, dot, addend);
    return true;
}
