#include "ir/accessors.h"

const char *function_name(const struct op *function)
{
    return attr_find(function->attrs, "sym_name")->text;
}

const struct attr *function_signature(const struct op *function)
{
    return attr_find(function->attrs, "function_type");
}

struct map module_functions(struct context *context, struct op *module)
{
    struct map functions = {0};

    FOR_EACH_OP(function, op_body(module)) {
        const char *name = function_name(function);
        void **slot = map_slot(context, &functions, name, strlen(name));
        if (*slot)
            ir_fail(context, function->origin, "expected a new name, but @%s is defined", name);
        *slot = function;
    }
    return functions;
}

struct op *find_callee(struct context *context, struct map *functions, const struct op *call)
{
    const char *name = attr_find(call->attrs, "callee")->text;

    return *map_slot(context, functions, name, strlen(name));
}

bool value_is_uniform_constant(const struct value *value, uint64_t *out_bits)
{
    if (!value->op || value->op->opcode != OP_CONSTANT)
        return false;

    const struct attr *constant = attr_find(value->op->attrs, "value");
    *out_bits = constant->bits;
    return constant->kind == ATTR_NUMBER;
}

axis_set op_axis_list(const struct op *op, const char *name)
{
    const struct attr *list = attr_find(op->attrs, name);
    axis_set axes = 0;

    for (const struct attr *item = list ? list->items : NULL; item; item = item->next)
        axes |= AXIS(item->bits);
    return axes;
}

void transpose_order(const struct op *op, uint8_t out_order[MAX_RANK])
{
    for (const struct attr *item = attr_find(op->attrs, "order")->items; item; item = item->next)
        *out_order++ = (uint8_t)item->bits;
}

/* With one scale, the generic syntax says whose it is by the sizes of the operand groups. */
static bool has_left_scale(const struct op *op)
{
    const struct attr *groups = attr_find(op->attrs, "operandSegmentSizes");

    if (op->operands.count != 4)
        return op->operands.count > 4;
    if (groups && groups->kind == ATTR_LIST && groups->length == 5)
        return groups->items->next->next->next->bits != 0;
    return op_integer(op, "has_a_scale", true);
}

static enum dtype scaled_dtype(int64_t format)
{
    switch (format) {
    case SCALED_E4M3:
        return DTYPE_F8E4M3FN;
    case SCALED_E5M2:
        return DTYPE_F8E5M2;
    case SCALED_E2M1:
        return DTYPE_F4E2M1FN;
    case SCALED_BF16:
        return DTYPE_BF16;
    case SCALED_FP16:
        return DTYPE_F16;
    default:
        return DTYPE_COUNT;
    }
}

struct scaled_operand dot_scaled_operand(const struct op *op, unsigned side)
{
    /* The format's name, the name that Triton 3.2 and 3.3 give it, and the packing. */
    static const char *const attrs[][3] = {{"a_elem_type", "lhs_type", "lhs_k_pack"},
                                           {"b_elem_type", "rhs_type", "rhs_k_pack"}};
    struct scaled_operand operand = {.data = op_operand(op, side)};
    size_t scale = 3 + (side == 1 && has_left_scale(op));

    operand.shape = operand.data->type->shape;
    operand.k_axis = operand.shape.rank - 1 - side;
    operand.free_axis = operand.shape.rank - 2 + side;
    operand.format =
        scaled_dtype(op_integer(op, attrs[side][0], op_integer(op, attrs[side][1], -1)));
    operand.packed_axis = op_integer(op, attrs[side][2], true) ? operand.k_axis : operand.free_axis;
    if (operand.format == DTYPE_F4E2M1FN)
        operand.shape.extent[operand.packed_axis] *= 2;
    if (side == 0 ? has_left_scale(op) : scale < op->operands.count)
        operand.scale = op_operand(op, scale);
    return operand;
}
