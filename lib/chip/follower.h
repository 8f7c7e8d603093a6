/* Consumes one host thread's trace. */
#pragma once

#include "chip/model.h"
#include "chip/profile/recording.h"
#include "chip/tally.h"
#include "exec/exec.h"

enum {
    MAX_VERSIONS = 2,
    REMEMBERED_PROGRAMS = 8,
};

/* Most programs of a grid do just what another did, and so take as long. */
struct memory_of_program {
    uint32_t count;
    uint64_t cycles[MAX_VERSIONS];
    uint64_t round_trips;
    uint64_t recalls; /* that the tally does not have yet */
    struct trace_record records[TRACE_CAPACITY];
};

struct follower {
    struct trace trace;
    const struct program *program;
    const struct launch *launch;
    uint64_t program_count;
    struct recording *recording; /* NULL unless the launch is profiled */

    bool has_started; /* its models have, in this launch */
    bool is_mid_program;
    struct model models[MAX_VERSIONS];
    uint64_t *cycles[MAX_VERSIONS]; /* for each place, of the programs that this thread ran */
    struct tally tally;
    struct memory_of_program remembered[REMEMBERED_PROGRAMS];
    unsigned remembered_count, latest;
};

/* Cheap for a thread that then gets nothing to do. Fails for want of memory. */
MUST_USE bool follower_start(struct follower *follower, const struct program *program,
                             const struct launch *launch, uint64_t program_count);

/* Completes the tally of one that has started. */
void follower_finish(struct follower *follower);

/* Call this after a launch that failed: its cores may have stopped anywhere. */
void follower_release(struct follower *follower);
