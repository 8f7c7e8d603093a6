/* What a launch has overwritten: each chunk of an allocation is copied before its first write. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "exec/exec.h"

struct undo_log {
    pthread_mutex_t lock;
    _Atomic(struct saved_allocation *) *saved; /* by allocation; NULL until one is written to */
    const struct allocation *allocations;
    size_t allocation_count;
};

/* These two return false for want of memory. */
MUST_USE bool undo_open(struct undo_log *log, const struct launch *launch);

/* Any thread may call this. It ignores allocations that the launch did not have. */
MUST_USE bool undo_save(struct undo_log *log, size_t allocation, uint64_t offset, uint64_t size);

/* Both leave the log empty. */
void undo_roll_back(struct undo_log *log);
void undo_discard(struct undo_log *log);
