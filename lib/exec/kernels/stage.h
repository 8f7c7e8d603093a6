/* What stages are made of. Each ends in a call of the next, which the compiler makes a jump. */
#pragma once

#include "exec/kernels/registers.h"

enum {
    BLOCK_VECTORS = 8,
    BLOCK_LANES = BLOCK_VECTORS * VECTOR_LANES,
};

/* clang-format off */
#define STAGE_PARAMS const struct stage *stage, const struct ports *ports, size_t lane, \
    vector v0, vector v1, vector v2, vector v3, vector v4, vector v5, vector v6, vector v7
#define EACH_VECTOR(F, ...) \
    F(0, __VA_ARGS__), F(1, __VA_ARGS__), F(2, __VA_ARGS__), F(3, __VA_ARGS__), \
    F(4, __VA_ARGS__), F(5, __VA_ARGS__), F(6, __VA_ARGS__), F(7, __VA_ARGS__)
/* clang-format on */

typedef void vector_stage(STAGE_PARAMS);

/* Hands on F(k, ...) as vector k. */
#define NEXT(F, ...) \
    ((vector_stage *)stage[1].run)(stage + 1, ports, lane, EACH_VECTOR(F, __VA_ARGS__))
#define KEPT(k, unused) v##k
#define CLEARED(k, unused) ((vector){0})
#define BLOCK_OF(operand) ((void *)(ports->at[stage->operand.port] + lane * stage->operand.step))
#define DROP_ACCUMULATOR() \
    (void)v0, (void)v1, (void)v2, (void)v3, (void)v4, (void)v5, (void)v6, (void)v7

/* Vector k of a block in memory; and the one element that stands for all its lanes. */
#define READ_I32(k, block) (vector)((const unaligned_vector *)(block))[k]
#define READ_F32 READ_I32
#define READ_I1(k, block) widen_bytes((const bytes *)(block) + (k))
#define READ_HALVES(k, block) from_lower_half(((const halves *)(block))[k])
#define SPLAT_I32(element) (*(const I32_t *)(element) + (vector){0})
#define SPLAT_F32 SPLAT_I32
#define SPLAT_I1(element) ((I32_t) * (const I1_t *)(element) + (vector){0})

/*
 * An operand in memory, by its operand_kind. OPEN_kind finds its block, and kind(k, ...) is then
 * its vector k.
 */
#define OPEN_TILE(T, name, operand) const void *name = BLOCK_OF(operand)
#define TILE(k, T, name) READ_##T(k, name)

#define OPEN_FIXED(T, name, operand) const vector name = SPLAT_##T(ports->at[stage->operand.port])
#define FIXED(k, T, name) name

#define OPEN_IN_F16 OPEN_TILE
#define IN_F16(k, T, name) f16_to_f32(((const halves *)(name))[k])

#define OPEN_IN_BF16 OPEN_TILE
#define IN_BF16(k, T, name) (widen_halves(((const halves *)(name))[k]) << 16)

#define OPEN_ROW(T, name, operand)                              \
    const unsigned char *name = ports->at[stage->operand.port]; \
    const uint32_t *offsets = stage->offsets + (ports->first_lane + lane) / SEGMENT_LANES
#define SEGMENT_OF(k, name) ((name) + offsets[(k)*VECTOR_LANES / SEGMENT_LANES])
#define ROW(k, T, name) READ_I32((k) % (SEGMENT_LANES / VECTOR_LANES), SEGMENT_OF(k, name))

#define OPEN_COLUMN OPEN_ROW
#define COLUMN(k, T, name) SPLAT_I32(SEGMENT_OF(k, name))

/* clang-format off */
/* X(kind, ...) for the kinds that only f32 has. */
#ifdef f16_to_f32
#define F32_OPERAND_KINDS(X, ...) \
    X(IN_F16, __VA_ARGS__) X(IN_BF16, __VA_ARGS__) X(ROW, __VA_ARGS__) X(COLUMN, __VA_ARGS__)
#else
#define F32_OPERAND_KINDS(X, ...) X(IN_BF16, __VA_ARGS__) X(ROW, __VA_ARGS__) X(COLUMN, __VA_ARGS__)
#endif
/* clang-format on */

#define FORM(function) (stage_function *)(function)

/* op_stages.c */
extern const struct stage_row VARIANT(op_stages)[];
