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

void read_blocks(struct selector *selector, struct node *node)
{
    for (size_t i = 0; i < selector->op->operands.count; i++) {
        struct tile *block = block_behind(selector, op_operand(selector->op, i));
        bool is_in_ub =
            block && node->step.pipe == PIPE_V && block->writers.items[0]->step.pipe == PIPE_V;

        node_add(selector->graph, node, (struct view){block, 0},
                 is_in_ub ? ROLE_READ : ROLE_NOTIONAL);
    }
}

/* A cast takes its operand through the scalar unit, even from a block. */
static struct view extract_and_insert(struct selector *selector, struct tile *block)
{
    struct node *node = emit_untimed(selector, "set_value", PIPE_S, block->buffer.dtype);

    add_input(selector, node, view_of(block));
    return add_output(selector, node, block->buffer.dtype, &node->shape);
}

/* Where vector ops work on registers, every float op is one. Others only depend on their operands.
 */
static void compute_in_block(struct selector *selector)
{
    const struct op *op = selector->op;
    bool is_vector = type_is_float(op_result(op)->type) && type_is_float(op_operand_type(op, 0));
    struct view inputs[3] = {0};
    bool has_block = false;
    uint64_t bits;

    for (size_t i = 0; i < MIN_OF(op->operands.count, COUNT_OF(inputs)); i++) {
        inputs[i].tile = block_behind(selector, op_operand(op, i));
        has_block |= inputs[i].tile != NULL;
        if (is_vector && !inputs[i].tile && !value_is_uniform_constant(op_operand(op, i), &bits))
            inputs[i] = in_block(selector, op_operand(op, i));
    }
    if (!is_vector && !has_block)
        return;
    if (is_vector && has_block && op_is(op, WIDENS | NARROWS))
        inputs[0] = extract_and_insert(selector, inputs[0].tile);

    struct node *node = emit_untimed(selector, "scalar op", is_vector ? PIPE_V : PIPE_S,
                                     op_result(op)->type->dtype);
    node->layout = LAYOUT_LANEWISE;
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        add_input(selector, node, inputs[i]);
    form_of(selector, op_result(op))->block =
        add_output(selector, node, op_result(op)->type->dtype, &node->shape).tile;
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
