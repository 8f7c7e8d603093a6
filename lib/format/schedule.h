/*
 * The schedule: the device plan with its synchronisation, as the model of the chip runs it.
 *
 * It is a header, the segments, the actions, and then text that they refer to by position. A
 * segment is a run of actions with no control flow in it; the host code says when each has ended.
 */
#pragma once

#include <stdint.h>

#include "format/causes.h"
#include "format/hardware.h"
#include "soc/timing.h"

enum {
    SCALAR_LINE_BYTES = 64, /* of the scalar unit's data cache */
    EVENT_IDS = 8,          /* for each ordered pair of pipes */
    FLAG_CAPACITY = 15,     /* sets that a flag can hold */
    MAX_LOOP_DEPTH = 256    /* above the IR's own limit on nesting */
};

/* X(id, name). */
#define ACTION_TABLE(X)                                                                    \
    X(WORK, "work")                                                                        \
    X(SET_EVENT, "set_flag")      /* on `pipe`, for `other_pipe` */                        \
    X(WAIT_EVENT, "wait_flag")    /* on `pipe`, for a set on `other_pipe` */               \
    X(BARRIER, "pipe_barrier")    /* `pipe` may be PIPE_ALL, as it may for a flag's set */ \
    X(SET_FLAG, "sync_block_set") /* once the earlier work on `pipe` has ended */          \
    X(WAIT_FLAG, "sync_block_wait")                                                        \
    X(LOCK, "sync_block_lock")                                                             \
    X(UNLOCK, "sync_block_unlock")                                                         \
    X(FREE_LOCK, "free_lock_var")                                                          \
    X(UNORDERED, "missing_sync") /* nothing guards the next step, from trip `lag` on */    \
    X(ENTER_LOOP, "enter_loop")                                                            \
    X(NEXT_TRIP, "next_trip")                                                              \
    X(END, "end")

enum action_kind {
#define X(id, name) ACTION_##id,
    ACTION_TABLE(X)
#undef X
    ACTION_KIND_COUNT
};

static inline const char *action_name(enum action_kind kind)
{
    static const char *const names[] = {
#define X(id, name) name,
        ACTION_TABLE(X)
#undef X
    };

    return names[kind];
}

enum action_trait {
    BY_USER = 1 << 0,         /* the kernel itself asks for this flag */
    HAS_DYNAMIC_ID = 1 << 1,  /* whose number comes with the trace */
    IS_UNIT_FLAG = 1 << 2,    /* an event that hands L0C over a block at a time */
    FIRST_CORE_ONLY = 1 << 3, /* the second vector core skips it */
    IS_DISCRETE = 1 << 4,
    IGNORES_MASK = 1 << 5,
    IS_HALVED = 1 << 6, /* each vector core moves half of what the trace says */
    WRITES_MEMORY = 1 << 7,
};

/* All but work. */
struct control {
    uint8_t kind, half, pipe, other_pipe;
    uint8_t traits;
    uint8_t mode;  /* of a flag: an enum flag_mode */
    uint8_t slots; /* an event is number id + trip % slots */
    uint8_t depth; /* of the loop whose trips those are */
    /*
     * The chip's compiler runs each stage of a pipelined loop for several trips at a time. Here the
     * stages stay in program order, and a wait is timed against the set of `lag` trips before.
     */
    uint16_t lag;
    uint16_t id; /* of the event, flag or lock */
};

struct place {
    uint32_t file; /* the position of its name in the text; 0 if `line` is one of the IR itself */
    uint32_t line;
};

struct action {
    struct control control;
    uint32_t name; /* in the text */
    struct place place;
    struct place signaller; /* for a wait that the compiler wrote: what it waits for */

    /* As in struct work. */
    uint16_t work;
    uint8_t dtype, fills_gaps;
    uint32_t site; /* 0 if it does not reach the kernel's tensors */
    uint32_t instructions, passes;
    uint64_t elements;

    uint32_t cause;
    /*
     * The elements of its result. Where pads_load(), the bytes of the tile; and of a transfer,
     * those of a row that is padded in UB, or 0.
     */
    uint32_t extent;
};

/* A fill with `other` ahead of a masked load. The chip skips it if the mask trims nothing. */
static inline bool pads_load(const struct action *action)
{
    return action->work == WORK_FILL && action->site;
}

static inline bool fills_l1(const struct action *action)
{
    return action->work == WORK_TRANSFER && action->control.half == HALF_CUBE &&
           action->control.pipe == PIPE_MTE2;
}

struct segment {
    uint32_t first, count;
};

struct schedule_header {
    struct timing timing;
    uint32_t core_type;
    uint32_t places;               /* for blocks, on the whole chip */
    uint32_t ai_cores;             /* cube cores, each with its vector cores, on the whole chip */
    uint32_t vector_cores;         /* of one block */
    uint32_t loops_on_core;        /* TRITON_ALL_BLOCKS_PARALLEL */
    uint32_t has_handshakes;       /* inject_block_all */
    uint32_t argument_lines;       /* that the scalar unit fetches as it starts a block */
    uint32_t last_axis_is_fastest; /* of the grid, as the compiler numbers blocks */
    uint32_t calls_library;        /* vector ops are routines that work from UB to UB */
    uint32_t segment_count;
    /*
     * 2 where an inject option has replaced an inserter: a second list of segments then has what
     * the inserter would have done, so that the option's cost can be told.
     */
    uint32_t version_count;
    uint32_t action_count, site_count, lock_count, text_size;

    struct place grid_place; /* where a program first asks which one it is */
    struct place pipeline_obstacle, sharing_obstacle; /* as in struct plan; line 0 for none */
    uint32_t pipeline_depth;                  /* that the loop would have without that line */
    uint32_t pipeline_reason, sharing_reason; /* in the text */
    uint64_t ub_needed, ub_capacity;
};
