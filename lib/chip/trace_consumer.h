/* Consumes one host thread's trace. */
#pragma once

#include "base/unshared.h"
#include "chip/model.h"
#include "chip/profiler/saved_traces.h"
#include "chip/tally.h"
#include "chip/waves.h"
#include "exec/exec.h"

enum {
    MAX_VERSIONS = 2,
    MAX_MEMO_ENTRIES = 64,
};

struct block_time {
    uint64_t cycles, overlap; /* as in struct block_state */
};

/* Most programs of a grid do just what another did, and so take as long. */
struct memo_entry {
    size_t start, size; /* of its records, in the trace consumer's history */
    struct block_time times[MAX_VERSIONS];
    uint64_t round_trips;
    uint64_t recalls; /* that the tally does not have yet */
};

struct trace_consumer {
    alignas(UNSHARED_ALIGNMENT) struct trace trace;
    const struct program *program;
    const struct launch *launch;
    struct waves waves;
    struct recording *recording; /* NULL unless the launch is profiled */

    bool has_started;    /* its models have, in this launch */
    bool is_mid_program; /* its models are, as that one was too long to wait for */
    struct model models[MAX_VERSIONS];
    uint64_t *cycles[MAX_VERSIONS]; /* for each place, of the programs that this thread ran */
    struct tally tally;
    struct memo_entry memo_entries[MAX_MEMO_ENTRIES];
    unsigned memo_entry_count, latest;
    struct buffer history; /* the precedents' records, then those of the program under way */
    size_t pending;        /* where the latter begin */
};

/* Cheap for a thread that then gets nothing to do. Fails for want of memory. */
MUST_USE bool trace_consumer_start(struct trace_consumer *consumer, const struct program *program,
                                   const struct launch *launch);

/* Completes the tally of one that has started. */
void trace_consumer_finish(struct trace_consumer *consumer);

/* Call this after a launch that failed: its cores may have stopped anywhere. */
void trace_consumer_release(struct trace_consumer *consumer);
