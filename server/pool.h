/* Hands tasks to workers in the order that they came. Workers start on demand and stay warm. */
#pragma once

#include "server/process.h"

struct pool {
    struct workforce workforce;
    size_t max_workers;
    struct list queue;
};

void pool_init(struct pool *pool, uv_loop_t *loop, size_t max_workers, unsigned threads);

/* The task may finish before this returns. */
void pool_submit(struct pool *pool, struct task *task);

/* The task finishes with STATUS_CANCELLED: now, when its worker has gone, or when submitted. */
void pool_cancel(struct task *task);

/* Starts a worker for a user who has none, if there is room, ahead of the first launch. */
void pool_warm_up(struct pool *pool, uid_t uid);

/* NULL if that worker has gone. */
struct worker *pool_find(struct pool *pool, uint64_t worker_id);
size_t pool_count_busy(const struct pool *pool);

/* Dismisses every worker. Cancel the tasks first. */
void pool_close(struct pool *pool);
