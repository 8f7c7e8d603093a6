/* The constructs that depend on which instructions an op becomes. */
#include "device/constructs/constructs.h"
#include "ir/accessors.h"
#include "ir/cores.h"

static bool is_narrow_float(const struct value *value)
{
    return value->type->dtype == DTYPE_F16 || value->type->dtype == DTYPE_BF16;
}

/* Whether the op adds to a value that it hands to its loop's next trip. */
static bool accumulates(const struct op *add)
{
    const struct op *yield = add->block->last;
    bool is_carried = false;

    if (!op_is(op_parent(add), LOOP))
        return false;
    for (size_t i = 0; i < yield->operands.count; i++)
        is_carried |= op_operand(yield, i) == op_result(add);
    return is_carried && (!op_operand(add, 0)->op || !op_operand(add, 1)->op);
}

static bool is_narrow_sum(const struct op *op)
{
    if (op->opcode == OP_REDUCE || op->opcode == OP_SCAN)
        return op_body(op)->first->opcode == OP_ADDF && is_narrow_float(op_result(op));
    return op->opcode == OP_ADDF && is_narrow_float(op_result(op)) && accumulates(op);
}

static bool divides_integers_in_f32(const struct step *step)
{
    return step->op->opcode == OP_DIVSI && op_result(step->op)->type->dtype == DTYPE_I32 &&
           step->work.kind == WORK_DIVIDE && step->work.dtype == DTYPE_F32;
}

/* Whether its result goes on to an AND, which is how the bits that come in are cleared. */
static bool is_masked(const struct op *shift)
{
    for (const struct op *op = shift->next; op; op = op->next) {
        if (op->opcode == OP_ANDI &&
            (op_operand(op, 0) == op_result(shift) || op_operand(op, 1) == op_result(shift)))
            return true;
    }
    return false;
}

static bool shifts_in_the_sign(const struct step *step)
{
    if (step->op->opcode != OP_SHRUI || step->work.kind == WORK_SCALAR)
        return false;

    enum dtype dtype = op_result(step->op)->type->dtype;
    return (dtype == DTYPE_I16 || dtype == DTYPE_I32) && !is_masked(step->op);
}

/* The adapter fills a load's buffer with one number, which it finds behind casts and broadcasts. */
static bool is_one_number(const struct value *value)
{
    while (value->op && (op_is(value->op, ELEMENTWISE) || op_is(value->op, MOVES_ELEMENTS)) &&
           value->op->operands.count == 1)
        value = op_operand(value->op, 0);
    return shape_count(&value->type->shape) == 1 || (value->op && value->op->opcode == OP_CONSTANT);
}

static bool fills_with_a_tile(const struct step *step)
{
    const struct op *op = step->op;

    return op->opcode == OP_LOAD && op->operands.count == 3 && step->pipe == PIPE_MTE2 &&
           step->work.access == ACCESS_STRUCTURED && !step->work.ignores_mask &&
           !is_one_number(op_operand(op, 2));
}

static enum construct construct_of(const struct context *context, const struct step *step)
{
    /* Under the lock no other store is undone, and within the rectangle no lane faults. */
    bool is_safe =
        step->work.has_bounded_mask && option_flag(context->target, OPTION_ENABLE_SYNC_BLOCK_LOCK);

    if (step->work.ignores_mask && !step->work.has_bounded_mask && step->op->opcode == OP_LOAD)
        return CONSTRUCT_IRREGULAR_LOAD;
    if (step->work.ignores_mask && !is_safe && step->op->opcode == OP_STORE)
        return CONSTRUCT_IRREGULAR_STORE;
    if (fills_with_a_tile(step))
        return CONSTRUCT_TILE_AS_OTHER;
    return shifts_in_the_sign(step) ? CONSTRUCT_UNSIGNED_SHIFT : NO_CONSTRUCT;
}

static void check_step(struct context *context, const struct step *step)
{
    for (size_t b = 0; b < step->body_count; b++) {
        for (size_t i = 0; i < step->bodies[b].steps.count; i++)
            check_step(context, step->bodies[b].steps.items[i]);
    }
    if (step->kind != STEP_WORK)
        return;

    enum construct construct = construct_of(context, step);
    if (construct != NO_CONSTRUCT)
        report_construct(context, construct, step->op->origin, NULL);
    /* Nearly all dividends are small, so the launch judges them. */
    if (divides_integers_in_f32(step) && support_of(context, CONSTRUCT_WIDE_QUOTIENT) != SUPPORTED)
        op_set_integer(context, step->op, "is_in_f32", true);
    if (step->work.kind != WORK_SCALAR && is_narrow_sum(step->op))
        add_finding(context, RULE_LOW_PRECISION_REDUCE, step->op->origin,
                    "this sum is kept in 16 bits, where f16 overflows at 65504 and bf16 has 3 "
                    "digits; sum x.to(tl.float32), and narrow the result last");
}

static void check_barrier_without_cube(void *context, struct op *op)
{
    if (op->opcode == OP_SYNC_ALL && barrier_op_of(op).kind == BARRIER_ALL)
        report_construct(context, CONSTRUCT_BARRIER_WITHOUT_CUBE, op->origin, NULL);
}

void check_steps(struct context *context, struct op *kernel, const struct plan *plan)
{
    for (size_t i = 0; i < plan->constructs.count; i++)
        report_construct(context, plan->constructs.items[i].construct,
                         plan->constructs.items[i].origin, NULL);
    check_step(context, &plan->root);
    if (plan->core_type == CORE_AIV)
        op_walk(kernel, check_barrier_without_cube, context);
}
