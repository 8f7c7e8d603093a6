/*
 * The IR: ops in blocks in regions in ops, in SSA form, as in MLIR.
 *
 * There are no use lists. A pass replaces a value by pointing it at another, and op_operand()
 * follows the pointer.
 */
#pragma once

#include "ir/attr.h"
#include "ir/ops.h"

enum {
    MAX_NESTING = 200, /* of regions, types, attributes and calls; it bounds every recursion */
};

struct value {
    const struct type *type;
    struct op *op;       /* the op that defines it, or */
    struct block *block; /* the block whose argument it is */
    struct value *replacement;
    const char *name; /* of a block argument, if it has one */
    uint32_t id;
};

struct values {
    VECTOR_OF(struct value *);
};

struct block {
    struct op *first, *last;
    struct values args;
    struct block *next;
    struct region *region;
    struct origin origin;
    uint32_t index; /* scratch space for a pass */
    bool is_open;   /* the same */
};

struct blocks {
    VECTOR_OF(struct block *);
};

/* Control enters at the first block. */
struct region {
    struct block *first, *last;
    struct op *op;
};

struct op {
    enum opcode opcode;
    struct values operands, results;
    const struct attr *attrs;
    struct region regions[2];
    struct block *successors[2];
    uint8_t region_count, successor_count;
    struct op *previous, *next;
    struct block *block;
    struct origin origin;
};

/* The body may remove or move the op, and insert before it. */
#define FOR_EACH_OP(each, in_block)                          \
    for (struct op *each = (in_block)->first, *after_##each; \
         each && (after_##each = each->next, true); each = after_##each)

#define FOR_EACH_BLOCK(each, in_region) \
    for (struct block *each = (in_region)->first; each; each = each->next)

struct op *op_new(struct context *context, enum opcode opcode, struct origin origin);
void op_add_operand(struct context *context, struct op *op, struct value *operand);
struct value *op_add_result(struct context *context, struct op *op, const struct type *type);
struct region *op_add_region(struct op *op);

/* Hides any earlier attribute of that name. */
void op_set_attr(struct op *op, const char *name, struct attr *attr);
void op_set_integer(struct context *context, struct op *op, const char *name, int64_t integer);

/* An integer or boolean attribute, or `otherwise` if the op has none of that name. */
int64_t op_integer(const struct op *op, const char *name, int64_t otherwise);

/* Puts `op` in `block`, in front of `before` or else at the end. */
void op_insert(struct op *op, struct block *block, struct op *before);
void op_remove(struct op *op);
void op_move(struct op *op, struct block *block, struct op *before);

/* Removes an op of one result, and makes its users use `value`. */
void op_replace(struct op *op, struct value *value);

/* Removes `op`, and makes its users use `values`, one for each result. */
void op_replace_all(struct op *op, struct value *const *values);

struct value *value_new(struct context *context, const struct type *type);
struct block *block_new(struct context *context, struct origin origin);
struct value *block_add_arg(struct context *context, struct block *block, const struct type *type);
void region_append(struct region *region, struct block *block);

/* Calls `visit` on each op in `op`'s regions, an op's contents first. It may remove that op. */
void op_walk(struct op *op, void (*visit)(void *data, struct op *op), void *data);

/* The op of `block` that is `op` or holds it; the block's terminator, if there is none. */
struct op *op_within(struct op *op, const struct block *block);

/* Operands that control flow hands on: operand `first + i` becomes `to[i]`. */
struct flow {
    size_t first, count;
    struct value **to;
};

/* Fills `flows` and returns how many there are. Two flows share all their operands, or none. */
size_t op_flows(const struct op *op, struct flow flows[2]);

static inline struct value *value_resolve(struct value *value)
{
    while (value->replacement)
        value = value->replacement;
    return value;
}

static inline struct block *value_block(const struct value *value)
{
    return value->op ? value->op->block : value->block;
}

static inline struct value *op_operand(const struct op *op, size_t index)
{
    return op->operands.items[index] = value_resolve(op->operands.items[index]);
}

static inline const struct type *op_operand_type(const struct op *op, size_t index)
{
    return op_operand(op, index)->type;
}

/* The first result. */
static inline struct value *op_result(const struct op *op)
{
    return op->results.items[0];
}

static inline bool op_is(const struct op *op, unsigned traits)
{
    return op_table[op->opcode].traits & traits;
}

static inline const char *op_name(const struct op *op)
{
    return op_table[op->opcode].name;
}

static inline struct op *op_parent(const struct op *op)
{
    return op->block->region->op;
}

/* The first block of the first region. */
static inline struct block *op_body(const struct op *op)
{
    return op->regions[0].first;
}
