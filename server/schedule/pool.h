/*
 * The scheduler: gives tasks a worker and a device. Of the users whose tasks could start, the one
 * that has had the least time lately goes first. Workers start on demand and stay warm.
 */
#pragma once

#include "server/schedule/shares.h"

struct pool {
    struct workforce workforce;
    struct devices devices;
    struct shares shares;
    size_t busy_workers, max_workers;
    struct list waiting; /* users with queued tasks */
    bool is_dispatching, is_closed;
    uv_timer_t retirement; /* of idle workers */
    uv_timer_t patience;   /* of a user who awaits its own worker */
};

/* The settings are borrowed. After they change, call pool_reconfigure(). */
void pool_init(struct pool *pool, uv_loop_t *loop, const struct settings *settings);
void pool_reconfigure(struct pool *pool);

/* The task may finish before this returns. */
void pool_submit(struct pool *pool, struct task *task);

/* The task finishes with STATUS_CANCELLED: now, when its worker has gone, or when submitted. */
void pool_cancel(struct task *task);

void pool_set_drained(struct pool *pool, const struct device *device, bool is_drained);

/* Starts a worker for a user who has none, if there is room, ahead of the first launch. */
void pool_warm_up(struct pool *pool, struct user *user);

/* NULL if that worker has gone. */
struct worker *pool_find(struct pool *pool, uint64_t worker_id);

/* Dismisses every worker, and cancels whatever is submitted later. */
void pool_close(struct pool *pool);
