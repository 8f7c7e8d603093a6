/* A worker as the daemon sees it: a child process that runs one task at a time, for one uid. */
#pragma once

#include "base/hash.h"
#include "server/port.h"
#include "server/task.h"
#include "server/worker/worker.h"

/* What all the workers of a daemon share. */
struct workforce {
    uv_loop_t *loop;
    unsigned threads_setting;
    void (*on_vacancy)(struct workforce *workforce); /* a worker has become idle, or has gone */

    struct list workers; /* those that can be given tasks, the one idle for longest first */
    size_t count;
    uint64_t last_id;
    uint64_t deaths; /* that the daemon did not ask for */

    char isa[16]; /* empty until a worker has said */
    unsigned threads;
};

struct worker {
    struct workforce *workforce;
    struct list in_workforce;
    uint64_t id;
    uid_t uid;

    struct task *task; /* NULL while idle */
    uint32_t serial;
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

MUST_USE enum status worker_spawn(struct workforce *workforce, uid_t uid,
                                  struct worker **out_worker, struct error *error);

/* Starts a task on an idle worker. If it cannot start, it finishes at once. */
void worker_assign(struct worker *worker, struct task *task);

MUST_USE enum status worker_send(struct worker *worker, const Wire__Order *order,
                                 const struct fd_list *attached, struct error *error);

/* Lets an idle worker exit, and kills a busy one. Its task finishes once it has gone. */
void worker_dismiss(struct worker *worker);

/* Finds the slot that holds a kernel, and says so; else the one that has been unused longest. */
bool worker_find_slot(const struct worker *worker, const struct digest *key, uint32_t *out_slot);
void worker_use_slot(struct worker *worker, const struct digest *key, uint32_t slot);
