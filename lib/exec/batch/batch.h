/*
 * Runs consecutive programs as one, in the kernel's batched form. That works while they take the
 * same branches and have the same masks, and while no check has anything to say. At the first sign
 * of anything else the batch is abandoned, and its programs run one by one. So only that plain path
 * ever reports, and results and times are the same on both. An abandoned batch's stores are taken
 * back wherever the kernel also loads. Elsewhere they stay, as its programs will make them again.
 */
#pragma once

#include "exec/machine/views.h"

/* One for each thread. */
struct batch {
    alignas(UNSHARED_ALIGNMENT) struct frame frame;
    bool is_ready; /* the frame has had its prologue in this launch */
    bool is_abandoned;
    uint64_t pause, wait; /* in batches: how long to do without after the next failure, and now */
    size_t size;          /* in programs; 1 if the launch has no batches */

    /* What the programs have done. It takes effect only if the batch ends well. */
    struct trace *trace;
    struct buffer records, footprints;
    uint64_t moved;
    bool has_access_logs;
    struct buffer access_logs[MAX_BATCH_SIZE];
    struct buffer overwritten;
};

/* How many programs make a batch in this launch; 1 if it is to have none. */
uint64_t batch_size_for(const struct machine *machine, uint64_t programs_per_thread);

/* For a new launch, whose batches have that `size`. Fails for want of memory. */
MUST_USE bool batch_prepare(struct batch *batch, const struct executable *executable,
                            uint64_t size);
void batch_release(struct batch *batch);

/* Runs the batch that starts at machine->journal.program. If it fails, run its programs. */
bool batch_run(struct machine *machine, struct batch *batch);

/* Returns NULL, for a handler to return. */
const struct instruction *batch_abandon(struct machine *machine);

/* batch_log.c. These two take the place of tracing, and return false on abandoning the batch. */
bool batch_log_access(struct machine *machine, const struct instruction *access);
bool batch_log_record(struct machine *machine, struct trace_record record);

/* Fails for want of memory. */
MUST_USE bool batch_log_open(struct batch *batch);
void batch_log_commit(struct machine *machine, struct batch *batch);
void batch_log_roll_back(struct batch *batch);
