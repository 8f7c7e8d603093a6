/* A piece of work for a worker. Each kind of request embeds one in its own state. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/list.h"
#include "proto/worker.pb-c.h"

struct task;
struct worker;

struct task_type {
    /* Gives the worker its order. If this fails, nothing was sent. */
    enum status (*start)(struct task *task, struct worker *worker, struct error *error);

    /*
     * Called once however the task ends, and frees it. By then no worker is working on it. It may
     * take sub-messages from an outcome that has no failure.
     */
    void (*finish)(struct task *task, Wire__Outcome *outcome);
};

struct task {
    const struct task_type *type;
    uid_t uid;
    uint64_t preferred_worker; /* an id, or 0 */
    uint64_t timeout_ms;       /* from its start; 0 for none */

    bool is_cancelled;
    struct list in_queue;
    struct worker *worker; /* once started */
};

void task_init(struct task *task, const struct task_type *type, uid_t uid);

/* Finishes a task with a failure that did not come from a worker. */
void task_fail(struct task *task, struct error *error);
