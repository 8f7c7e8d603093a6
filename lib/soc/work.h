/* The kinds of work that a core does. Stored in blobs: see CODE_VERSION. */
#pragma once

/*
 * X(id, name): work that costs the same for each element. A chip's file gives the costs under
 * these names, and the pipe tells which way a transfer goes.
 */
/* clang-format off */
#define WORK_TABLE(X) \
    X(SCALAR,        "scalar")        /* arithmetic on addresses and other scalars */ \
    X(SCALAR_ACCESS, "scalar_access") /* global memory, an element at a time */ \
    X(SCALAR_LOOP,   "scalar_loop")   /* a tile op, an element at a time */ \
    X(TRANSFER,      "transfer")      /* to or from global memory */ \
    X(MOVE,          "move")          /* between on-chip memories */ \
    X(MATRIX,        "matrix") \
    X(FILL,          "fill")          /* and copies within UB */ \
    X(UNARY,         "unary")         /* also a binary op with a scalar operand */ \
    X(BINARY,        "binary") \
    X(DIVIDE,        "divide") \
    X(EXPONENTIAL,   "exponential")   /* exp, log and sqrt */ \
    X(ROUTINE,       "routine")       /* a library function of many instructions, such as erf */ \
    X(COMPARE,       "compare") \
    X(SELECT,        "select") \
    X(CAST,          "cast") \
    X(BROADCAST,     "broadcast") \
    X(TRANSPOSE,     "transpose") \
    X(REDUCE_LAST,   "reduce_last")   /* along the last axis */ \
    X(REDUCE,        "reduce")        /* along another; also a scan */ \
    X(REDUCE_INDEX,  "reduce_index")  /* argmax and argmin */ \
    X(GATHER,        "gather") \
    X(SORT,          "sort")
/* clang-format on */

enum work_kind {
#define X(id, name) WORK_##id,
    WORK_TABLE(X)
#undef X
    WORK_KIND_COUNT
};
