/* A launch: check the request, wait for its turn in its stream, and have a worker run it. */
#include "server/requests/launch.h"

#include "server/clients/quota.h"
#include "server/requests/cure.h"
#include "server/requests/launch_check.h"
#include "server/requests/requests.h"
#include "server/requests/retry.h"

static const struct job_type launch_type;

static const Wire__Launch *request_of(const struct launch_job *launch)
{
    return launch->job.request->launch;
}

/* ---- Running ---- */

/* How many programs the chip keeps resident. */
static unsigned cores_for(const struct kernel *kernel)
{
    return kernel_summary(kernel)->core_type == WIRE__SUMMARY__CORE_TYPE__AIV
               ? kernel->soc->vector_cores
               : kernel->soc->cube_cores;
}

static struct buffer *l2_of(const struct launch_job *launch)
{
    return &launch->job.client->l2[device_place(request_of(launch)->device)];
}

static enum status send_order(const struct launch_job *launch, Wire__MemoryChanges *changes,
                              struct worker *worker, struct error *error)
{
    const struct cache_entry *entry = launch->entry;
    struct client *client = launch->job.client;
    Wire__Order order = WIRE__ORDER__INIT;
    Wire__LaunchOrder body = WIRE__LAUNCH_ORDER__INIT;
    struct fd_list files;

    space_lend_files(&client->space, changes, &files);
    body.launch = launch->job.request->launch;
    body.changes = changes;
    body.space = client->id;
    body.cores = cores_for(launch->kernel);
    body.keeps_undo_log = kernel_summary(launch->kernel)->can_deadlock;
    body.l2 = (ProtobufCBinaryData){l2_of(launch)->size, (uint8_t *)l2_of(launch)->data};
    body.ir_name = launch->kernel->ir_name;
    if (!worker_find_slot(worker, &entry->key, &body.slot))
        body.blob = entry->artifact->blob;
    order.body_case = WIRE__ORDER__BODY_LAUNCH;
    order.launch = &body;

    TRY(worker_send(worker, &order, &files, error));
    worker_use_slot(worker, &entry->key, body.slot);
    mirrors_note_up_to_date(&client->mirrors, worker->id);
    return STATUS_OK;
}

static enum status start(struct task *task, struct worker *worker, struct error *error)
{
    struct launch_job *launch = CONTAINER_OF(task, struct launch_job, task);
    struct client *client = launch->job.client;
    Wire__MemoryChanges *changes;
    struct arena arena = {0};

    /* A dropped client's launches will be cancelled, and its address space may be invalid. */
    if (!port_is_open(&client->port))
        return error_cancelled(error);
    TRY(client_claim(client, request_of(launch)->device, task->device, error));

    enum status status = mirrors_catch_up(&client->mirrors, worker->id, &arena, &changes, error);
    if (status == STATUS_OK)
        status = send_order(launch, changes, worker, error);
    arena_release(&arena);
    return status;
}

static void explain_timeout(const struct task *task, struct error *error)
{
    const struct launch_job *launch = CONTAINER_OF(task, struct launch_job, task);
    uint64_t wanted = request_of(launch)->timeout_ms;
    uint64_t usual = (uint64_t)launch->job.client->server->settings.launch_timeout_seconds * 1000;

    error_set(error, STATUS_HANG, "the watchdog stopped the launch at its time-out of %g s%s",
              task->timeout_ms / 1e3,
              wanted == task->timeout_ms           ? ""
              : wanted || task->timeout_ms < usual ? " (user_launch_seconds)"
                                                   : " (launch_timeout_seconds)");
}

void launch_attempt(struct launch_job *launch, struct cache_entry *entry)
{
    struct client *client = launch->job.client;

    launch->entry = entry;
    launch->task.preferred_worker = client->mirrors.latest_worker;
    launch->task.preferred_device = client->floating_on;
    pool_submit(&client->server->pool, &launch->task);
}

/* For the first of its stream. */
static void begin(struct launch_job *launch)
{
    if (!retry_take_over(launch))
        launch_attempt(launch, launch->kernel->entry);
}

void launch_end(struct launch_job *launch, Wire__Failure *failure, Wire__Report *report)
{
    struct launch_job *previous = launch->previous, *next = launch->next;
    struct server *server = launch->job.client->server;
    struct kernel *kernel = launch->kernel;
    Wire__Reply reply = WIRE__REPLY__INIT;

    server->launches++;
    server->launches_failed += failure != NULL;
    launch->task.user->launches++;
    launch->job.client->is_owed_results |=
        launch->job.client->must_copy && !failure && request_of(launch)->n_args > 0;

    if (previous)
        previous->next = next;
    if (next)
        next->previous = previous;
    reply.failure = failure;
    reply.report = report;
    job_reply(&launch->job, &reply);
    kernel_unref(kernel);
    if (next && !previous)
        begin(next);
}

