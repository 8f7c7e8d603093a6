/* Where the back end loses track of a dot's operands and result, mostly in loops and branches. */
#include "device/constructs/constructs.h"
#include "ir/accessors.h"

static bool is_matrix(const struct type *type)
{
    return type_is_float(type) && type->shape.rank >= 2;
}

/* The dot that makes `value`, or that Triton would fold into the sum that does; or NULL. */
static const struct op *dot_behind(const struct value *value)
{
    for (size_t i = 0; is_made_by(value, OP_ADDF) && i < 2; i++) {
        if (is_made_by(op_operand(value->op, i), OP_DOT))
            return op_operand(value->op, i)->op;
    }
    return is_made_by(value, OP_DOT) ? value->op : NULL;
}

static size_t result_index(const struct value *value)
{
    size_t index = 0;

    while (value->op->results.items[index] != value)
        index++;
    return index;
}

/* The same, through a for that accumulates the dot's results. */
static const struct op *product_behind(const struct value *value)
{
    while (is_made_by(value, OP_FOR))
        value = op_operand(op_body(value->op)->last, result_index(value));
    return dot_behind(value);
}

static bool starts_from_a_product(const struct op *loop)
{
    for (size_t i = 0; i < loop->operands.count; i++) {
        const struct value *value = op_operand(loop, i);

        while (value->op && op_is(value->op, ELEMENTWISE) && value->op->operands.count)
            value = op_operand(value->op, 0);
        if (product_behind(value))
            return true;
    }
    return false;
}

/* The back end cannot tell in which memory a while keeps a tile that the cube reads or writes. */
static void check_while(struct context *context, const struct op *loop)
{
    const struct block *body = loop->regions[1].first;

    FOR_EACH_OP(op, op_body(loop)) {
        if (op->opcode == OP_REDUCE && starts_from_a_product(loop))
            report_construct(context, CONSTRUCT_PRODUCT_IN_CONDITION, loop->origin, NULL);
    }
    for (size_t i = 0; i < body->last->operands.count; i++) {
        const struct value *next = op_operand(body->last, i);
        const struct op *dot = dot_behind(next);

        if (dot)
            report_construct(context,
                             dot == next->op && value_is_zero(op_operand(dot, 2))
                                 ? CONSTRUCT_DOT_CHAIN_IN_WHILE
                                 : CONSTRUCT_DOT_IN_WHILE,
                             dot->origin, NULL);
    }

    bool carries_floats = false;
    for (size_t i = 0; i < body->args.count; i++)
        carries_floats |= is_matrix(body->args.items[i]->type);
    FOR_EACH_OP(op, body) {
        if (op->opcode != OP_DOT)
            continue;
        report_construct(context, CONSTRUCT_DOT_UNDER_WHILE, op->origin, NULL);
        if (carries_floats)
            report_construct(context, CONSTRUCT_DOT_IN_WHILE, op->origin, NULL);
    }
}

struct flow_check {
    struct context *context;
    const struct value *variable; /* of a loop */
    const struct value **source;  /* by value id: the last such variable that it depends on */
    unsigned *uses, *dot_uses; /* by value id; the second as a dot's operand, transposed or not */
    bool has_dot;
    const struct op *first_cas;
};

static const struct value *untransposed(const struct value *value)
{
    while (is_made_by(value, OP_TRANS))
        value = op_operand(value->op, 0);
    return value;
}

static void count_uses(void *data, struct op *op)
{
    const struct flow_check *check = data;

    for (size_t i = 0; i < op->operands.count; i++) {
        check->uses[op_operand(op, i)->id]++;
        check->dot_uses[untransposed(op_operand(op, i))->id] += op->opcode == OP_DOT && i < 2;
    }
}

static void follow_variable(void *data, struct op *op)
{
    const struct flow_check *check = data;

    for (size_t i = 0; i < op->operands.count; i++) {
        if (check->source[op_operand(op, i)->id] != check->variable)
            continue;
        for (size_t j = 0; j < op->results.count; j++)
            check->source[op->results.items[j]->id] = check->variable;
    }
}

static bool has_operand_from(struct flow_check *check, const struct op *dot,
                             const struct value *variable)
{
    check->variable = check->source[variable->id] = variable;
    op_walk(variable->block->region->op, follow_variable, check);
    return check->source[op_operand(dot, 0)->id] == variable ||
           check->source[op_operand(dot, 1)->id] == variable;
}

static bool adds_dot_to(const struct value *next, const struct value *carried)
{
    for (size_t i = 0; dot_behind(next) && i < next->op->operands.count; i++) {
        if (op_operand(next->op, i) == carried)
            return true;
    }
    return false;
}

