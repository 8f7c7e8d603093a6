/* Combiners that the executor has kernels for: one commutative op, and argmax and argmin. */
#include <math.h>

#include "compile/lower/combiners.h"
#include "ir/accessors.h"
#include "ir/eval.h"

enum {
    MAX_PICKER_OPS = 32
};

/* Narrow floats accumulate in f32 and round once, as the tests that pass on boards require. */
static struct value *build_known(struct builder *builder, const struct op *op, struct value *tile,
                                 enum opcode combiner)
{
    enum dtype dtype = tile->type->dtype;
    enum dtype wide = dtype_is_float(dtype) && dtype != DTYPE_F64 ? DTYPE_F32 : dtype;
    const struct type *type = type_tile(builder->context, wide, &op_result(op)->type->shape);
    struct value *result = build(builder, op->opcode == OP_SCAN ? OP_HOST_SCAN : OP_HOST_REDUCE,
                                 type, build_cast(builder, OP_EXTF, tile, wide), NULL, NULL);

    result->op->attrs = op->attrs;
    op_set_integer(builder->context, result->op, "combiner", combiner);
    return build_cast(builder, OP_TRUNCF, result, dtype);
}

/* An i1 has the kernels of an i8, where those keep it 0 or 1. */
static bool has_kernel(enum opcode opcode, enum dtype dtype)
{
    return dtype != DTYPE_I1 || opcode == OP_ANDI || opcode == OP_ORI || opcode == OP_XORI;
}

static bool combine_with_one_op(struct builder *builder, const struct op *op,
                                struct value **results)
{
    const struct block *body = op_body(op);
    const struct op *only = body->first;
    struct value *const *args = body->args.items;

    if (op->operands.count != 1 || only->next != body->last || !op_is(only, COMMUTES) ||
        op_operand(body->last, 0) != op_result(only) ||
        !has_kernel(only->opcode, args[0]->type->dtype))
        return false;

    const struct value *a = op_operand(only, 0), *b = op_operand(only, 1);
    if (!(a == args[0] && b == args[1]) && !(a == args[1] && b == args[0]))
        return false;
    results[0] = build_known(builder, op, op_operand(op, 0), only->opcode);
    return true;
}

/*
 * A combiner of (value, index) pairs that only compares one pair's part with the other's, and
 * selects. Unless it also tests its values for NaN, it gives no one answer where there is one.
 */
struct picker {
    const struct block *body;
    const struct value *values[4 + MAX_PICKER_OPS]; /* its arguments, then its ops' results */
    size_t count;
    bool tests_for_nan;
};

static size_t position_in(const struct picker *picker, const struct value *value)
{
    size_t position = 0;

    while (position < picker->count && picker->values[position] != value)
        position++;
    return position;
}

static bool is_picker_op(struct picker *picker, const struct op *op)
{
    uint64_t bits;

    for (size_t i = 0; i < op->operands.count; i++) {
        const struct value *operand = op_operand(op, i);
        if (position_in(picker, operand) == picker->count &&
            !(operand->type->dtype == DTYPE_I1 && value_is_uniform_constant(operand, &bits)))
            return false;
    }
    if (op->opcode == OP_CMPI || op->opcode == OP_CMPF) {
        size_t a = position_in(picker, op_operand(op, 0)),
               b = position_in(picker, op_operand(op, 1));
        bool is_nan_test = op->opcode == OP_CMPF && a == b;

        picker->tests_for_nan |= is_nan_test;
        return a < 4 && (b == (a ^ 2) || is_nan_test);
    }
    return op->opcode == OP_SELECT || op_is(op, TERMINATOR) ||
           (op_is(op, SAME_TYPE) && op_result(op)->type->dtype == DTYPE_I1);
}

static bool read_picker(const struct op *op, struct picker *picker)
{
    *picker = (struct picker){.body = op_body(op)};
    for (size_t i = 0; i < 4; i++) {
        picker->values[picker->count++] = picker->body->args.items[i];
        if (!type_is_number(picker->values[i]->type) || picker->values[i]->type->dtype == DTYPE_I1)
            return false;
    }
    FOR_EACH_OP(inner, picker->body) {
        if (picker->count == COUNT_OF(picker->values) || !is_picker_op(picker, inner))
            return false;
        if (inner->results.count)
            picker->values[picker->count++] = op_result(inner);
    }
    return true;
}

/* Runs the combiner on `bits`, which begins with its arguments, and gives the pair that it picks.
 */
