/* A worker as the daemon sees it: a child process that runs one task at a time, for one uid. */
#pragma once

#include "base/hash.h"
#include "server/port.h"
#include "server/schedule/priority.h"
#include "server/schedule/task.h"
#include "server/worker/worker.h"

/* What all the workers of a daemon share. */
struct workforce {
    uv_loop_t *loop;
    const struct settings *settings;
    void (*on_task_end)(struct workforce *workforce, struct task *task); /* before it finishes */
    void (*on_vacancy)(struct workforce *workforce); /* a worker has become idle, or has gone */

    struct list workers; /* those that can be given tasks, the one idle for longest first */
    size_t count;
    uint64_t last_id;
    uint64_t deaths; /* that the daemon did not ask for */

    char isa[16]; /* empty until a worker has said */
    unsigned threads;
    bool lacks_sandbox; /* the kernel cannot confine them */
};

#define FOR_EACH_WORKER(worker, workforce) \
    FOR_EACH_ITEM(worker, &(workforce)->workers, struct worker, in_workforce)

struct worker {
    struct workforce *workforce;
    struct list in_workforce;
    uint64_t id;
    struct user *user;
    struct priority priority;

    struct task *task; /* NULL while idle */
    uint32_t serial;
    uint64_t idle_since; /* by uv_hrtime() */
    bool is_ready;
    bool is_retiring;  /* it goes after this task */
    bool is_dismissed; /* the daemon wants it gone */
    bool timed_out;

    uv_process_t process;
    struct port port;
    uv_timer_t timer;
    unsigned open_handles;

    struct {
        struct digest key;
        uint64_t last_use; /* 0 if empty */
    } slots[WORKER_SLOTS];
    uint64_t slot_uses;
};

MUST_USE enum status worker_spawn(struct workforce *workforce, struct user *user,
                                  struct worker **out_worker, struct error *error);

/* Starts a task on an idle worker. */
MUST_USE enum status worker_assign(struct worker *worker, struct task *task, struct error *error);

MUST_USE enum status worker_send(struct worker *worker, const Wire__Order *order,
                                 const struct fd_list *attached, struct error *error);

/* Lets an idle worker exit, and kills a busy one. Its task finishes once it has gone. */
void worker_dismiss(struct worker *worker);

/* Dismisses it as soon as it is idle. */
void worker_retire(struct worker *worker);

/* Finds the slot that holds a kernel, and says so; else the one that has been unused longest. */
bool worker_find_slot(const struct worker *worker, const struct digest *key, uint32_t *out_slot);
void worker_use_slot(struct worker *worker, const struct digest *key, uint32_t slot);
