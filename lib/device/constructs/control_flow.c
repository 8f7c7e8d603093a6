/* Calls, loops and combining functions that the adapter or the back end cannot lower. */
#include "device/constructs/constructs.h"
#include "ir/accessors.h"

struct call_check {
    struct context *context;
    struct map functions;
};

static void check_call(void *data, struct op *op)
{
    struct call_check *check = data;

    if (op->opcode == OP_CALL &&
        op_integer(find_callee(check->context, &check->functions, op), "noinline", false))
        report_construct(check->context, CONSTRUCT_NOINLINE, op->origin, NULL);
}

void check_calls(struct context *context, struct op *kernel)
{
    struct op *module = op_parent(kernel);

    op_walk(module, check_call, &(struct call_check){context, module_functions(context, module)});
}

static bool is_atomic(const struct op *op)
{
    return op && (op->opcode == OP_ATOMIC_RMW || op->opcode == OP_ATOMIC_CAS);
}

static void check_condition(struct context *context, const struct op *loop)
{
    const struct op *yield = loop->regions[1].first->last;

    for (size_t i = 0; i < yield->operands.count; i++) {
        const struct op *next = op_operand(yield, i)->op;

        if (is_atomic(next))
            report_construct(context, CONSTRUCT_ATOMIC_IN_CONDITION, next->origin, NULL);
    }
    FOR_EACH_OP(op, op_body(loop)) {
        if (is_atomic(op))
            report_construct(context, CONSTRUCT_ATOMIC_IN_CONDITION, op->origin, NULL);
    }
}

static bool only_chooses(const struct block *combiner)
{
    FOR_EACH_OP(op, combiner) {
        if (op != combiner->last && op->opcode != OP_CMPF && op->opcode != OP_CMPI &&
            op->opcode != OP_SELECT && op->opcode != OP_IF)
            return false;
    }
    return true;
}

/* The adapter takes any reduction of two tiles that compares for an argmax or an argmin. */
static bool compares(const struct block *combiner)
{
    FOR_EACH_OP(op, combiner) {
        if (op->opcode == OP_CMPF || op->opcode == OP_CMPI)
            return true;
    }
    return false;
}

static void check_reduce(struct context *context, const struct op *op)
{
    const struct block *combiner = op_body(op);

    if (op->operands.count > 1) {
        if (op->operands.count > 2 || !compares(combiner))
            report_construct(context, CONSTRUCT_REDUCE_OF_TILES, op->origin, NULL);
    } else if (!combiner->next && only_chooses(combiner)) {
        report_construct(context, CONSTRUCT_REDUCE_BY_CHOICE, op->origin, NULL);
    } else if (combiner->first->opcode == OP_MULI && combiner->first->next == combiner->last) {
        report_construct(context, CONSTRUCT_INTEGER_PRODUCT, op->origin, NULL);
    }
}

static void check_op(void *context, struct op *op)
{
    if (op->opcode == OP_WHILE)
        check_condition(context, op);
    else if (op->opcode == OP_REDUCE)
        check_reduce(context, op);
    else if (op->opcode == OP_SCOPE && op_body(op)->next) /* an inlined call that still branches */
        report_construct(context, CONSTRUCT_HELPER_RETURN, op->origin, NULL);
}

void check_control_flow(struct context *context, struct op *kernel)
{
    op_walk(kernel, check_op, context);
}
