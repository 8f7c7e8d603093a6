/*
 * The state of the cores. Nothing ticks: each instruction takes its start from the clocks of its
 * pipe and of what it waits for, and moves them on. Only one whose wait cannot be answered yet is
 * put in a queue, with all that comes behind it.
 */
#pragma once

#include "chip/queue.h"
#include "format/flags.h"
#include "format/shape.h"

enum {
    PIPE_DEPTH = 64, /* instructions that a pipe takes before the scalar pipe has to wait */
    FLAG_HISTORY = FLAG_CAPACITY + 1,
};

struct pipe_state {
    uint64_t started; /* its latest work */
    uint64_t free;    /* for the next instruction */
    uint64_t done;    /* with everything so far */
    bool was_idle;    /* when a load since its last set started: nothing hid that latency */
    struct queue held;
};

/* One bit. Sets and waits meet in the order in which they were issued. */
struct event {
    bool is_set;
    bool ends_round_trip;
    uint64_t time;
    uint64_t end; /* of the setter's work, which a unit flag does not wait for */
};

/* A counter, as the sets that no wait has taken, and the last few that one has. */
struct flag {
    struct queue sets;
    struct {
        uint64_t set, taken;
    } history[FLAG_HISTORY];
    uint64_t taken_count;
    const struct operation *lost; /* a set that found the counter full */
};

struct core {
    struct block_state *block;
    struct core_monitor *monitor; /* NULL except while a profile is made */
    unsigned number;
    /* The scalar pipe's queue holds the rest of the program, as far as the trace has come. */
    struct pipe_state pipes[PIPE_COUNT];
    unsigned held_pipes; /* a bit for each other pipe that has a queue */
    bool has_ended, may_go_on;
    /* When its first wait for a flag in this block ended, or 0; and how long it was idle there. */
    uint64_t first_flag, slack;

    /* The op library ping-pongs a dot's operands through two halves of L0A and L0B. */
    uint64_t l0_free[2];
    unsigned l0_half;

    uint64_t set_answered; /* when its latest flag was acknowledged, so that another can leave */
    uint32_t used_flags;
    struct flag flags[FLAG_COUNTERS];
    uint64_t trips[MAX_LOOP_DEPTH];
    struct event events[PIPE_COUNT][PIPE_COUNT][EVENT_IDS];
};

/* A barrier, while its cores arrive. */
struct meeting {
    uint64_t arrived, time;
};

/* A place for one block after another. */
struct block_state {
    struct model *model;
    unsigned core_mask; /* those that are simulated */
    bool has_news;      /* a flag was set that a stalled core has not looked at */
    bool has_ended_one; /* since its clocks were set back */
    uint64_t time;      /* at which the latest block ended */
    uint64_t overlap;   /* for which one half is still in that block, as the other starts a next */
    enum half late_half;
    struct meeting pairs[FLAG_COUNT];
    struct core cores[CORES_OF_BLOCK];
};

struct lock {
    uint64_t next_program, time;
};

/* What an operation took for its latest access, as the next is mostly the same. */
struct known_cost {
    struct trace_record access;
    uint32_t cycles;
};

/* As many places as can see each other: the whole chip, or one place of a host thread's own. */
struct model {
    const struct program *program;
    const struct segment *segments;
    bool is_whole_chip;
    bool forgives; /* flags have no limit, so that a time can be told where there would be a hang */
    uint64_t program_count;

    struct block_state *blocks;
    size_t block_count, block_capacity;
    struct trace_record *sites; /* the latest access of each; `is_access` is unset if none */
    struct known_cost *costs;   /* by operation */
    struct lock *locks;
    struct meeting meetings[HALF_COUNT][FLAG_COUNT];
    bool has_news; /* for another block */

    uint64_t round_trips;              /* as in struct tally */
    const struct operation *unordered; /* the first that ran */
    bool is_out_of_memory;
};

/* model.c */

/* Makes a model ready for a launch, with `version` of the program. It keeps its memory. */
MUST_USE bool model_start(struct model *model, const struct program *program, unsigned version,
                          bool is_whole_chip, uint64_t program_count);
void model_release(struct model *model);

/* Runs the trace's records on `block`, as far as they can go. */
void model_follow(struct model *model, struct block_state *block, const struct trace *trace);

/* Sets an idle block's clocks back to 0. */
void block_rewind(struct block_state *block);

/* core.c */

/* Gives the core its next instruction. */
void core_take(struct core *core, struct order *order);
/* Lets a stalled core look again. */
void core_resume(struct core *core);
void core_push(struct core *core, struct queue *queue, const struct order *order);

/* signals.c: each that returns false must be tried again after there is news. */
void signal_set_flag(struct core *core, const struct order *order, uint64_t time);
bool signal_wait_flag(struct core *core, const struct order *order);
bool signal_lock(struct core *core, const struct order *order);
void signal_unlock(struct core *core, const struct order *order);
bool signal_end(struct core *core);

/* The flags, by their position in core->flags, that a wait needs a set in. */
uint32_t flags_awaited(const struct core *core, const struct order *order);

static inline const struct control *control_of(const struct order *order)
{
    return &order->operation->action.control;
}

static inline const struct program *program_of(const struct core *core)
{
    return core->block->model->program;
}

static inline struct queue *backlog_of(struct core *core)
{
    return &core->pipes[PIPE_S].held;
}

static inline void advance(uint64_t *clock, uint64_t time)
{
    *clock = MAX_OF(*clock, time);
}
