#include "ir/builder.h"

#include "ir/accessors.h"

struct builder builder_before(struct context *context, struct op *op)
{
    return (struct builder){context, op->block, op, op->origin};
}

struct op *build_op(struct builder *builder, enum opcode opcode)
{
    struct op *op = op_new(builder->context, opcode, builder->origin);

    op_insert(op, builder->block, builder->before);
    return op;
}

struct value *build(struct builder *builder, enum opcode opcode, const struct type *type,
                    struct value *a, struct value *b, struct value *c)
{
    struct value *operands[] = {a, b, c};
    struct op *op = build_op(builder, opcode);

    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        if (operands[i])
            op_add_operand(builder->context, op, operands[i]);
    }
    return op_add_result(builder->context, op, type);
}

struct value *build_binary(struct builder *builder, enum opcode opcode, struct value *a,
                           struct value *b)
{
    return build(builder, opcode, a->type, a, b, NULL);
}

struct value *build_constant(struct builder *builder, const struct type *type, uint64_t bits)
{
    struct value *constant = build(builder, OP_CONSTANT, type, NULL, NULL, NULL);
    struct attr *attr = NEW(builder->context, struct attr);

    *attr = (struct attr){.kind = ATTR_NUMBER, .type = type, .bits = dtype_wrap(type->dtype, bits)};
    op_set_attr(constant->op, "value", attr);
    return constant;
}

struct value *build_scalar(struct builder *builder, enum dtype dtype, int64_t integer)
{
    return build_constant(builder, type_scalar(builder->context, dtype), (uint64_t)integer);
}

struct value *build_with(struct builder *builder, enum opcode opcode, struct value *x,
                         uint64_t bits)
{
    return build_binary(builder, opcode, x, build_constant(builder, x->type, bits));
}

struct value *build_range(struct builder *builder, uint32_t count)
{
    const struct type *type = type_tile(builder->context, DTYPE_I32, &(struct shape){1, {count}});
    struct value *range = build(builder, OP_MAKE_RANGE, type, NULL, NULL, NULL);

    op_set_integer(builder->context, range->op, "start", 0);
    op_set_integer(builder->context, range->op, "end", count);
    return range;
}

struct value *build_compare(struct builder *builder, enum opcode opcode, int predicate,
                            struct value *a, struct value *b)
{
    const struct type *type = type_tile(builder->context, DTYPE_I1, &a->type->shape);
    struct value *result = build(builder, opcode, type, a, b, NULL);

    op_set_integer(builder->context, result->op, "predicate", predicate);
    return result;
}

static struct value *build_change(struct builder *builder, enum opcode opcode, struct value *value,
                                  const struct type *type)
{
    return value->type == type ? value : build(builder, opcode, type, value, NULL, NULL);
}

struct value *build_cast(struct builder *builder, enum opcode opcode, struct value *value,
                         enum dtype dtype)
{
    return build_change(builder, opcode, value,
                        type_tile(builder->context, dtype, &value->type->shape));
}

struct value *build_reshape(struct builder *builder, struct value *value, const struct shape *shape)
{
    return build_change(builder, OP_RESHAPE, value,
                        type_reshaped(builder->context, value->type, shape));
}

struct value *build_broadcast(struct builder *builder, struct value *value,
                              const struct shape *shape)
{
    return build_change(builder, value->type->shape.rank ? OP_BROADCAST : OP_SPLAT, value,
                        type_reshaped(builder->context, value->type, shape));
}

struct value *build_swapped_axes(struct builder *builder, struct value *tile, unsigned a,
                                 unsigned b)
{
    struct shape shape = tile->type->shape;
    uint8_t order[MAX_RANK];

    for (unsigned axis = 0; axis < shape.rank; axis++) {
        order[axis] = (uint8_t)(axis == a ? b : axis == b ? a : axis);
        shape.extent[axis] = tile->type->shape.extent[order[axis]];
    }

    struct value *swapped = build(
        builder, OP_TRANS, type_reshaped(builder->context, tile->type, &shape), tile, NULL, NULL);
    set_transpose_order(builder->context, swapped->op, order);
    return swapped;
}

struct value *build_along(struct builder *builder, struct value *line, const struct shape *shape,
                          unsigned axis)
{
    struct shape upright = *shape;

    for (unsigned other = 0; other < shape->rank; other++)
        upright.extent[other] = other == axis ? shape->extent[axis] : 1;
    return build_broadcast(builder, build_reshape(builder, line, &upright), shape);
}

void copier_set(struct context *context, struct copier *copier, const struct value *original,
                struct value *copy)
{
    while (copier->copies.count <= original->id)
        PUSH(context, copier->copies, NULL);
    copier->copies.items[original->id] = copy;
}

struct value *copier_lookup(const struct copier *copier, struct value *value)
{
    struct value *copy = value->id < copier->copies.count ? copier->copies.items[value->id] : NULL;

    return copy ? copy : value;
}

static void copy_op(struct context *context, struct copier *copier, struct op *op,
                    struct block *const *blocks, struct block *into)
{
    struct op *copy = op_new(context, op->opcode, op->origin);

    copier->op_count++;
    copy->attrs = op->attrs;
    op_insert(copy, into, NULL);
    for (size_t i = 0; i < op->operands.count; i++)
        op_add_operand(context, copy, copier_lookup(copier, op_operand(op, i)));
    for (unsigned i = 0; i < op->successor_count; i++)
        copy->successors[copy->successor_count++] = blocks[op->successors[i]->index];
    for (unsigned i = 0; i < op->region_count; i++)
        copy_region(context, copier, &op->regions[i], op_add_region(copy));
    for (size_t i = 0; i < op->results.count; i++) {
        const struct value *result = op->results.items[i];
        copier_set(context, copier, result, op_add_result(context, copy, result->type));
    }
}

void copy_region(struct context *context, struct copier *copier, struct region *from,
                 struct region *to)
{
    struct blocks blocks = {0};

    FOR_EACH_BLOCK(block, from) {
        struct block *copy = block_new(context, block->origin);
        for (size_t i = 0; i < block->args.count; i++) {
            const struct value *arg = block->args.items[i];
            copier_set(context, copier, arg, block_add_arg(context, copy, arg->type));
        }
        region_append(to, copy);
        block->index = (uint32_t)blocks.count;
        PUSH(context, blocks, copy);
    }
    FOR_EACH_BLOCK(block, from) {
        FOR_EACH_OP(op, block)
            copy_op(context, copier, op, blocks.items, blocks.items[block->index]);
    }
}

void adopt_as_scope(struct op *scope, struct value *const *args)
{
    struct values *entry_args = &op_body(scope)->args;

    for (size_t i = 0; i < entry_args->count; i++)
        entry_args->items[i]->replacement = args[i];
    entry_args->count = 0;
    FOR_EACH_BLOCK(block, &scope->regions[0]) {
        block->region = &scope->regions[0];
        if (block->last->successor_count == 0)
            block->last->opcode = OP_YIELD;
    }
}

void splice_block(struct op *op, struct block *block)
{
    struct op *yield = block->last;

    op_remove(yield);
    FOR_EACH_OP(inner, block)
        op_move(inner, op->block, op);
    op_replace_all(op, yield->operands.items);
}