/* How many dots of `block` the value is the sum of; or 0 if anything else is added to them. */
static unsigned count_products(const struct value *value, const struct block *block)
{
    unsigned count = 0;

    while (!value_is_zero(value)) {
        const struct op *dot = dot_behind(value);

        if (!dot || dot->block != block || (dot != value->op && !value_is_zero(op_operand(dot, 2))))
            return 0;
        count++;
        value = dot == value->op ? op_operand(dot, 2)
                                 : op_operand(value->op, op_operand(value->op, 0)->op == dot);
    }
    return count;
}

/*
 * InlineFixpipe moves a fixpipe whose result is only handed round out of the loop. The variable is
 * then in L0C, which its first value cannot be copied to.
 */
static void check_replaced(struct flow_check *check, const struct op *loop, size_t index)
{
    const struct block *body = op_body(loop);
    const struct value *next = op_operand(body->last, index),
                       *carried = body->args.items[1 + index];
    const struct value *product = is_made_by(next, OP_TRUNCF) ? op_operand(next->op, 0) : next;
    unsigned count = count_products(product, body);

    if (!count)
        return;

    struct origin origin = product->op->origin;
    bool is_operand = check->dot_uses[carried->id] && product == next;

    report_construct(check->context, CONSTRUCT_PRODUCT_AS_VARIABLE, origin, NULL);
    if (count > 1 || !value_is_zero(op_operand(loop, 3 + index)))
        report_construct(check->context,
                         is_operand ? CONSTRUCT_DOT_CHAIN_IN_FOR : CONSTRUCT_PRODUCT_OVER_TILE,
                         origin, NULL);
    if (check->uses[next->id] == 1 && check->uses[product->id] == 1 &&
        (count > 1 || !has_operand_from(check, dot_behind(product), carried)))
        report_construct(check->context, CONSTRUCT_PRODUCT_ONLY_CARRIED, origin, NULL);
}

/* Whether a dot makes the result, at the end of either arm if it is an `if`'s. */
static bool is_product_of_region(const struct op *op, size_t index)
{
    for (unsigned i = 0; i < op->region_count; i++) {
        const struct value *value = op_operand(op->regions[i].first->last, index);

        if (dot_behind(value) ||
            (is_made_by(value, OP_IF) && is_product_of_region(value->op, result_index(value))))
            return true;
    }
    return false;
}

static unsigned count_product_results(const struct op *op)
{
    unsigned count = 0;

    for (size_t i = 0; i < op->results.count; i++)
        count += is_product_of_region(op, i);
    return count;
}

/* `sum` is a dot, or a sum with one, that an outer loop hands round. */
static void check_inner_sums(struct context *context, const struct op *sum)
{
    for (size_t i = sum->opcode == OP_DOT ? 2 : 0; i < sum->operands.count; i++) {
        const struct value *addend = op_operand(sum, i);

        if (is_made_by(addend, OP_FOR) && is_product_of_region(addend->op, result_index(addend)) &&
            count_product_results(addend->op) > 1)
            report_construct(context, CONSTRUCT_SUM_IN_TWO_LOOPS, sum->origin, NULL);
    }
}

static bool is_live_tile(const struct flow_check *check, const struct op *loop, size_t index)
{
    const struct value *result = loop->results.items[index];

    return type_is_float(result->type) && result->type->shape.rank &&
           check->uses[result->id] + check->uses[op_body(loop)->args.items[1 + index]->id];
}

/* Pipelining gives each tile that is handed round one place among the stages' results. */
static void check_twins(const struct flow_check *check, const struct op *loop)
{
    const struct op *yield = op_body(loop)->last;
    bool has_dot = false;

    FOR_EACH_OP(op, op_body(loop))
        has_dot |= op->opcode == OP_DOT;
    for (size_t i = 0; has_dot && i < yield->operands.count; i++) {
        for (size_t j = 0; j < i && is_live_tile(check, loop, i); j++) {
            if (op_operand(yield, i) == op_operand(yield, j) && is_live_tile(check, loop, j))
                report_construct(check->context, CONSTRUCT_TWIN_VARIABLES, loop->origin, NULL);
        }
    }
}

/* The result lies in L0C, and an operand or a bias in L1. */
static void check_for(struct flow_check *check, const struct op *loop)
{
    const struct block *body = op_body(loop);

    check_twins(check, loop);
    for (size_t i = 0; i < loop->results.count; i++) {
        const struct value *next = op_operand(body->last, i), *carried = body->args.items[1 + i];
        const struct value *first = op_operand(loop, 3 + i);
        const struct op *dot = dot_behind(next);
        bool accumulates = adds_dot_to(next, carried);

        check_replaced(check, loop, i);
        if (dot)
            check_inner_sums(check->context, next->op);
        if ((accumulates || is_made_by(next, OP_DOT)) &&
            (op_operand(dot, 0) == carried || op_operand(dot, 1) == carried))
            report_construct(check->context, CONSTRUCT_DOT_CHAIN_IN_FOR, next->op->origin, NULL);
        if (accumulates && value_repeats_a_row(first))
            report_construct(check->context, CONSTRUCT_ROW_AS_ACCUMULATOR, next->op->origin, NULL);
        else if (accumulates && value_is_zero(first) && has_operand_from(check, dot, carried))
            report_construct(check->context, CONSTRUCT_ACCUMULATOR_AS_OPERAND, next->op->origin,
                             NULL);
    }
}

