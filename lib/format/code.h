/*
 * Host code: the instructions of the tile machine, and the blob that holds them.
 *
 * An instruction runs over a `domain`. Each operand spans some of the domain's axes, and is the
 * same all along the others, so a broadcast or a splat takes no memory and no instruction, and a
 * scalar is an operand that spans none.
 *
 * A blob is a header, the parameters, the instructions, and then data that they refer to by
 * position. It is in the host's byte order, and only the build that wrote it reads it.
 */
#pragma once

#include <stdint.h>

#include "base/dtype.h"
#include "findings/rules.h"
#include "format/shape.h"
#include "format/summary.h"

enum {
    CODE_MAGIC = 0x6475706e, /* "npud" */
    /* Raise this when anything here changes, or a position in the op, dtype or math tables. */
    CODE_VERSION = 20,
    MAX_FRAME_SIZE = 1 << 30,
    MAX_SLOTS = 1 << 22,
    MAX_OPERANDS = 5,
    FRAME_ALIGNMENT = 64,
    NO_OWNER = -1, /* of an address that was in no allocation when it became a pointer */
    MAX_TASKS = 3, /* of a block: its cube core and its two vector cores */
    MAX_PLACE_DEPTH = 16,
    MAX_CHAIN_LENGTH = 48,
    MIN_RUN_PERIOD = 12, /* as in exec/machine/runs.h; shorter runs cost more than their lanes */
    MAX_BATCH_SIZE = 32,
    PROGRAM_AXIS = 1 << 0, /* of a value in batched code, as an axis_set */
    /* The second vector core's copy of a buffer lies this far after the first's. */
    BUFFER_DISTANCE = 1 << 27,
};

enum storage {
    STORAGE_NONE,
    /* The elements, in row-major order. An i1 is a byte. */
    STORAGE_DENSE,
    /*
     * Integers, as a base plus a stride for each axis, modulo their width. Where that is not all
     * there is to them, an i64 is added in each lane, along as few axes as possible.
     */
    STORAGE_INDEX,
    /* Booleans, as a box. Where that is not all there is to them, a byte in each lane is ANDed. */
    STORAGE_MASK,
    STORAGE_COUNT
};

/*
 * X(id, result, operands). Each operand is a word: the storages that it may have (d dense, i index,
 * m mask, - absent), then the axes that it must span: * all, 0 none, ? any, or a digit string in
 * brackets. A last letter may fix the type: b i1, w i32, l i64, or = that of the result.
 */
