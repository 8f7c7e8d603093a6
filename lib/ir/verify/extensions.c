/* The rules of the ops that triton-ascend adds. */
#include "ir/verify/verifier.h"

/* Each list has a number for each axis, or the mark of one that is an operand. */
void check_slice(struct subject subject, const struct type *whole, const struct type *part)
{
    size_t operands = subject.op->opcode == OP_INSERT_SLICE ? 2 : 1;

    require_rank(subject, part, whole->shape.rank, whole->shape.rank);
    require_type(subject, "a slice", part, type_reshaped(subject.context, whole, &part->shape));
    /* A slice may be longer than its tile, as the board's compiler lets it. It goes axis by axis.
     */
    size_t largest = 1;
    for (unsigned axis = 0; axis < whole->shape.rank && largest <= MAX_TILE_ELEMENTS; axis++)
        largest *= MAX_OF(whole->shape.extent[axis], part->shape.extent[axis]);
    if (largest > MAX_TILE_ELEMENTS)
        reject(subject, "a slice that fits in %s", type_text(subject.context, whole));

    for (enum slice_list which = 0; which < SLICE_LIST_COUNT; which++) {
        const struct attr *list = require_attr(subject, slice_list_names[which], ATTR_LIST);
        unsigned axis = 0;
        if (list->length != whole->shape.rank)
            reject(subject, "%u numbers in '%s'", whole->shape.rank, slice_list_names[which]);
        for (const struct attr *item = list->items; item; item = item->next, axis++) {
            if (!attr_is_integer(item) ||
                (which == SLICE_SIZES && item->bits != part->shape.extent[axis]))
                reject(subject, "integers, and the sizes of %s", type_text(subject.context, part));
            operands += attr_integer(item) == SLICE_DYNAMIC;
        }
    }
    require_operand_count(subject, operands);
}

static void check_dimension(struct subject subject, const struct type *tile)
{
    require_integer(subject, "dim", -(int64_t)tile->shape.rank, (int64_t)tile->shape.rank - 1);
}

static void check_pointee(struct subject subject, const struct type *data)
{
    require_type(subject, "a pointer", op_operand_type(subject.op, 0),
                 type_pointer(subject.context, type_element(subject.context, data)));
}

static void check_index_select(struct subject subject)
{
    const struct op *op = subject.op;
    const struct type *result = op_result(op)->type;

    check_dimension(subject, result);
    check_pointee(subject, result);
    require_operand_count(subject, 2 + 2 * (size_t)result->shape.rank);
    require_shape(subject, "an index", op_operand_type(op, 1),
                  &(struct shape){1, {result->shape.extent[op_dimension(op, result->shape.rank)]}});
}

static void check_indexed_access(struct subject subject)
{
    const struct op *op = subject.op;
    struct indexed_access access = indexed_access_of(op);
    const struct type *data = access.data->type;

    require_rank(subject, data, 1, MAX_RANK);
    check_pointee(subject, data);
    if (op->opcode != OP_INDEX_PUT)
        require_shape(subject, "an index", access.index->type, &data->shape);
    if (op->opcode == OP_GATHER_OUT && op->operands.count == access.end + 1)
        require_type(subject, "a last operand", op_operand_type(op, access.end),
                     type_element(subject.context, data));
    else
        require_operand_count(subject, access.end);
    for (size_t i = access.end - 3 * (size_t)data->shape.rank; i < access.end; i++) {
        if (!type_is_integer(op_operand_type(op, i)) || op_operand_type(op, i)->shape.rank)
            reject(subject, "one integer as operand %zu", i + 1);
    }
}

void verify_extension(struct subject subject)
{
    const struct op *op = subject.op;
    const struct type *first = op_operand_type(op, 0);

    switch (op->opcode) {
    case OP_EXTRACT_SLICE:
        check_slice(subject, first, op_result(op)->type);
        break;
    case OP_INSERT_SLICE:
        check_slice(subject, op_operand_type(op, 1), first);
        require_type(subject, "a result", op_result(op)->type, op_operand_type(op, 1));
        break;
    case OP_EXTRACT:
        require_operand_count(subject, 1 + (size_t)first->shape.rank);
        require_type(subject, "a result", op_result(op)->type,
                     type_element(subject.context, first));
        break;
    case OP_FLIP:
    case OP_SORT:
        check_dimension(subject, first);
        require_type(subject, "a result", op_result(op)->type, first);
        if (op->opcode == OP_SORT && op_dimension(op, first->shape.rank) + 1 != first->shape.rank)
            reject(subject, "the last axis, the only one that the chip sorts");
        break;
    case OP_INDEX_SELECT:
        check_index_select(subject);
        break;
    default:
        check_indexed_access(subject);
    }
}
