/*
 * A launch. The worker that ran a client's last launch is its home: it has the client's memory
 * mapped, and needs only the changes. Any other worker is sent the whole, and becomes the home.
 */
#include <stdlib.h>

#include "server/requests.h"

struct launch_task {
    struct task task;
    struct client *client;
    Wire__Launch *request;
    const struct kernel *kernel;
};

/* How many programs the chip keeps resident. */
static unsigned cores_for(const struct kernel *kernel)
{
    return kernel->entry->artifact->summary->core_type == WIRE__SUMMARY__CORE_TYPE__AIV
               ? kernel->soc->vector_cores
               : kernel->soc->cube_cores;
}

static enum status send_order(const struct launch_task *launch, Wire__MemoryChanges *changes,
                              struct worker *worker, struct error *error)
{
    const struct cache_entry *entry = launch->kernel->entry;
    Wire__Order order = WIRE__ORDER__INIT;
    Wire__LaunchOrder body = WIRE__LAUNCH_ORDER__INIT;
    Wire__Launch request = *launch->request;
    struct fd_list files;

    request.changes = changes;
    space_lend_files(&launch->client->space, changes, &files);
    body.launch = &request;
    body.space = launch->client->id;
    body.cores = cores_for(launch->kernel);
    body.ir_name = launch->kernel->ir_name;
    if (!worker_find_slot(worker, &entry->key, &body.slot))
        body.blob = entry->artifact->blob;
    order.body_case = WIRE__ORDER__BODY_LAUNCH;
    order.launch = &body;

    TRY(worker_send(worker, &order, &files, error));
    worker_use_slot(worker, &entry->key, body.slot);
    return STATUS_OK;
}

static enum status start(struct task *task, struct worker *worker, struct error *error)
{
    struct launch_task *launch = CONTAINER_OF(task, struct launch_task, task);
    struct client *client = launch->client;
    struct arena arena = {0};

    if (client->home == worker->id)
        return send_order(launch, launch->request->changes, worker, error);

    client_leave_home(client);
    client->home = worker->id;
    Wire__MemoryChanges *whole = space_snapshot(&client->space, &arena);
    enum status status =
        whole ? send_order(launch, whole, worker, error) : error_out_of_memory(error);
    arena_release(&arena);
    return status;
}

static void finish(struct task *task, Wire__Outcome *outcome)
{
    struct launch_task *launch = CONTAINER_OF(task, struct launch_task, task);
    struct client *client = launch->client;
    Wire__Reply reply = WIRE__REPLY__INIT;

    /* Its changes reached no worker, so the home's copy is out of date. */
    if (!task->worker)
        client_leave_home(client);
    client->server->launches++;
    client->server->launches_failed += outcome->failure != NULL;
    reply.failure = outcome->failure;
    reply.report = outcome->report;
    client_reply(client, &reply);
    free(launch);
}

/* Workers rely on these checks. */
static enum status check_request(struct launch_task *launch, struct error *error)
{
    const Wire__Launch *request = launch->request;

    TRY(kernel_table_find(&launch->client->kernels, request->kernel, &launch->kernel, error));
    size_t param_count = launch->kernel->entry->artifact->summary->n_params;
    if (request->n_args != param_count)
        return error_set(error, STATUS_BAD_INPUT, "%zu arguments came for %zu parameters",
                         request->n_args, param_count);
    if (request->n_grid != 3)
        return error_set(error, STATUS_BAD_INPUT, "a grid has 3 sizes, not %zu", request->n_grid);
    if (request->device >= MAX_DEVICES)
        return error_set(error, STATUS_BAD_INPUT, "there is no device %u", request->device);
    return STATUS_OK;
}

void handle_launch(struct client *client, Wire__Launch *request)
{
    static const struct task_type type = {.start = start, .finish = finish};
    struct launch_task *launch = malloc(sizeof *launch);
    uint64_t usual_timeout_ms = client->server->settings->launch_timeout_seconds * 1000;
    struct error error;

    if (!launch) {
        client_leave_home(client);
        error_out_of_memory(&error);
        client_fail(client, &error);
        return;
    }
    *launch = (struct launch_task){.client = client, .request = request};
    task_init(&launch->task, &type, client->peer.uid);
    launch->task.preferred_worker = client->home;
    launch->task.timeout_ms = request->timeout_ms ? request->timeout_ms : usual_timeout_ms;
    client->task = &launch->task;

    if (check_request(launch, &error) == STATUS_OK)
        pool_submit(&client->server->pool, &launch->task);
    else
        task_fail(&launch->task, &error);
}
