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

bool value_is_zero(const struct value *value)
{
    uint64_t bits;

    return value_is_uniform_constant(value, &bits) && bits == 0;
}

bool value_repeats_a_row(const struct value *value)
{
    for (size_t i = 0; is_made_by(value, OP_ADDF) && i < 2; i++) {
        if (value_is_zero(op_operand(value->op, i))) {
            value = op_operand(value->op, !i);
            break;
        }
    }
    return is_made_by(value, OP_BROADCAST) &&
           shape_long_axes(&op_operand_type(value->op, 0)->shape) == AXIS(1);
}

struct value *float_behind_bytes(const struct op *op)
{
    if ((op->opcode != OP_SITOFP && op->opcode != OP_UITOFP) ||
        op_result(op)->type->dtype == DTYPE_F16)
        return NULL;

    const struct value *bytes = op_operand(op, 0);
    bool was_float = is_made_by(bytes, OP_FPTOSI) || is_made_by(bytes, OP_FPTOUI);
    return was_float && bytes->type->dtype == DTYPE_I8 ? op_operand(bytes->op, 0) : NULL;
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

void set_transpose_order(struct context *context, struct op *op, const uint8_t order[MAX_RANK])
{
    struct attr *list = NEW(context, struct attr);

    *list = (struct attr){.kind = ATTR_LIST, .length = op_result(op)->type->shape.rank};
    for (size_t axis = list->length; axis-- > 0;) {
        struct attr *item = attr_new_integer(context, order[axis]);

        item->next = list->items;
        list->items = item;
    }
    op_set_attr(op, "order", list);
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

unsigned op_dimension(const struct op *op, unsigned rank)
{
    int64_t dimension = op_integer(op, "dim", 0);

    return (unsigned)(dimension < 0 ? dimension + rank : dimension);
}

const char *const slice_list_names[] = {"static_offsets", "static_sizes", "static_strides"};

/* How many of the list's items before `end`, which may be NULL, stand for operands. */
static size_t count_dynamic(const struct attr *item, const struct attr *end)
{
    size_t count = 0;

    for (; item && item != end; item = item->next)
        count += attr_integer(item) == SLICE_DYNAMIC;
    return count;
}

struct slice_number slice_number(const struct op *op, enum slice_list which, unsigned axis)
{
    const struct attr *item = attr_find(op->attrs, slice_list_names[which])->items;
    size_t operand = op->opcode == OP_INSERT_SLICE ? 2 : 1;
    uint64_t bits;

    while (axis--)
        item = item->next;
    for (enum slice_list list = 0; list <= which && list < SLICE_LIST_COUNT; list++)
        operand += count_dynamic(attr_find(op->attrs, slice_list_names[list])->items, item);
    if (attr_integer(item) != SLICE_DYNAMIC)
        return (struct slice_number){NULL, attr_integer(item)};

    struct value *value = op_operand(op, operand);
    if (value_is_uniform_constant(value, &bits))
        return (struct slice_number){NULL, dtype_to_signed(value->type->dtype, bits)};
    return (struct slice_number){value, 0};
}

struct indexed_access indexed_access_of(const struct op *op)
{
    bool is_put = op->opcode == OP_INDEX_PUT;
    size_t first = op->opcode == OP_GATHER_OUT ? 4 : 5;
    struct indexed_access access = {
        .data = op->results.count ? op_result(op) : op_operand(op, is_put ? 2 : 1),
        .index = op_operand(op, op->opcode == OP_SCATTER_OUT ? 2 : 1),
        .bound = op_operand(op, first - 2 + is_put),
        .axis = op_operand(op, first - 1 - is_put),
    };
    size_t rank = access.data->type->shape.rank;

    access.strides = is_put ? first + 2 * rank : first;
    access.ends = is_put ? first : first + rank;
    access.starts = access.ends + rank;
    access.end = first + 3 * rank;
    return access;
}