/* clang-format off */
#define INSTRUCTION_TABLE(X) \
    /* `variant` is the parameter's number, or the grid's axis. */ \
    X(PARAM,         "d0",      "") \
    X(PROGRAM_ID,    "d*w",     "") \
    X(GRID_SIZE,     "d0w",     "") \
    /* `data` holds the elements. */ \
    X(CONSTANT,      "d*",      "") \
    /* Copies between any storages, and repeats the operand along the axes that it lacks. */ \
    X(CONVERT,       "dim*",    "dim?=") \
    /* Applies `opcode` to each lane. */ \
    X(MAP,           "d*",      "d? d-? d-? d-?") \
    X(OWNER,         "d*w",     "d*l") \
    \
    /* `variant`, then one more in each lane. */ \
    X(RANGE,         "di*",     "") \
    /* a + b * `variant`, with b sign-extended. */ \
    X(INDEX_ADD,     "i*",      "di?= di?") \
    /* `opcode` is a multiplication or a left shift. */ \
    X(INDEX_SCALE,   "i*",      "i*= d0=") \
    /* `opcode` is a signed division or its remainder. See exec/machine/runs.h. */ \
    X(INDEX_DIVIDE,  "i[0]",    "i[0]= d0=") \
    /* `opcode` is an extension or a truncation. */ \
    X(INDEX_CAST,    "i*",      "i*") \
    /* Along one axis; `variant` is the predicate. */ \
    X(INDEX_COMPARE, "m[0]b",   "di? di?") \
    /* The domain is (programs, lanes). The batch is abandoned unless all get the same bounds. */ \
    X(COMMON_BOUND,  "m[1]b",   "di? di?") \
    X(MASK_AND,      "m*b",     "dm?b dm?b") \
    \
    /* `data` holds, for each axis of the result, the axis of the domain that it is. */ \
    X(TRANSPOSE,     "d*",      "d*=") \
    /* The domain is (outer, whole, part, inner), and `variant` the step from the i32 start. */ \
    X(SLICE,         "d[023]",  "d[013]= d0w") \
    X(INSERT,        "d[013]",  "d[023]= d0w") \
    X(GATHER,        "d[023]",  "d[013]= d[023]") \
    /* The domain is (pairs, 2). */ \
    X(JOIN,          "d[01]",   "d[0]= d[0]=") \
    /* The domain is (outer, length, inner); a scan's `variant` says to go backwards. */ \
    X(REDUCE,        "d[02]",   "d[012]=") \
    X(SCAN,          "d[012]",  "d[012]=") \
    /* The domain is (rows, length); `variant` says that the largest comes first. */ \
    X(SORT,          "d[01]",   "d[01]=") \
    /* The domain is (batch, m, k, n). The factors of an i32 sum may be i8. */ \
    X(DOT,           "d[013]",  "d[012] d[023] d[013]=") \
    /* The domain is (values, bins). */ \
    X(HISTOGRAM,     "d[1]",    "d[0] d-[0]b") \
    \
    /* Those above only compute; those below reach beyond the frame. */ \
    /* Address, owner, mask and values. `variant` says that a load is volatile, or an atomic's */ \
    /* kind. An atomic whose result is unused has none. */ \
    X(LOAD,          "d*",      "di?l d?w dm?b d?=") \
    X(STORE,         "-*",      "di?l d?w dm?b d?") \
    X(ATOMIC,        "d-*",     "di?l d?w dm?b d* d-*") \
    /* `data` holds the text, and a print's `variant` its print_style. */ \
    X(PRINT,         "-*",      "d-?") \
    X(ASSERT,        "-*",      "d?b") \
    /* Segment `variant` of the device plan ends here, perhaps in an op on this flag. */ \
    X(TRACE,         "-0",      "d-0") \
    /* An access's address and owner, and where its block pointer starts along axis `variant`. */ \
    X(CHECK_START,   "-*",      "di?l d?w d?w") \
    /* The lowest value of a loop variable that goes into an address. */ \
    X(CHECK_COUNTER, "-0",      "d*l") \
    \
    /* `variant` is a task_query. */ \
    X(TASK,          "d0l",     "") \
    /* The address of an on-chip buffer of `variant` bytes, which each such instruction has anew. */ \
    X(BUFFER,        "d0l",     "") \
    /* The operand is the flag, and `variant` its flag_mode. `data` names the pipe that waits. */ \
    X(SET,           "-0",      "d0l") \
    X(WAIT,          "-0",      "d0l") \
    /* `variant` is the lock. */ \
    X(LOCK,          "-0",      "") \
    X(UNLOCK,        "-0",      "") \
    /* A value crosses between the halves, through channel `variant`. */ \
    X(SEND,          "-*",      "d*") \
    X(RECEIVE,       "d*",      "") \
    /* `variant` is a place in the unsplit kernel, times MAX_PLACE_DEPTH, plus its depth in loops. */ \
    X(PLACE,         "-0",      "") \
    \
    /* `variant` is the instruction to go to. A batch is abandoned unless its conditions agree. */ \
    X(JUMP,          "-0",      "") \
    X(JUMP_UNLESS,   "-0",      "d*b") \
    X(END,           "-0",      "")
/* clang-format on */

enum instruction_kind {
#define X(id, result, operands) CODE_##id,
    INSTRUCTION_TABLE(X)
#undef X
    CODE_KIND_COUNT
};

/* The operands of a load, a store or an atomic. */
enum access_operand {
    ADDRESS,
    OWNER,
    MASK,
    VALUES, /* for a load, those of the lanes that are masked off */
    COMPARED,
};

/* The domain of a slice, an insert and a gather. */
enum slice_axis {
    OUTER,
    WHOLE,
    PART,
    INNER,
};

enum task_query {
    TASK_IS_CUBE,
    TASK_SUB_BLOCK,
};

/* What an instruction has beyond its meaning: for the checks of a program, and for its speed. */
enum code_trait {
    STEERS_ACCESS = 1 << 0,    /* its result is a term of an address */
    LEAVES_UNDEFINED = 1 << 1, /* a load with no value for the lanes that are masked off */
    ACQUIRES = 1 << 2,
    RELEASES = 1 << 3,
    UNSYNCHRONISED = 1 << 4, /* automatic sync between the halves is off for what follows */
    OF_BARRIER = 1 << 5,     /* a set or a wait that is part of a sync_block_all */
    IN_CHAIN = 1 << 6,       /* see exec/machine/chain.h */
    STARTS_CHAIN = 1 << 7,
    ENDS_CHAIN = 1 << 8,
    IS_TRANSIENT = 1 << 9,       /* nothing after its chain reads its result */
    DEPENDS_ON_MEMORY = 1 << 10, /* loaded values may decide where, or whether, an access goes */
    DIVIDES_IN_F32 = 1 << 11,    /* a board works out this quotient of i32 in f32 */
    CHECKS_DIVISOR = 1 << 12,    /* a remainder whose divisor is one number, which may be 0 */
    TAKES_ODDS = 1 << 13,        /* a slice in a chain, which starts at 1 and not at 0 */
    SPANS_PROGRAMS = 1 << 14,    /* an access of batched code whose first axis is the programs */
    LOCATES_WRITES = 1 << 15,    /* for a replay: it helps to decide where, or whether, writes go */
    CONSUMES_OPERAND = 1 << 16,  /* a reduction after which nothing reads its operand */
};

