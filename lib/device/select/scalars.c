/*
 * Scalars that pass through UB. The adapter makes a tile of one element for each scalar that is
 * stored, and for each float op; only the plainest f32 ops go back to the scalar unit. Each such
 * tile takes a block, which decides the verdict when the large ones fill UB exactly. Their time is
 * counted with the scalar work.
 */
#include "device/select/select.h"
#include "ir/accessors.h"

static struct node *emit_untimed(struct selector *selector, const char *name, enum pipe pipe,
                                 enum dtype dtype)
{
    struct node *node = emit(selector, name, pipe, WORK_SCALAR, dtype, &(struct shape){0});

    node->is_untimed = true;
    return node;
}

static struct view in_block(struct selector *selector, const struct value *value)
{
    struct form *form = form_of(selector, value);
    enum dtype dtype = value->type->dtype;
    uint64_t bits;

    if (!form->block || !form->block->body->is_open) {
        struct selector outside = value_is_uniform_constant(value, &bits)
                                      ? at_top(selector)
                                      : within_reach(selector, value);
        struct node *node = emit_untimed(&outside, "set_value", PIPE_S, dtype);

        form->block = add_output(&outside, node, dtype, &node->shape).tile;
        form->block->is_inserted = true;
    }
    return view_of(form->block);
}

/* HIVMOptSinglePoint's list. */
static bool stays_scalar(const struct op *op)
{
    switch (op->opcode) {
    case OP_ADDF:
    case OP_SUBF:
    case OP_MULF:
    case OP_NEGF:
    case OP_ABSF:
    case OP_SQRT:
    case OP_MAXIMUMF:
    case OP_MINIMUMF:
        return op_result(op)->type->dtype == DTYPE_F32;
    default:
        return op->opcode == OP_SELECT || !type_is_float(op_result(op)->type);
    }
}

/* The block that a uniform value has been computed in, or NULL. */
static struct tile *block_behind(const struct selector *selector, const struct value *value)
{
    while (value->op && op_is(value->op, MOVES_ELEMENTS) && value->op->operands.count == 1 &&
           !form_of(selector, value)->block)
        value = op_operand(value->op, 0);

    struct tile *block = form_of(selector, value)->block;
    return block && block->body->is_open ? block : NULL;
}

/* The scalar behind the op's operand, if that has to be widened from bf16; else NULL. */
static const struct value *scalar_to_widen(const struct op *op, size_t index)
{
    const struct value *value = op_operand(op, index);
    uint64_t bits;

    while (is_made_by(value, OP_BROADCAST) || is_made_by(value, OP_EXPAND_DIMS))
        value = op_operand(value->op, 0);
    if (op->opcode == OP_SELECT || value->type->dtype != DTYPE_BF16 || !is_made_by(value, OP_SPLAT))
        return NULL;
    if (value_is_uniform_constant(value, &bits) || is_made_by(op_operand(value->op, 0), OP_TRUNCF))
        return NULL;
    return op_operand(value->op, 0);
}

void put_bf16_in_blocks(struct selector *selector)
{
    for (size_t i = 0; i < selector->op->operands.count; i++) {
        if (scalar_to_widen(selector->op, i))
            in_block(selector, scalar_to_widen(selector->op, i));
    }
}

void read_blocks(struct selector *selector, struct node *node)
{
    for (size_t i = 0; i < selector->op->operands.count; i++) {
        struct tile *block = block_behind(selector, op_operand(selector->op, i));
        bool is_in_ub =
            block && node->step.pipe == PIPE_V &&
            (block->writers.items[0]->step.pipe == PIPE_V || scalar_to_widen(selector->op, i));

        node_add(selector->graph, node, (struct view){block, 0},
                 is_in_ub ? ROLE_READ : ROLE_NOTIONAL);
    }
}

/* A block with the value, which has been through the scalar unit, from `block` if that is not NULL.
 */
static struct view set_again(struct selector *selector, struct tile *block, enum dtype dtype)
{
    struct node *node = emit_untimed(selector, "set_value", PIPE_S, dtype);

    add_input(selector, node, (struct view){block, 0});
    return add_output(selector, node, dtype, &node->shape);
}

/* A cast takes its operand through the scalar unit, as any op does the result of a reduction. */
static struct view block_operand(struct selector *selector, const struct value *value)
{
    struct tile *block = block_behind(selector, value);
    bool is_cast = op_is(selector->op, WIDENS | NARROWS);
    const struct node *writer = block ? block->writers.items[0] : NULL;
    uint64_t bits;

    if (!block && value_is_uniform_constant(value, &bits))
        return (struct view){0};
    if (!block && !is_cast)
        return in_block(selector, value);
    if (!is_cast && (block->is_inserted || (writer->step.pipe == PIPE_V && !writer->shape.rank)))
        return view_of(block);

    struct selector outside = block ? *selector : within_reach(selector, value);
    struct view copy = set_again(&outside, block, value->type->dtype);
    copy.tile->is_inserted = !is_cast;
    return copy;
}

/* Where vector ops work on registers, every float op is one. Others only depend on their operands.
 */
static void compute_in_block(struct selector *selector)
{
    const struct op *op = selector->op;
    enum dtype dtype = op_result(op)->type->dtype;
    bool is_vector = dtype_is_float(dtype) && type_is_float(op_operand_type(op, 0));
    struct view inputs[3] = {0};
    bool has_block = false;

    for (size_t i = 0; i < MIN_OF(op->operands.count, COUNT_OF(inputs)); i++) {
        inputs[i] = is_vector ? block_operand(selector, op_operand(op, i))
                              : (struct view){block_behind(selector, op_operand(op, i)), 0};
        has_block |= inputs[i].tile != NULL;
    }
    if (!is_vector && !has_block)
        return;

    struct node *node = emit_untimed(selector, "scalar op", is_vector ? PIPE_V : PIPE_S, dtype);
    node->layout = LAYOUT_LANEWISE;
    node->is_root = is_vector;
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        add_input(selector, node, inputs[i]);
    form_of(selector, op_result(op))->block = add_output(selector, node, dtype, &node->shape).tile;
}

void select_scalar_op(struct selector *selector)
{
    const struct op *op = selector->op;
    enum dtype dtype = op_result(op)->type->dtype;
    bool tests_for_nans = op->opcode == OP_MAXNUMF || op->opcode == OP_MINNUMF;
    struct view inputs[2] = {0};
    uint64_t bits;

    if (is_register_based(selector->graph)) {
        compute_in_block(selector);
        return;
    }
    if (stays_scalar(op))
        return;
    for (size_t i = 0; i < MIN_OF(op->operands.count, COUNT_OF(inputs)); i++) {
        if (tests_for_nans || !value_is_uniform_constant(op_operand(op, i), &bits))
            inputs[i] = in_block(selector, op_operand(op, i));
    }

    struct node *node = emit_untimed(selector, "scalar op", PIPE_V, dtype);
    node->reuse = REUSE_LANEWISE;
    add_input(selector, node, inputs[0]);
    add_input(selector, node, inputs[1]);

    struct view result = add_output(selector, node, dtype, &node->shape);
    struct node *read = emit_untimed(selector, "get_value", PIPE_S, dtype);
    read->is_root = true;
    add_input(selector, read, result);
}

void stage_scalar_store(struct selector *selector, const struct value *value)
{
    struct view block = in_block(selector, value);
    struct node *store = emit_untimed(selector, "store", PIPE_MTE3, value->type->dtype);

    store->is_root = block.tile->is_stored = true;
    add_input(selector, store, block);
}
