#include "server/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"

enum {
    EXIT_GRACE_MS = 10000 /* for an idle worker to leave of its own accord */
};

/* ---- Ending ---- */

static void drop_handle(struct worker *worker)
{
    if (--worker->open_handles == 0)
        free(worker);
}

static void on_handle_closed(uv_handle_t *handle)
{
    drop_handle(handle->data);
}

static void on_port_closed(struct port *port)
{
    drop_handle(CONTAINER_OF(port, struct worker, port));
}

static void leave_workforce(struct worker *worker)
{
    if (!list_is_empty(&worker->in_workforce))
        worker->workforce->count--;
    list_remove(&worker->in_workforce);
    port_close(&worker->port);
}

static void on_grace_over(uv_timer_t *timer)
{
    struct worker *worker = timer->data;

    uv_process_kill(&worker->process, SIGKILL);
}

void worker_dismiss(struct worker *worker)
{
    worker->is_dismissed = true;
    leave_workforce(worker);
    if (worker->task)
        uv_process_kill(&worker->process, SIGKILL);
    else
        uv_timer_start(&worker->timer, on_grace_over, EXIT_GRACE_MS, 0);
}

static void on_timeout(uv_timer_t *timer)
{
    struct worker *worker = timer->data;

    worker->timed_out = true;
    worker_dismiss(worker);
}

/* Most likely it is dying already, and on_process_exit() will say of what. */
static void give_up_on(struct worker *worker)
{
    leave_workforce(worker);
    uv_process_kill(&worker->process, SIGKILL);
}

static void on_port_broken(struct port *port, const struct error *error)
{
    (void)error;
    give_up_on(CONTAINER_OF(port, struct worker, port));
}

static void explain_exit(const struct worker *worker, int64_t exit_code, int signal_number,
                         struct error *error)
{
    if (worker->task && worker->timed_out)
        error_set(error, STATUS_HANG, "the launch was stopped at its time-out of %g s",
                  worker->task->timeout_ms / 1e3);
    else if (worker->task && worker->is_dismissed)
        error_set(error, STATUS_CANCELLED, "the request was cancelled");
    else if (signal_number)
        error_set(error, STATUS_WORKER_DIED, "worker %d died of signal %d (%s)",
                  worker->process.pid, signal_number, strsignal(signal_number));
    else
        error_set(error, STATUS_WORKER_DIED, "worker %d exited with code %d", worker->process.pid,
                  (int)exit_code);
}

/* A task fails only now, so that its client knows that nothing still writes to its tensors. */
static void on_process_exit(uv_process_t *process, int64_t exit_code, int signal_number)
{
    struct worker *worker = process->data;
    struct workforce *workforce = worker->workforce;
    struct error error;

    explain_exit(worker, exit_code, signal_number, &error);
    if (!worker->is_dismissed || exit_code != 0) {
        workforce->deaths++;
        log_warning("%s", error.message);
    }
    leave_workforce(worker);
    uv_close((uv_handle_t *)&worker->timer, on_handle_closed);
    uv_close((uv_handle_t *)process, on_handle_closed);
    if (worker->task)
        task_fail(worker->task, &error);
    workforce->on_vacancy(workforce);
}

/* ---- Working ---- */

void worker_assign(struct worker *worker, struct task *task)
{
    struct error error;

    worker->serial++;
    if (task->type->start(task, worker, &error) != STATUS_OK) {
        task_fail(task, &error);
        return;
    }
    worker->task = task;
    task->worker = worker;
    if (task->timeout_ms)
        uv_timer_start(&worker->timer, on_timeout, task->timeout_ms, 0);
}

enum status worker_send(struct worker *worker, const Wire__Order *order,
                        const struct fd_list *attached, struct error *error)
{
    return port_send(&worker->port, worker->serial, &order->base, attached, error);
}

