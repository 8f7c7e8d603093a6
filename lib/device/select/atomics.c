/* The atomics that the DMA engine lacks. Each is a load, the op on its lanes, and a plain store. */
#include "device/select/addressing.h"
#include "device/select/lanewise.h"
#include "ir/accessors.h"

static int64_t kind_of(const struct op *atomic)
{
    return op_integer(atomic, "atomic_rmw_op", 0);
}

static bool is_bitwise(const struct op *atomic)
{
    int64_t kind = kind_of(atomic);

    return kind == ATOMIC_AND || kind == ATOMIC_OR || kind == ATOMIC_XOR;
}

bool is_computed_in_ub(const struct selector *selector, const struct op *op)
{
    if (op->opcode != OP_ATOMIC_RMW)
        return op->opcode == OP_ATOMIC_CAS;
    if (kind_of(op) == ATOMIC_EXCHANGE)
        return traits_of(selector->graph)->exchanges_through_ub;
    return is_bitwise(op) || op_result(op)->type->dtype == DTYPE_I64;
}

static struct view swap_if_equal(const struct lanes *lanes, struct view old, struct view data)
{
    struct view expected = whole(lanes->selector, op_operand(lanes->op, 1));

    return emit_select(lanes->selector, lanes->dtype, &lanes->shape,
                       lanes_apply(lanes, "vcmp", WORK_COMPARE, old, expected), data, old);
}

struct view compute_atomic(struct selector *selector, const struct access *access, struct view old,
                           struct view data)
{
    const struct op *op = access->op;
    struct lanes lanes = {selector, op, shape_axes(&access->shape), access->shape,
                          access->data->type->dtype};

    if (op->opcode == OP_ATOMIC_CAS)
        return swap_if_equal(&lanes, old, data);
    switch (kind_of(op)) {
    case ATOMIC_EXCHANGE:
        return data;
    case ATOMIC_AND:
        return lanes_apply_bits(&lanes, "vand", old, data);
    case ATOMIC_OR:
        return lanes_apply_bits(&lanes, "vor", old, data);
    case ATOMIC_XOR:
        return lanes_exclusive_or(&lanes, old, data);
    case ATOMIC_ADD:
        return lanes_apply(&lanes, "vadd", WORK_BINARY, old, data);
    case ATOMIC_MIN:
    case ATOMIC_UMIN:
        return lanes_apply(&lanes, "vmin", WORK_BINARY, old, data);
    default:
        return lanes_apply(&lanes, "vmax", WORK_BINARY, old, data);
    }
}
