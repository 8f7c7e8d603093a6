/*
 * The adapter turns each access into a window of one tensor, by following its pointers back to a
 * parameter. These are the ways of making an address that it cannot follow.
 */
#include "device/constructs/constructs.h"
#include "ir/accessors.h"

/* What is known of a pointer, an offset or a mask. */
struct address_fact {
    const struct value *base; /* of a pointer: the parameter, or whatever else it starts from */
    bool is_affine;           /* made of scalars and ranges, by sums, products and bounds */
    const struct op *merge;   /* the `if` or `for` that an affine tile comes out of, or NULL */
};

struct address_check {
    struct context *context;
    struct address_fact *facts; /* by value id */
};

static struct address_fact *fact_of(const struct address_check *check, const struct value *value)
{
    return &check->facts[value->id];
}

static bool is_pointer(const struct type *type)
{
    return type->kind == ELEMENT_POINTER;
}

static bool keeps_affine(const struct op *op)
{
    switch (op->opcode) {
    case OP_CONSTANT:
    case OP_MAKE_RANGE:
    case OP_SPLAT:
    case OP_EXPAND_DIMS:
    case OP_BROADCAST:
    case OP_EXTSI:
    case OP_ADDI:
    case OP_SUBI:
    case OP_MULI:
    case OP_ADDPTR:
    case OP_CMPI:
        return !type_is_float(op_result(op)->type);
    case OP_ANDI:
        return op_result(op)->type->dtype == DTYPE_I1;
    default:
        return false;
    }
}

/* The facts of a value that nothing is known to lead to. */
static void start_facts(const struct address_check *check, const struct values *values)
{
    for (size_t i = 0; i < values->count; i++) {
        const struct value *value = values->items[i];

        *fact_of(check, value) = (struct address_fact){value, value->type->shape.rank == 0, NULL};
    }
}

static void derive_fact(const struct address_check *check, const struct op *op)
{
    struct address_fact *fact = fact_of(check, op_result(op));

    if (op->operands.count && is_pointer(op_operand_type(op, 0)) && op->opcode != OP_LOAD)
        fact->base = fact_of(check, op_operand(op, 0))->base;
    if (fact->is_affine || !keeps_affine(op))
        return;

    struct address_fact derived = {fact->base, true, NULL};
    for (size_t i = 0; i < op->operands.count; i++) {
        const struct address_fact *operand = fact_of(check, op_operand(op, i));

        if (!operand->is_affine)
            return;
        if (operand->merge && op->opcode != OP_CMPI)
            derived.merge = operand->merge;
    }
    *fact = derived;
}

static void check_if(const struct address_check *check, const struct op *op)
{
    for (size_t i = 0; i < op->results.count; i++) {
        const struct value *result = op->results.items[i];
        const struct address_fact *a = fact_of(check, op_operand(op->regions[0].first->last, i));
        const struct address_fact *b = fact_of(check, op_operand(op->regions[1].first->last, i));

        if (is_pointer(result->type)) {
            report_construct(check->context,
                             a->base == b->base ? CONSTRUCT_ADDRESS_FROM_BRANCH
                                                : CONSTRUCT_POINTER_CHOICE,
                             op->origin, NULL);
            fact_of(check, result)->base = a->base;
        } else if (result->type->shape.rank && a->is_affine && b->is_affine) {
            *fact_of(check, result) = (struct address_fact){result, true, op};
        }
    }
}

static void check_block(const struct address_check *check, const struct block *block);

static void check_for(const struct address_check *check, const struct op *loop)
{
    const struct block *body = op_body(loop);

    start_facts(check, &body->args);
    for (size_t i = 0; i < loop->results.count; i++)
        *fact_of(check, body->args.items[1 + i]) = *fact_of(check, op_operand(loop, 3 + i));
    check_block(check, body);
    for (size_t i = 0; i < loop->results.count; i++) {
        const struct value *result = loop->results.items[i];
        struct address_fact fact = *fact_of(check, op_operand(loop, 3 + i));

        fact.is_affine &= fact_of(check, op_operand(body->last, i))->is_affine;
        fact.merge = fact.is_affine && result->type->shape.rank ? loop : NULL;
        *fact_of(check, result) = fact;
    }
}

static void check_access(const struct address_check *check, const struct op *op)
{
    const struct op *merge = fact_of(check, op_operand(op, 0))->merge;
    size_t mask_index = op->opcode == OP_LOAD ? 1 : 2;

    if (merge)
        report_construct(check->context,
                         merge->opcode == OP_IF ? CONSTRUCT_ADDRESS_FROM_BRANCH
                                                : CONSTRUCT_ADDRESS_FROM_LOOP,
                         op->origin, NULL);
    if (op->opcode == OP_STORE && is_made_by(op_operand(op, 1), OP_DESC_LOAD))
        report_construct(check->context, CONSTRUCT_DESCRIPTOR_TO_POINTERS, op->origin, NULL);
    if (mask_index >= op->operands.count)
        return;

    const struct value *mask = op_operand(op, mask_index);
    if (!mask->op && mask->block->region->op->opcode == OP_FOR && mask->type->shape.rank &&
        fact_of(check, mask)->is_affine)
        report_construct(check->context, CONSTRUCT_MASK_FROM_LOOP, op->origin, NULL);
}