/* The cube half is left with a copy of the tile, from L1 to L1. */
static void check_nested_branch(struct context *context, const struct op *branch)
{
    const struct op *loop = op_parent(branch);
    unsigned products = count_product_results(branch), tiles = 0;

    for (size_t i = 0; i < branch->results.count; i++)
        tiles += type_is_float(branch->results.items[i]->type) &&
                 branch->results.items[i]->type->shape.rank;
    if (products && tiles > products && loop->opcode == OP_FOR && op_parent(loop)->opcode == OP_FOR)
        report_construct(context, CONSTRUCT_MIXED_BRANCH_IN_NEST, branch->origin, NULL);
}

static void check_if(struct context *context, const struct op *branch)
{
    check_nested_branch(context, branch);
    for (unsigned side = 0; side < branch->region_count; side++) {
        for (size_t i = 0; i < branch->results.count; i++) {
            const struct op *dot = product_behind(op_operand(branch->regions[side].first->last, i));

            if (!dot)
                continue;
            report_construct(context, CONSTRUCT_DOT_FROM_BRANCH, dot->origin, NULL);
            /* Pipelining puts the branch on the vector core, where the product is not. */
            if (op_parent(branch)->opcode != OP_FOR)
                continue;
            if (dot->block == branch->block)
                report_construct(context, CONSTRUCT_BRANCH_ON_PRODUCT, branch->origin, NULL);
            else if (dot->block == op_parent(branch)->block)
                report_construct(context, CONSTRUCT_BRANCH_ON_OUTER_PRODUCT, branch->origin, NULL);
        }
    }
}

static bool is_bitcast(const struct value *value)
{
    return is_made_by(value, OP_TT_BITCAST) || is_made_by(value, OP_BITCAST);
}

static void check_dot(struct context *context, const struct op *dot)
{
    if (is_made_by(op_operand(dot, 0), OP_WHILE) || is_made_by(op_operand(dot, 1), OP_WHILE))
        report_construct(context, CONSTRUCT_DOT_IN_WHILE, dot->origin, NULL);
    if (is_bitcast(untransposed(op_operand(dot, 0))) ||
        is_bitcast(untransposed(op_operand(dot, 1))))
        report_construct(context, CONSTRUCT_BITCAST_OPERAND, dot->origin, NULL);
}

/* The back end finds no one memory for the two sides. */
static void check_store(struct context *context, const struct op *store)
{
    const struct op *choice = op_operand(store, 1)->op;

    if (choice && choice->opcode == OP_SELECT &&
        (!op_operand_type(choice, 0)->shape.rank || is_made_by(op_operand(choice, 0), OP_SPLAT)) &&
        !product_behind(op_operand(choice, 1)) != !product_behind(op_operand(choice, 2)))
        report_construct(context, CONSTRUCT_STORED_CHOICE, choice->origin, NULL);
}

static void check_op(void *data, struct op *op)
{
    struct flow_check *check = data;
    struct context *context = check->context;

    check->has_dot |= op->opcode == OP_DOT;
    if (op->opcode == OP_ATOMIC_CAS && !check->first_cas)
        check->first_cas = op;
    if (op->opcode == OP_WHILE)
        check_while(context, op);
    else if (op->opcode == OP_FOR)
        check_for(check, op);
    else if (op->opcode == OP_IF)
        check_if(context, op);
    else if (op->opcode == OP_DOT)
        check_dot(context, op);
    else if (op->opcode == OP_STORE)
        check_store(context, op);
}

void check_products(struct context *context, struct op *kernel)
{
    struct flow_check check = {.context = context,
                               .source =
                                   NEW_ARRAY(context, const struct value *, context->value_count),
                               .uses = NEW_ARRAY(context, unsigned, context->value_count),
                               .dot_uses = NEW_ARRAY(context, unsigned, context->value_count)};

    op_walk(kernel, count_uses, &check);
    op_walk(kernel, check_op, &check);
    /* The back end leaves a copy of it in the cube half, which has no UB. */
    if (check.has_dot && check.first_cas)
        report_construct(context, CONSTRUCT_CAS_BESIDE_DOT, check.first_cas->origin, NULL);
}
