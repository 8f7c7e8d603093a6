/* The parts of a core, and the kinds of work that they do. Stored in blobs: see CODE_VERSION. */
#pragma once

/* A mix kernel is two programs, each with its own copy of the control flow. */
enum half {
    HALF_CUBE,
    HALF_VECTOR,
    HALF_COUNT
};

/* X(id, name). Pipes run side by side, and each takes its instructions in order. */
#define PIPE_TABLE(X) \
    X(S, "S")         \
    X(MTE2, "MTE2")   \
    X(V, "V")         \
    X(MTE3, "MTE3")   \
    X(MTE1, "MTE1")   \
    X(M, "M")         \
    X(FIX, "FIX")

enum pipe {
#define X(id, name) PIPE_##id,
    PIPE_TABLE(X)
#undef X
    PIPE_COUNT,
    PIPE_ALL = PIPE_COUNT
};

/* X(id, name in the compiler's messages). */
#define MEMORY_TABLE(X) \
    X(UB, "ub")         \
    X(L1, "cbuf")       \
    X(L0C, "cc")        \
    X(WORKSPACE, "workspace") /* each program's own part of global memory */

enum memory_space {
#define X(id, name) MEMORY_##id,
    MEMORY_TABLE(X)
#undef X
    MEMORY_COUNT,
    ON_CHIP_MEMORY_COUNT = MEMORY_WORKSPACE
};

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
