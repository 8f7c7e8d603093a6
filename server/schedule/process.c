#include "server/schedule/process.h"

#include <errno.h>
#include <inttypes.h>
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
    if (--worker->open_handles > 0)
        return;
    priority_release(&worker->priority);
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
    priority_restore(&worker->priority);
    leave_workforce(worker);
    if (worker->task)
        uv_process_kill(&worker->process, SIGKILL);
    else
        uv_timer_start(&worker->timer, on_grace_over, EXIT_GRACE_MS, 0);
}

void worker_retire(struct worker *worker)
{
    worker->is_retiring = true;
    if (!worker->task)
        worker_dismiss(worker);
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
    priority_restore(&worker->priority);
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
        worker->task->type->explain_timeout(worker->task, error);
    else if (worker->task && worker->is_dismissed)
        error_cancelled(error);
    else if (signal_number == SIGSYS)
        error_set(error, STATUS_WORKER_DIED,
                  "worker %d made a system call that its sandbox forbids", worker->process.pid);
    else if (signal_number)
        error_set(error, STATUS_WORKER_DIED, "worker %d died of signal %d (%s)",
                  worker->process.pid, signal_number, strsignal(signal_number));
    else
        error_set(error, STATUS_WORKER_DIED, "worker %d exited with code %d", worker->process.pid,
                  (int)exit_code);
}

static struct task *take_task(struct worker *worker)
{
    struct task *task = worker->task;

    worker->task = NULL;
    task->worker = NULL;
    worker->workforce->on_task_end(worker->workforce, task);
    return task;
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
        user_warn(worker->user, "%s", error.message);
    }
    leave_workforce(worker);
    uv_close((uv_handle_t *)&worker->timer, on_handle_closed);
    uv_close((uv_handle_t *)process, on_handle_closed);
    if (worker->task)
        task_fail(take_task(worker), &error);
    workforce->on_vacancy(workforce);
}

/* ---- Working ---- */

enum status worker_assign(struct worker *worker, struct task *task, struct error *error)
{
    worker->serial++;
    TRY(task->type->start(task, worker, error));
    worker->task = task;
    task->worker = worker;
    uv_timer_start(&worker->timer, on_timeout, task->timeout_ms, 0);
    return STATUS_OK;
}

enum status worker_send(struct worker *worker, const Wire__Order *order,
                        const struct fd_list *attached, struct error *error)
{
    return port_send(&worker->port, worker->serial, &order->base, attached, error);
}

/* Only this first message can be trusted: the worker has yet to see anything of its user's. */
static void note_ready(struct worker *worker, const Wire__Ready *ready)
{
    struct workforce *workforce = worker->workforce;

    worker->is_ready = true;
    priority_set_threads(&worker->priority, ready->thread_ids, ready->n_thread_ids);
    snprintf(workforce->isa, sizeof workforce->isa, "%s", ready->isa);
    workforce->threads = ready->threads;
    if (ready->no_sandbox_because[0] && !workforce->lacks_sandbox)
        log_warning("workers run without a system call filter: %s", ready->no_sandbox_because);
    workforce->lacks_sandbox = ready->no_sandbox_because[0] != '\0';
}

static void on_outcome(struct port *port, struct frame *frame)
{
    struct worker *worker = CONTAINER_OF(port, struct worker, port);
    struct workforce *workforce = worker->workforce;
    Wire__Outcome *outcome = frame->message;

    if (outcome->ready && !worker->is_ready) {
        note_ready(worker, outcome->ready);
        return;
    }
    if (!worker->task || frame->serial != worker->serial) {
        give_up_on(worker);
        return;
    }

    struct task *task = take_task(worker);
    worker->idle_since = uv_hrtime();
    uv_timer_stop(&worker->timer);
    list_remove(&worker->in_workforce);
    list_append(&workforce->workers, &worker->in_workforce);
    if (outcome->unfit || worker->is_retiring)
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
    const struct settings *settings = worker->workforce->settings;
    char terms[64];
    char *args[] = {"npud", "--worker", terms, NULL};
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

    snprintf(terms, sizeof terms, "%u,%" PRId64 ",%d", settings_worker_threads(settings),
             settings->worker_memory_mib, settings->sandbox);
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
    worker->priority.pid = worker->process.pid;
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

enum status worker_spawn(struct workforce *workforce, struct user *user, struct worker **out_worker,
                         struct error *error)
{
    struct worker *worker = malloc(sizeof *worker);
    int ends[2];

    if (!worker || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set(error, STATUS_REFUSED, "cannot start a worker: %s", strerror(errno));
        free(worker);
        return STATUS_REFUSED;
    }
    *worker = (struct worker){.workforce = workforce,
                              .id = ++workforce->last_id,
                              .user = user,
                              .idle_since = uv_hrtime()};
    TRY(start_worker(worker, ends, error));
    list_append(&workforce->workers, &worker->in_workforce);
    workforce->count++;
    *out_worker = worker;
    return STATUS_OK;
}
