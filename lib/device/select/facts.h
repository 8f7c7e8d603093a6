/* What the chip's compiler can tell about each value. None of it depends on the options. */
#pragma once

#include "ir/ir.h"

#define UNKNOWN_STRIDE INT64_MIN

/* How a tile of offsets, pointers or mask bits varies. Its axes are those of the IR. */
struct pattern {
    axis_set varying;
    axis_set irregular;    /* the varying axes that have no stride; for a mask, no bounds */
    const int64_t *stride; /* by axis; NULL if none varies */
    uint64_t parameters;   /* as in struct work */
    bool is_known;
    bool is_range;    /* tl.arange plus scalars, which is all that a mask may compare */
    axis_set bounded; /* of a mask, the axes that it may cut short */
    axis_set starts_late, ends_late; /* those of them whose lower or upper bound is not constant */
    bool picks_one;                  /* of a mask: it tests a range for equality */
    bool is_digit;           /* a range's quotient or remainder by a constant that goes into it */
    bool is_opaque;          /* it is irregular for some other reason than that */
    bool is_full;            /* of a mask: constants alone show that it cuts nothing */
    const struct op *window; /* the tt.make_tensor_ptr that it comes from, or NULL */
};

/* The value of an integer, or the offset of a pointer, in its first lane. */
struct first_lane {
    uint64_t constant; /* the terms that are known, with their signs extended */
    bool is_exact;     /* there are no others */
    uint64_t last;     /* of them, what the adapter adds after all that are unknown */
};

enum hint {
    HINT_DISCRETE = 1 << 0,
    HINT_TWO_COPIES = 1 << 1,
    HINT_PAD_ONLY_K = 1 << 2,
    HINT_UNIQUE = 1 << 3,
};

/* The stores of every other element to one tensor. Two of them, and no more, may become one. */
struct store_pair {
    struct op *first, *last;
    unsigned count;
};

struct fact {
    struct pattern pattern;
    struct first_lane first;
    uint32_t uses, splat_uses;
    unsigned hints;
    unsigned cube_pieces; /* from hivm.tile_mix_cube_num, or 0 */
    bool feeds_dot;
    bool feeds_next_trip;   /* a for hands on what is computed from it without a dot */
    bool may_reach_cube;    /* not only vector instructions take it, and all that it becomes */
    unsigned expanded_rank; /* the most axes that tt.expand_dims gives it, or what it becomes */
    bool is_regrouped;      /* a reshape splits one of its axes, or one of what it becomes */
    bool is_flattened;      /* a reshape has joined axes of it, or of what it is computed from */
    bool is_viewed_early;   /* a loop's variable that is broadcast before it is updated */
    bool loses_strides;     /* a loop carries it in a buffer whose strides are not known */
    bool is_choice;         /* the result of an `if` that only picks one of two earlier values */
    bool is_guarded;        /* on 950, the result of an `if`, or of a loop that may make no trip */

    /* What it is computed from: a tile that a loop carries, and a scalar that this loop does. */
    bool follows_carried_tile, follows_carried_floats;
    const struct op *stepping_loop;

    const struct store_pair *pair; /* of the pointers of such a store, or NULL */
    struct fact *chain; /* towards the value that stands for an accumulator's whole chain */
    uint32_t chain_uses;
    bool has_dot, has_bias, leaves_l0c; /* of the chain */
};

/* By value id. */
struct fact *find_facts(struct context *context, struct op *kernel);
void find_accumulators(struct context *context, struct op *kernel, struct fact *facts);
void find_patterns(struct context *context, struct op *kernel, struct fact *facts);
void find_store_pairs(struct context *context, struct op *kernel, struct fact *facts);

/* The mask of an access, or NULL if it has none or constants show that it leaves out no lane. */
struct value *cutting_mask(const struct fact *facts, struct value *mask);

/* Regular pointers go through control flow as a base and strides; others as a tile of offsets. */
bool is_handed_on_as_tile(const struct fact *facts, const struct value *value);

/* The dot that `op` adds to another tile, as one instruction does; else NULL. */
struct op *fused_dot(const struct fact *facts, const struct op *op, struct value **out_addend);

/* Whether a value that control flow hands on is an accumulator that stays in L0C. */
bool stays_in_l0c(const struct fact *facts, const struct value *value);

/* The tile that a value of any type stands for: that of a block pointer is what it points to. */
const struct shape *value_shape(const struct value *value);

static inline bool op_is_dot(const struct op *op)
{
    return op && (op->opcode == OP_DOT || op->opcode == OP_DOT_SCALED);
}

static inline int64_t pattern_stride(const struct pattern *pattern, unsigned axis)
{
    return pattern->varying & AXIS(axis) ? pattern->stride[axis] : 0;
}
