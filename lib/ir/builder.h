/* Makes new ops, and copies of old ones, at one place in a block. */
#pragma once

#include "ir/ir.h"

struct builder {
    struct context *context;
    struct block *block;
    struct op *before; /* NULL to append */
    struct origin origin;
};

/* Builds in front of `op`, with its origin. */
struct builder builder_before(struct context *context, struct op *op);

/* An op with no operands or results yet. */
struct op *build_op(struct builder *builder, enum opcode opcode);

/* An op of one result. Operands that are NULL are left out. */
struct value *build(struct builder *builder, enum opcode opcode, const struct type *type,
                    struct value *a, struct value *b, struct value *c);

/* An op whose result has the type of `a`. */
struct value *build_binary(struct builder *builder, enum opcode opcode, struct value *a,
                           struct value *b);

/* The same bits in every lane. */
struct value *build_constant(struct builder *builder, const struct type *type, uint64_t bits);
struct value *build_scalar(struct builder *builder, enum dtype dtype, int64_t integer);

/* A binary op whose second operand is a constant. */
struct value *build_with(struct builder *builder, enum opcode opcode, struct value *x,
                         uint64_t bits);

/* 0, 1, 2, ... as i32. */
struct value *build_range(struct builder *builder, uint32_t count);
struct value *build_compare(struct builder *builder, enum opcode opcode, int predicate,
                            struct value *a, struct value *b);

/* These return `value` itself if there is nothing to do. */
struct value *build_cast(struct builder *builder, enum opcode opcode, struct value *value,
                         enum dtype dtype);
struct value *build_reshape(struct builder *builder, struct value *value,
                            const struct shape *shape);
/* From a scalar, or from a tile of the same rank. */
struct value *build_broadcast(struct builder *builder, struct value *value,
                              const struct shape *shape);

struct value *build_swapped_axes(struct builder *builder, struct value *tile, unsigned a,
                                 unsigned b);

/* A tile of `shape` that holds the elements of `line` along `axis`. */
struct value *build_along(struct builder *builder, struct value *line, const struct shape *shape,
                          unsigned axis);

/* Which value stands in a copy for each value of the original. Others stand for themselves. */
struct copier {
    struct values copies; /* by id */
    size_t op_count;      /* how many ops it has copied */
};

void copier_set(struct context *context, struct copier *copier, const struct value *original,
                struct value *copy);
struct value *copier_lookup(const struct copier *copier, struct value *value);

/* Copies a region whose blocks all come after those that dominate them. */
void copy_region(struct context *context, struct copier *copier, struct region *from,
                 struct region *to);

/*
 * Makes the region of a function or a combiner into that of `scope`, an scf.execute_region: its
 * arguments become `args`, and what it returned is yielded.
 */
void adopt_as_scope(struct op *scope, struct value *const *args);

/* Moves the ops of `block` in front of `op`, and replaces `op` by what the block yields. */
void splice_block(struct op *op, struct block *block);