static void on_outcome(struct port *port, struct frame *frame)
{
    struct worker *worker = CONTAINER_OF(port, struct worker, port);
    struct workforce *workforce = worker->workforce;
    Wire__Outcome *outcome = frame->message;
    struct task *task = worker->task;

    if (outcome->ready) {
        snprintf(workforce->isa, sizeof workforce->isa, "%s", outcome->ready->isa);
        workforce->threads = outcome->ready->threads;
        return;
    }
    if (!task || frame->serial != worker->serial) {
        give_up_on(worker);
        return;
    }

    worker->task = NULL;
    uv_timer_stop(&worker->timer);
    list_remove(&worker->in_workforce);
    list_append(&workforce->workers, &worker->in_workforce);
    if (outcome->unfit)
        worker_dismiss(worker);
    task->type->finish(task, outcome);
    workforce->on_vacancy(workforce);
}

bool worker_find_slot(const struct worker *worker, const struct digest *key, uint32_t *out_slot)
{
    *out_slot = 0;
    for (uint32_t slot = 0; slot < WORKER_SLOTS; slot++) {
        if (worker->slots[slot].last_use &&
            memcmp(&worker->slots[slot].key, key, sizeof *key) == 0) {
            *out_slot = slot;
            return true;
        }
        if (worker->slots[slot].last_use < worker->slots[*out_slot].last_use)
            *out_slot = slot;
    }
    return false;
}

void worker_use_slot(struct worker *worker, const struct digest *key, uint32_t slot)
{
    worker->slots[slot].key = *key;
    worker->slots[slot].last_use = ++worker->slot_uses;
}

/* ---- Starting ---- */

static const struct port_type worker_port = {
    .incoming = &wire__outcome__descriptor,
    .on_frame = on_outcome,
    .on_broken = on_port_broken,
    .on_closed = on_port_closed,
};

/* A fresh program rather than a fork, so that it holds nothing of other users'. */
static int spawn_process(struct worker *worker, int socket_fd)
{
    char threads[16];
    char *args[] = {"npud", "--worker", threads, NULL};
    uv_stdio_container_t files[] = {
        [STDIN_FILENO] = {.flags = UV_IGNORE},
        [STDOUT_FILENO] = {.flags = UV_IGNORE},
        [STDERR_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [INHERITED_SOCKET_FD] = {.flags = UV_INHERIT_FD, .data.fd = socket_fd},
    };
    uv_process_options_t options = {.exit_cb = on_process_exit,
                                    .file = "/proc/self/exe", /* even if since upgraded */
                                    .args = args,
                                    .stdio_count = COUNT_OF(files),
                                    .stdio = files};

    snprintf(threads, sizeof threads, "%u", worker->workforce->threads_setting);
    return uv_spawn(worker->workforce->loop, &worker->process, &options);
}

/* Takes both ends of the socket and, on failure, frees the worker. */
static enum status start_worker(struct worker *worker, const int ends[2], struct error *error)
{
    uv_loop_t *loop = worker->workforce->loop;

    if (port_open(&worker->port, &worker_port, loop, ends[0], error) != STATUS_OK) {
        close(ends[1]);
        free(worker);
        return STATUS_UNAVAILABLE;
    }

    int result = spawn_process(worker, ends[1]);
    close(ends[1]);
    worker->process.data = worker;
    worker->open_handles = 2;
    if (result < 0) {
        port_close(&worker->port);
        uv_close((uv_handle_t *)&worker->process, on_handle_closed);
        return error_set(error, STATUS_REFUSED, "cannot start a worker: %s", uv_strerror(result));
    }
    uv_timer_init(loop, &worker->timer);
    worker->timer.data = worker;
    worker->open_handles++;
    return STATUS_OK;
}

enum status worker_spawn(struct workforce *workforce, uid_t uid, struct worker **out_worker,
                         struct error *error)
{
    struct worker *worker = malloc(sizeof *worker);
    int ends[2];

    if (!worker || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set(error, STATUS_REFUSED, "cannot start a worker: %s", strerror(errno));
        free(worker);
        return STATUS_REFUSED;
    }
    *worker = (struct worker){.workforce = workforce, .id = ++workforce->last_id, .uid = uid};
    TRY(start_worker(worker, ends, error));
    list_append(&workforce->workers, &worker->in_workforce);
    workforce->count++;
    *out_worker = worker;
    return STATUS_OK;
}
