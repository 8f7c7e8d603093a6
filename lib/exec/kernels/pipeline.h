/*
 * A pipeline takes a block of lanes through a list of stages. The block is eight vector registers,
 * which each stage hands to the next as its arguments, so a value goes to memory only if it is
 * needed again later. The registers are the *accumulator*: one operand of a stage, and its result.
 */
#pragma once

#include <float.h>
#include <stdbool.h>

#include "base/poison.h"
#include "exec/kernels/lookahead.h"
#include "ir/eval.h"

enum {
    KERNEL_OPERANDS = 3,
    MAX_PORTS = UINT8_MAX + 1,
    MOST_EXACT_IN_F32 = 1 << FLT_MANT_DIG,
    SEGMENT_LANES = 16, /* that lie together, in an operand that is broadcast over short rows */
    /* A line is first folded into this many partial results, and those into a quarter. */
    LINE_PARTIALS = 64,
    FEW_LINE_PARTIALS = 16,
};

/* Whether f32 may round one of them. Poison has findings of its own, and may yet be discarded. */
static inline bool has_wide_dividend(const int32_t *values, size_t count)
{
    unsigned found = 0;

    for (size_t i = 0; i < count; i++)
        found |= (values[i] > MOST_EXACT_IN_F32 || values[i] < -MOST_EXACT_IN_F32) &&
                 values[i] != (int32_t)POISON_WORD;
    return found;
}

/*
 * out[i] = f(a[i], b[i], c[i]). If bit k of `fixed` is set, operand k has one element for all
 * lanes; at least one operand is not fixed. `out` may be an operand of its own size.
 */
typedef void map_kernel(void *out, const void *a, const void *b, const void *c, size_t count,
                        unsigned fixed);

/* For one divisor. It takes too long to work out for each block. */
struct reciprocal {
    int32_t divisor;
    uint32_t factor, shift;
};

/* A sum of f32 that takes a pipeline's blocks, which must all be whole, and come in order. */
struct running_sum {
    float *totals;        /* aligned to a cache line; it moves on as they are finished */
    size_t width, period; /* how many are in the making, and how many lanes go into those */
    size_t column, done;  /* how far into each of those two the next block is */
};

/* Where the stages find their other operands, and leave what has to be kept. */
struct ports {
    unsigned char *at[MAX_PORTS];
    bool is_streamed[MAX_PORTS];    /* as in struct kernels; then `at` is aligned to a cache line */
    uint64_t *wide_divisions;       /* gets the bit of each link that divides a wide dividend */
    struct reciprocal *reciprocals; /* by link: the latest that it has used; zeros at first */
    struct running_sum *sum;
    size_t first_lane; /* of those at the ports, in the whole tile */
};

/* How an operand lies in memory. Only the arithmetic of f32 takes more than the first two. */
enum operand_kind {
    OPERAND_TILE,
    OPERAND_FIXED, /* one element stands for all the lanes of a block */
    OPERAND_IN_F16,
    OPERAND_IN_BF16,
    OPERAND_ROW,    /* each segment of lanes is at its entry of the stage's `offsets` */
    OPERAND_COLUMN, /* the same, but one element stands for the segment */
    OPERAND_KIND_COUNT
};

/* A block's lanes begin `step` bytes further into the port for each lane before them. */
struct stage_operand {
    uint8_t port, step;
};

/* The true type has vectors in it, and so differs between the instruction sets. */
typedef void stage_function(void);

struct stage {
    stage_function *run;
    struct stage_operand in[KERNEL_OPERANDS], out; /* `in` leaves the accumulator out */
    uint8_t size;                                  /* of the elements of a copy */
    uint8_t fixed;                                 /* for the kernel of a call */
    uint8_t link;                                  /* which op of its chain this is */
    map_kernel *kernel;
    const uint32_t *offsets; /* in bytes, by segment of the whole tile */
};

/*
 * An op's stages, by the operand that is the accumulator, and then by the other's kind; or, if
 * there are two others, by which of them are fixed. A division of i32 needs a fixed divisor.
 */
struct stage_row {
    enum opcode opcode;
    int variant;
    enum dtype from, to;
    stage_function *forms[KERNEL_OPERANDS][OPERAND_KIND_COUNT];
};

/* One or more rows of `lanes`, rounded up to whole blocks. */
struct block_rows {
    size_t count, lanes, step_count;
    const struct port_step {
        size_t port;
        ptrdiff_t bytes;
    } * steps; /* from one row to the next */
};

struct pipeline_kernels {
    size_t block_lanes; /* a power of two */
    const struct stage_row *ops;
    stage_function *loads[DTYPE_COUNT], *stores[DTYPE_COUNT]; /* for the types of those ops */
    stage_function *f32_loads[OPERAND_KIND_COUNT];
    stage_function *narrowing_stores[DTYPE_COUNT]; /* of f32 as f16 or bf16, and of i32 as i8 */
    stage_function *alternate_loads[2]; /* of the first or the second of each pair of 32 bits */
    stage_function *square;             /* of f32 */
    stage_function *line_sum;           /* leaves FEW_LINE_PARTIALS totals for each line */
    stage_function *column_sums[4];     /* for a width of whole blocks, half of one, and so on */
    stage_function *copy;               /* from memory to memory */
    stage_function *call;               /* of a map kernel, which loses the accumulator */
    stage_function *end;

    /* Fetches `lines` of the lookahead with each block. */
    void (*run)(const struct stage *stages, struct ports *ports, const struct block_rows *rows,
                struct lookahead *lookahead, size_t lines);
};