/* The pool has already freed the device: nothing of a hung launch outlasts its attempt. */
static void finish(struct task *task, Wire__Outcome *outcome)
{
    struct launch_job *launch = CONTAINER_OF(task, struct launch_job, task);
    bool is_hang = outcome->failure && outcome->failure->status == STATUS_HANG;
    struct buffer message = {0};
    Wire__Failure failure;
    Wire__Outcome final;

    if (task->device && is_hang)
        task->device->resets++;

    /* A hang by polling or by a spent budget. The watchdog's hangs have no report. */
    if (is_hang && outcome->report && !outcome->is_deadlock) {
        final = *outcome;
        failure = *outcome->failure;
        cure_describe_failure(outcome->failure, 0, &message);
        failure.message = message.failed ? failure.message : message.data;
        final.failure = &failure;
        outcome = &final;
    }
    if (!outcome->failure && !request_of(launch)->keeps_l2) {
        buffer_clear(l2_of(launch));
        buffer_append(l2_of(launch), outcome->l2.data, outcome->l2.len);
    }
    if (launch->retry)
        retry_after_attempt(launch->retry, outcome);
    else
        launch_end(launch, outcome->failure, outcome->report);
    buffer_release(&message);
}

/* ---- The job ---- */

static void cancel(struct job *job)
{
    struct launch_job *launch = CONTAINER_OF(job, struct launch_job, job);
    struct error error;

    if (launch->previous) {
        error_cancelled(&error);
        task_fail(&launch->task, &error);
    } else if (!launch->retry || !retry_cancel_compile(launch->retry)) {
        pool_cancel(&launch->task);
    }
}

static struct job_view view(const struct job *job)
{
    const struct launch_job *launch = CONTAINER_OF(job, struct launch_job, job);

    return (struct job_view){kernel_summary(launch->kernel)->name, &launch->task};
}

static const struct job_type launch_type = {"launch", cancel, view};

static struct launch_job *last_in_stream(const struct launch_job *launch)
{
    const struct list *jobs = &launch->job.client->jobs;
    const Wire__Launch *request = request_of(launch);

    for (struct list *at = launch->job.in_client.prev; at != jobs; at = at->prev) {
        struct job *job = CONTAINER_OF(at, struct job, in_client);

        if (job->type == &launch_type && job->request->launch->stream == request->stream &&
            job->request->launch->device == request->device)
            return CONTAINER_OF(job, struct launch_job, job);
    }
    return NULL;
}

/* ---- The request ---- */

static enum status find_devices(const struct client *client, uint32_t device, const struct soc *soc,
                                device_set *out_devices, struct error *error)
{
    const struct devices *pool = &client->server->pool.devices;

    TRY(client_find_devices(client, device, out_devices, error));
    const struct device *first = &pool->items[__builtin_ctzll(*out_devices)];
    for (size_t id = 0; id < pool->count; id++) {
        if (!device_takes(&pool->items[id], soc))
            *out_devices &= ~device_bit(&pool->items[id]);
    }
    if (!*out_devices)
        return error_set(
            error, STATUS_BAD_INPUT, "the kernel is for an %s, but %sdevice %u is an %s", soc->name,
            device == ANY_DEVICE ? "no device is one; " : "", first->id, first->soc->name);

    first = &pool->items[__builtin_ctzll(*out_devices)];
    *out_devices &= ~pool->drained;
    if (!*out_devices)
        return error_set(error, STATUS_REFUSED, "device %u is drained, and takes no new launches%s",
                         first->id, device == ANY_DEVICE ? "; nor does any other of its kind" : "");
    return client_keep_roomy(client, device, 0, out_devices, error);
}

enum status handle_launch(const struct call *call, struct error *error)
{
    static const struct task_type type = {start, explain_timeout, finish};
    const struct settings *settings = &call->client->server->settings;
    const Wire__Launch *request = call->request->launch;
    struct kernel *kernel;
    device_set devices;

    TRY(kernel_table_find(&call->client->kernels, request->kernel, &kernel, error));
    TRY(launch_check(request, kernel_summary(kernel), error));
    TRY(find_devices(call->client, request->device, kernel->soc, &devices, error));
    struct launch_job *launch = job_create(call, &launch_type, sizeof *launch, error);
    if (!launch)
        return error->status;

    launch->kernel = kernel_ref(kernel);
    task_init(&launch->task, &type, call->client->user);
    launch->task.devices = devices;
    launch->task.timeout_ms = request->timeout_ms
                                  ? request->timeout_ms
                                  : (uint64_t)settings->launch_timeout_seconds * 1000;
    launch->task.timeout_ms =
        MIN_OF(launch->task.timeout_ms, (uint64_t)settings->user_launch_seconds * 1000);
    launch->previous = last_in_stream(launch);
    if (launch->previous)
        launch->previous->next = launch;
    else
        begin(launch);
    return STATUS_OK;
}
