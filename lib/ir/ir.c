#include "ir/ir.h"

struct op *op_new(struct context *context, enum opcode opcode, struct origin origin)
{
    struct op *op = NEW(context, struct op);

    op->opcode = opcode;
    op->origin = origin;
    return op;
}

void op_add_operand(struct context *context, struct op *op, struct value *operand)
{
    PUSH(context, op->operands, operand);
}

struct value *op_add_result(struct context *context, struct op *op, const struct type *type)
{
    struct value *result = value_new(context, type);

    result->op = op;
    PUSH(context, op->results, result);
    return result;
}

struct region *op_add_region(struct op *op)
{
    struct region *region = &op->regions[op->region_count++];

    region->op = op;
    return region;
}

void op_set_attr(struct op *op, const char *name, struct attr *attr)
{
    attr->name = name;
    attr->next = op->attrs;
    op->attrs = attr;
}

void op_set_integer(struct context *context, struct op *op, const char *name, int64_t integer)
{
    op_set_attr(op, name, attr_new_integer(context, integer));
}

int64_t op_integer(const struct op *op, const char *name, int64_t otherwise)
{
    const struct attr *attr = attr_find(op->attrs, name);

    return attr_is_integer(attr) ? attr_integer(attr) : otherwise;
}

void op_insert(struct op *op, struct block *block, struct op *before)
{
    op->block = block;
    op->next = before;
    op->previous = before ? before->previous : block->last;
    *(op->previous ? &op->previous->next : &block->first) = op;
    *(before ? &before->previous : &block->last) = op;
}

void op_remove(struct op *op)
{
    *(op->previous ? &op->previous->next : &op->block->first) = op->next;
    *(op->next ? &op->next->previous : &op->block->last) = op->previous;
}

void op_move(struct op *op, struct block *block, struct op *before)
{
    op_remove(op);
    op_insert(op, block, before);
}

void op_replace(struct op *op, struct value *value)
{
    op_result(op)->replacement = value;
    op_remove(op);
}

void op_replace_all(struct op *op, struct value *const *values)
{
    for (size_t i = 0; i < op->results.count; i++)
        op->results.items[i]->replacement = values[i];
    op_remove(op);
}

struct value *value_new(struct context *context, const struct type *type)
{
    struct value *value = NEW(context, struct value);

    value->type = type;
    value->id = context->value_count++;
    return value;
}

struct block *block_new(struct context *context, struct origin origin)
{
    struct block *block = NEW(context, struct block);

    block->origin = origin;
    return block;
}

struct value *block_add_arg(struct context *context, struct block *block, const struct type *type)
{
    struct value *arg = value_new(context, type);

    arg->block = block;
    PUSH(context, block->args, arg);
    return arg;
}

void region_append(struct region *region, struct block *block)
{
    block->region = region;
    block->next = NULL;
    *(region->last ? &region->last->next : &region->first) = block;
    region->last = block;
}

void op_walk(struct op *op, void (*visit)(void *data, struct op *op), void *data)
{
    for (unsigned i = 0; i < op->region_count; i++) {
        FOR_EACH_BLOCK(block, &op->regions[i]) {
            FOR_EACH_OP(inner, block) {
                op_walk(inner, visit, data);
                visit(data, inner);
            }
        }
    }
}

static struct flow flow_into(size_t first, const struct values *to, size_t skipped)
{
    return (struct flow){first, to->count - skipped, to->count ? to->items + skipped : NULL};
}

/* A for loop's values go to its next trip, or to its results if there is none. */
static size_t for_flows(const struct op *loop, size_t first, struct flow flows[2])
{
    flows[0] = flow_into(first, &op_body(loop)->args, 1);
    flows[1] = flow_into(first, &loop->results, 0);
    return 2;
}

size_t op_flows(const struct op *op, struct flow flows[2])
{
    const struct op *parent = op_parent(op);

    switch (op->opcode) {
    case OP_FOR:
        return for_flows(op, 3, flows);
    case OP_WHILE:
        flows[0] = flow_into(0, &op_body(op)->args, 0);
        return 1;
    case OP_YIELD:
        if (parent->opcode == OP_FOR)
            return for_flows(parent, 0, flows);
        flows[0] =
            flow_into(0, parent->opcode == OP_WHILE ? &op_body(parent)->args : &parent->results, 0);
        return 1;
    case OP_CONDITION:
        flows[0] = flow_into(1, &parent->regions[1].first->args, 0);
        flows[1] = flow_into(1, &parent->results, 0);
        return 2;
    case OP_BR:
        flows[0] = flow_into(0, &op->successors[0]->args, 0);
        return 1;
    case OP_COND_BR:
        flows[0] = flow_into(1, &op->successors[0]->args, 0);
        flows[1] = flow_into(1 + flows[0].count, &op->successors[1]->args, 0);
        return 2;
    default:
        return 0;
    }
}

struct op *op_within(struct op *op, const struct block *block)
{
    while (op->block != block && op->opcode != OP_FUNC)
        op = op_parent(op);
    return op->block == block ? op : block->last;
}
