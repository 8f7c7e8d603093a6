/*
 * What each elementwise op means for one element, written for clarity and not for speed.
 * Constant folding uses it, the executor falls back on it, and the vector kernels are held to it.
 *
 * MLIR leaves some results undefined. Here nothing traps:
 *     x / 0 has all bits set, and x % 0 is x;
 *     the most negative number / -1 is itself, with remainder 0;
 *     a shift by the width or more gives 0, or copies of the sign;
 *     a float that is out of an integer type's range saturates at 32 or 64 bits and is then cut to
 *     the type's width, and NaN becomes 0.
 */
#pragma once

#include "base/dtype.h"
#include "ir/ops.h"

struct op;

enum {
    MAX_LANE_OPERANDS = 4
};

struct lane_op {
    enum opcode opcode;
    /* A predicate, a rounding, propagateNan, host.offset's scale or host.math's function. */
    int64_t variant;
    enum dtype operands[MAX_LANE_OPERANDS];
    enum dtype result;
};

/* Describes an elementwise op. Those with more operands than a lane_op holds do not verify. */
struct lane_op lane_op_of(const struct op *op);

/* Takes and gives bits. An op that is not elementwise, or that deals in pointers, gives 0. */
uint64_t eval_lane(const struct lane_op *op, const uint64_t operands[MAX_LANE_OPERANDS]);

/* The op that an atomic applies to the old value and the new, or OP_COUNT if there is none. */
enum opcode atomic_opcode(enum atomic_kind kind, enum dtype dtype);

/* What an atomic leaves in memory. `compared` is for ATOMIC_CAS. */
uint64_t eval_atomic(enum atomic_kind kind, enum dtype dtype, uint64_t old, uint64_t value,
                     uint64_t compared);

/* Truncates toward zero, by the rule above. */
uint64_t float_to_integer(double value, enum dtype dtype, bool is_signed);
