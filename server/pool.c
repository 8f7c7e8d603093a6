#include "server/pool.h"

#include "base/log.h"

static struct worker *worker_at(struct list *link)
{
    return CONTAINER_OF(link, struct worker, in_workforce);
}

/* The worker that the task prefers, or else the warmest of its user's. */
static struct worker *idle_worker_for(struct pool *pool, const struct task *task)
{
    struct list *workers = &pool->workforce.workers;
    struct worker *best = NULL;

    for (struct list *at = workers->prev; at != workers; at = at->prev) {
        struct worker *worker = worker_at(at);

        if (worker->task || worker->uid != task->uid)
            continue;
        if (worker->id == task->preferred_worker)
            return worker;
        if (!best)
            best = worker;
    }
    return best;
}

/* A worker is never passed on to another user; if need be, an idle one makes way. */
static bool make_room(struct pool *pool)
{
    struct list *workers = &pool->workforce.workers;

    if (pool->workforce.count < pool->max_workers)
        return true;
    for (struct list *at = workers->next; at != workers; at = at->next) {
        if (!worker_at(at)->task) {
            worker_dismiss(worker_at(at));
            return true;
        }
    }
    return false;
}

static void dispatch(struct workforce *workforce)
{
    struct pool *pool = CONTAINER_OF(workforce, struct pool, workforce);

    while (!list_is_empty(&pool->queue)) {
        struct task *task = CONTAINER_OF(pool->queue.next, struct task, in_queue);
        struct worker *worker = idle_worker_for(pool, task);
        struct error error;

        if (!worker && !make_room(pool))
            return;
        list_remove(&task->in_queue);
        if (worker || worker_spawn(workforce, task->uid, &worker, &error) == STATUS_OK)
            worker_assign(worker, task);
        else
            task_fail(task, &error);
    }
}

void pool_init(struct pool *pool, uv_loop_t *loop, size_t max_workers, unsigned threads)
{
    *pool = (struct pool){
        .workforce = {.loop = loop, .threads_setting = threads, .on_vacancy = dispatch},
        .max_workers = max_workers};
    list_init(&pool->workforce.workers);
    list_init(&pool->queue);
}

static void finish_cancelled(struct task *task)
{
    struct error error;

    list_remove(&task->in_queue);
    error_set(&error, STATUS_CANCELLED, "the request was cancelled");
    task_fail(task, &error);
}

void pool_submit(struct pool *pool, struct task *task)
{
    if (task->is_cancelled) {
        finish_cancelled(task);
        return;
    }
    list_append(&pool->queue, &task->in_queue);
    dispatch(&pool->workforce);
}

void pool_cancel(struct task *task)
{
    task->is_cancelled = true;
    if (task->worker)
        worker_dismiss(task->worker);
    else if (!list_is_empty(&task->in_queue))
        finish_cancelled(task);
}

void pool_warm_up(struct pool *pool, uid_t uid)
{
    struct list *workers = &pool->workforce.workers;
    struct worker *worker;
    struct error error;

    for (struct list *at = workers->next; at != workers; at = at->next) {
        if (worker_at(at)->uid == uid)
            return;
    }
    if (pool->workforce.count < pool->max_workers &&
        worker_spawn(&pool->workforce, uid, &worker, &error) != STATUS_OK)
        log_warning("%s", error.message);
}

struct worker *pool_find(struct pool *pool, uint64_t worker_id)
{
    struct list *workers = &pool->workforce.workers;

    for (struct list *at = workers->next; at != workers; at = at->next) {
        if (worker_at(at)->id == worker_id)
            return worker_at(at);
    }
    return NULL;
}

size_t pool_count_busy(const struct pool *pool)
{
    const struct list *workers = &pool->workforce.workers;
    size_t busy = 0;

    for (struct list *at = workers->next; at != workers; at = at->next)
        busy += worker_at(at)->task != NULL;
    return busy;
}

void pool_close(struct pool *pool)
{
    while (!list_is_empty(&pool->workforce.workers))
        worker_dismiss(worker_at(pool->workforce.workers.next));
}