/* Triton itself casts pointers to bools into pointers to bytes, which the adapter expects. */
static void check_pointer_cast(struct context *context, const struct op *cast)
{
    enum dtype from = op_operand_type(cast, 0)->pointee->dtype;
    enum dtype to = op_result(cast)->type->pointee->dtype;

    if (dtype_size(from) != dtype_size(to))
        report_construct(context, CONSTRUCT_POINTER_WIDTH, cast->origin, NULL);
    else if (from != DTYPE_I1)
        report_construct(context, CONSTRUCT_POINTER_CAST, cast->origin, NULL);
}

static void check_op(const struct address_check *check, const struct op *op)
{
    const struct type *result = op->results.count ? op_result(op)->type : NULL;

    switch (op->opcode) {
    case OP_IF:
        check_if(check, op);
        break;
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC_RMW:
        check_access(check, op);
        break;
    case OP_SELECT:
        if (is_pointer(result))
            report_construct(check->context, CONSTRUCT_POINTER_CHOICE, op->origin, NULL);
        break;
    case OP_MAKE_BLOCK_PTR:
        for (unsigned axis = 0, rank = result->pointee->shape.rank; axis < rank; axis++) {
            if (value_is_zero(op_operand(op, 1 + rank + axis)))
                report_construct(check->context, CONSTRUCT_ZERO_STRIDE, op->origin, NULL);
        }
        break;
    case OP_TT_BITCAST:
        if (is_pointer(result) && is_pointer(op_operand_type(op, 0)))
            check_pointer_cast(check->context, op);
        break;
    case OP_RESHAPE:
    case OP_TRANS:
    case OP_JOIN:
    case OP_CAT:
    case OP_INT_TO_PTR:
    case OP_PTR_TO_INT:
        if (result->shape.rank && (is_pointer(result) || op->opcode == OP_PTR_TO_INT))
            report_construct(check->context, CONSTRUCT_POINTER_TILE_OP, op->origin, NULL);
        break;
    default:
        break;
    }
}

static void check_regions(const struct address_check *check, const struct op *op)
{
    for (unsigned i = 0; i < op->region_count; i++) {
        FOR_EACH_BLOCK(block, &op->regions[i]) {
            start_facts(check, &block->args);
            for (size_t a = 0; block != op->regions[i].first && a < block->args.count; a++) {
                if (is_pointer(block->args.items[a]->type))
                    report_construct(check->context, CONSTRUCT_POINTER_CHOICE, block->last->origin,
                                     NULL);
            }
            check_block(check, block);
        }
    }
}

static void check_block(const struct address_check *check, const struct block *block)
{
    FOR_EACH_OP(op, block) {
        start_facts(check, &op->results);
        if (op->opcode == OP_FOR)
            check_for(check, op);
        else if (op->region_count)
            check_regions(check, op);
        else if (op->results.count == 1)
            derive_fact(check, op);
        check_op(check, op);
    }
}

/* Whether two blocks have the same ops, but not all on the same tensors. */
static bool are_twins(const struct address_check *check, const struct op *a, const struct op *b)
{
    bool has_other_base = false;

    for (; a && b; a = a->next, b = b->next) {
        if (a->opcode != b->opcode || a->operands.count != b->operands.count)
            return false;
        for (size_t i = 0; i < a->operands.count; i++) {
            const struct value *one = op_operand(a, i), *other = op_operand(b, i);

            if (one->type != other->type)
                return false;
            has_other_base |=
                is_pointer(one->type) && fact_of(check, one)->base != fact_of(check, other)->base;
        }
    }
    return has_other_base;
}

/* The adapter merges twins into one block, whose pointers are then a choice. */
static void check_returns(const struct address_check *check, const struct op *kernel)
{
    const struct block *previous = NULL;

    FOR_EACH_BLOCK(block, &kernel->regions[0]) {
        if (block->last->opcode != OP_RETURN)
            continue;
        if (previous && are_twins(check, previous->first, block->first))
            report_construct(check->context, CONSTRUCT_TWIN_RETURNS, previous->last->origin, NULL);
        previous = block;
    }
}

void check_addresses(struct context *context, struct op *kernel)
{
    struct address_check check = {context,
                                  NEW_ARRAY(context, struct address_fact, context->value_count)};

    check_regions(&check, kernel);
    check_returns(&check, kernel);
}