static void run_picker(const struct picker *picker, uint64_t *bits, uint64_t out_pair[2])
{
    size_t next = 4;

    FOR_EACH_OP(op, picker->body) {
        uint64_t operands[MAX_LANE_OPERANDS] = {0};
        for (size_t i = 0; i < op->operands.count; i++) {
            if (!value_is_uniform_constant(op_operand(op, i), &operands[i]))
                operands[i] = bits[position_in(picker, op_operand(op, i))];
        }
        if (op->results.count) {
            struct lane_op lane = lane_op_of(op);
            bits[next++] = eval_lane(&lane, operands);
        } else {
            memcpy(out_pair, operands, 2 * sizeof *out_pair);
        }
    }
}

static uint64_t sample(enum dtype dtype, double number)
{
    return dtype_is_float(dtype) ? dtype_from_double(dtype, number)
                                 : dtype_wrap(dtype, (uint64_t)(int64_t)number);
}

/*
 * Whether the combiner keeps the best value by `best`, and of equals the lowest index. As it only
 * compares, trying each order of its arguments, signed and unsigned, settles that.
 */
static bool picks_by(const struct picker *picker, enum opcode best)
{
    static const double values[] = {-1, 1, 2, NAN};
    static const int indices[] = {-3, 4, 5};
    int count = 3 + picker->tests_for_nan;
    enum dtype dtype = picker->values[0]->type->dtype, index_dtype = picker->values[1]->type->dtype;
    struct lane_op choose = {best, 0, {dtype, dtype}, dtype};

    for (int trial = 0; trial < count * count * 3 * 3; trial++) {
        int left = indices[trial % 3], right = indices[trial / 3 % 3];
        uint64_t bits[COUNT_OF(picker->values) + 1] = {
            sample(dtype, values[trial / 9 % count]), sample(index_dtype, left),
            sample(dtype, values[trial / 9 / count]), sample(index_dtype, right)};
        uint64_t value = eval_lane(&choose, (uint64_t[MAX_LANE_OPERANDS]){bits[0], bits[2]});
        bool keeps_left = bits[0] == bits[2] ? left < right : value == bits[0];
        uint64_t picked[2] = {0};

        run_picker(picker, bits, picked);
        if (picked[0] != value || picked[1] != bits[keeps_left ? 1 : 3])
            return false;
    }
    return true;
}

/* The best value, then the lowest index that has it. As in PyTorch, a NaN is the best. */
static void build_arg_best(struct builder *builder, const struct op *op, enum opcode best,
                           struct value **results)
{
    struct value *values = op_operand(op, 0), *indices = op_operand(op, 1), *is_best;
    const struct shape *shape = &values->type->shape;
    struct shape kept = *shape;

    kept.extent[op_integer(op, "axis", 0)] = 1;
    results[0] = build_known(builder, op, values, best);
    struct value *spread =
        build_broadcast(builder, build_reshape(builder, results[0], &kept), shape);
    if (type_is_float(values->type)) {
        is_best = build_compare(builder, OP_CMPF, CMPF_OEQ, values, spread);
        is_best = build_binary(builder, OP_ORI, is_best,
                               build_compare(builder, OP_CMPF, CMPF_UNE, values, values));
    } else {
        is_best = build_compare(builder, OP_CMPI, CMP_EQ, values, spread);
    }

    uint64_t highest = dtype_wrap(indices->type->dtype, UINT64_MAX) / 2;
    struct value *candidates = build(builder, OP_SELECT, indices->type, is_best, indices,
                                     build_constant(builder, indices->type, highest));
    results[1] = build_known(builder, op, candidates, OP_MINSI);
}

enum opcode arg_best_order(struct op *op)
{
    static const enum opcode orders[] = {OP_MAXIMUMF, OP_MINIMUMF, OP_MAXSI,
                                         OP_MINSI,    OP_MAXUI,    OP_MINUI};
    struct picker picker;

    if (op->opcode != OP_REDUCE || op->operands.count != 2 || op_body(op)->next ||
        !type_is_integer(op_operand_type(op, 1)) || !read_picker(op, &picker))
        return OP_COUNT;
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        bool is_for_floats = op_table[orders[i]].signature[0] == 'f';
        if (is_for_floats == type_is_float(op_operand_type(op, 0)) && picks_by(&picker, orders[i]))
            return orders[i];
    }
    return OP_COUNT;
}

static bool combine_as_arg_best(struct builder *builder, struct op *op, struct value **results)
{
    enum opcode order = arg_best_order(op);

    if (order != OP_COUNT)
        build_arg_best(builder, op, order, results);
    return order != OP_COUNT;
}

bool combine_as_known(struct builder *builder, struct op *op, struct value **results)
{
    return op->opcode != OP_MAP && !op_body(op)->next &&
           (combine_with_one_op(builder, op, results) || combine_as_arg_best(builder, op, results));
}
