/* The executor, for its own parts. */
#pragma once

#include "exec/batch/batch.h"
#include "exec/checks/watches.h"
#include "exec/machine/machine.h"
#include "exec/thread_pool.h"

struct executor {
    struct turns turns;
    const struct kernels *kernels;
    unsigned thread_count;
    struct thread_pool *pool;
    struct machine *machines; /* one for each thread */
    struct batch *batches;    /* the same */
    struct outcome outcome;
    struct checks checks;
    struct extents extents[PARAM_BITS];
};

/* The two schedulers. Each runs the `total` programs that the machines have been set up for. */

/* Programs that do not wait for each other: each runs to its end, on any thread. */
MUST_USE enum status run_in_parallel(struct executor *executor, uint64_t total,
                                     struct error *error);

/* Programs that may: as many are resident as the chip has cores, and they take turns on one thread.
 */
MUST_USE enum status run_resident(struct executor *executor, uint64_t total, struct error *error);

/* checks/extents.c: after a run, fills executor->extents. */
void find_extents(struct executor *executor, const struct executable *executable,
                  const struct launch *launch);

/*
 * checks/replay.c: after a run in which programs may have raced, undoes it and runs it again, on
 * one thread and lane by lane, to find out.
 */
MUST_USE enum status examine_overlaps(struct executor *executor, uint64_t total,
                                      struct error *error);