/* Whether an elementwise op in a chain may have an operand along just these axes. */
static inline bool chain_takes_axes(const struct shape *domain, axis_set axes)
{
    axis_set outer = shape_axes(domain) >> 2;

    return (axes & outer) == 0 || (axes & outer) == outer;
}

/* Whether a slice that starts at 0 or 1 takes one of each two neighbours, as one in a chain does.
 */
static inline bool is_slice_of_pairs(const struct shape *domain, int64_t step, enum dtype dtype)
{
    const uint32_t *extent = domain->extent;

    return extent[INNER] == 1 && extent[WHOLE] == 2 * (uint64_t)extent[PART] &&
           (step == 2 || extent[PART] == 1) && (dtype == DTYPE_F32 || dtype == DTYPE_I32);
}

/* What may stand among the loads of a chain, besides the instructions that only compute. */
static inline bool chain_may_pass(enum instruction_kind kind)
{
    return kind == CODE_LOAD || kind == CODE_CHECK_START || kind == CODE_CHECK_COUNTER;
}

enum print_style {
    PRINT_UNSIGNED,
    PRINT_SIGNED,
    PRINT_HEX,
    PRINT_LISTED = 1 << 2, /* with any of those: a tile is a list for each row */
    PRINT_PROBE = 1 << 3,  /* it prints nothing, but shows a variable to a replay */
    PROBE_ROLE_SHIFT = 4,  /* the bits from here on are a probe's role */
};

/* Bytes of the blob's data. Text is followed by a terminator, which `size` leaves out. */
struct code_span {
    uint32_t offset, size;
};

struct code_operand {
    uint16_t storage, dtype;
    axis_set axes;
    uint32_t slot;   /* which index or mask of the frame */
    uint32_t offset; /* of its elements, or its lanes, in the frame */
};

/* Which tensors' values pass through an instruction. A launch with absent tensors goes by this. */
struct value_flow {
    param_set sources;      /* were loaded to make its result, or what it writes or prints */
    param_set control;      /* were loaded to make its address, mask, condition or flag */
    param_set destinations; /* are written with its result; all, if that has any other use */
};

struct code_instruction {
    uint16_t kind, opcode;
    uint32_t line;
    uint32_t site; /* which of the device plan's accesses this is, or 0 */
    uint32_t traits;
    param_set params;   /* that an access may go through; none if it stays on the chip */
    param_set steering; /* whose values help to decide where, and whether, it goes */
    struct value_flow flow;
    struct code_span file;   /* empty if `line` is a line of the IR itself */
    struct code_span domain; /* a struct shape */
    struct code_span data;
    int64_t variant;
    struct code_operand result, operands[MAX_OPERANDS];
};

struct code_param {
    struct code_span name;
    uint64_t is_pointer;
};

/* How the programs of a launch are to be run. */
struct code_rules {
    uint32_t core_type;
    uint32_t task_count;    /* in a block: the whole, or the cube's and one or two vector cores' */
    uint32_t deals_in_turn; /* core c runs blocks c, c + cores, ...; else a free core the next */
    uint32_t allows_races;  /* a data race is a finding, and no error */
    uint32_t prints_all_digits;
    uint32_t has_debug_program; /* only that one prints */
    uint32_t debug_program[4];  /* its ids; the last is padding */
    rule_set silenced;
    uint64_t loop_budget_ms; /* of scalar work with no tile work in between */
    uint64_t work_budget_ms; /* of any work in one program */
};

struct code_header {
    uint32_t magic, version;
    uint32_t param_count, instruction_count, data_size;
    /*
     * The instructions before the one at `program_start` give the same results in every program
     * of a launch. They stop at an END, and run once for each frame.
     */
    uint32_t program_start;
    uint32_t frame_size;
    uint32_t slot_count;       /* for indexes and masks */
    struct code_span schedule; /* see format/schedule.h */
    struct code_span batched;  /* another blob, which runs several programs as one; or empty */
    uint32_t batch_size;       /* how many this one runs as one */
    struct code_rules rules;
};

/* The bytes that one lane of an operand takes in the frame. */
static inline size_t storage_lane_size(enum storage storage, enum dtype dtype)
{
    return storage == STORAGE_INDEX ? sizeof(int64_t) : dtype_size(dtype);
}
