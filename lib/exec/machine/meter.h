/*
 * Counts a program's work, and finds the loops that will not end. Work is reckoned from the
 * instructions, in nanoseconds of a typical host, so a verdict is the same on every machine.
 */
#pragma once

#include "exec/hang.h"
#include "exec/machine/repeats.h"

struct frame;
struct instruction;
struct machine;

enum {
    JUMP_WORK = 4
};

struct cost {
    uint64_t work;
    uint64_t tiles; /* instructions that work on a tile's elements */
};

/* The outermost loop that a task has gone round since the meter last began to watch. */
struct loop_note {
    const struct instruction *jump;
    uint64_t watch;
};

struct meter {
    const struct instruction *from; /* instructions from here on are not yet counted */
    struct cost spent;              /* since a program last ended */
    uint64_t alarm;                 /* the work at which to look again */
    struct cost at_last_tile;
    uint64_t deadline; /* once over budget, the loops are watched until then; else 0 */
    uint64_t watch;
    struct loop_note loop;
    enum hang_kind verdict;

    struct repeats alone;    /* of the task that is running, since it last gave way */
    struct repeats together; /* of all resident tasks, round by round */
    uint64_t memory_hash;    /* changes with memory while either is confirming */
};

struct cost instruction_cost(const struct instruction *instruction);

/* A program has ended, or the first is about to start. */
static inline void meter_restart(struct meter *meter)
{
    meter->spent = meter->at_last_tile = (struct cost){0};
    meter->deadline = 0;
    meter->watch++;
    repeats_restart(&meter->together, 0);
}

/* A task starts or resumes. */
static inline void meter_enter(struct meter *meter, const struct instruction *instruction)
{
    meter->from = instruction;
    meter->alarm = 0;
    repeats_restart(&meter->alone, meter->spent.work);
}

static inline bool meter_hashes_memory(const struct meter *meter)
{
    return meter->alone.phase == REPEATS_CONFIRMING || meter->together.phase == REPEATS_CONFIRMING;
}

/* Call this at a jump back, if the alarm is due or the task has polled. Sets the verdict. */
bool meter_finds_hang(struct machine *machine, const struct instruction *jump);

/* Gives a suspended task's state to `repeats`. */
void meter_add_state(const struct machine *machine, struct repeats *repeats,
                     const struct instruction *at, const struct frame *frame);

/* What a task does that is stuck in the loop that ends in `jump`. */
void meter_describe_loop(const struct machine *machine, const struct instruction *jump,
                         bool has_polled, struct blocked_wait *wait);

void meter_release(struct meter *meter);
