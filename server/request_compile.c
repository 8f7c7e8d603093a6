/* A compile: check the request, look in the cache, else ask a worker; then hand out a handle. */
#include <stdlib.h>
#include <string.h>

#include "server/cache/key.h"
#include "server/requests.h"
#include "wire/message.h"

struct compile_task {
    struct task task;
    struct cache_lookup lookup;
    struct client *client;
    Wire__Compile *request;
    const struct soc *soc;
};

static void reply_with_kernel(const struct compile_task *compile, struct cache_entry *entry,
                              bool cache_hit)
{
    struct client *client = compile->client;
    const struct soc *soc = compile->soc;
    Wire__Reply reply = WIRE__REPLY__INIT;
    Wire__Kernel kernel = WIRE__KERNEL__INIT;
    Wire__Chip chip = chip_from_soc(soc);
    struct error error;

    if (kernel_table_add(&client->kernels, entry, soc, compile->request->ir_name, &kernel.handle,
                         &error) != STATUS_OK) {
        client_fail(client, &error);
        return;
    }
    kernel.chip = &chip;
    kernel.summary = entry->artifact->summary;
    kernel.cache_hit = cache_hit;
    reply.kernel = &kernel;
    client_reply(client, &reply);
}

static enum status start(struct task *task, struct worker *worker, struct error *error)
{
    const struct compile_task *compile = CONTAINER_OF(task, struct compile_task, task);
    Wire__Order order = WIRE__ORDER__INIT;
    Wire__CompileOrder body = WIRE__COMPILE_ORDER__INIT;

    body.compile = compile->request;
    body.soc = (char *)compile->soc->name;
    body.soc_description = (char *)compile->soc->description;
    order.body_case = WIRE__ORDER__BODY_COMPILE;
    order.compile = &body;
    return worker_send(worker, &order, NULL, error);
}

static void finish(struct task *task, Wire__Outcome *outcome)
{
    struct compile_task *compile = CONTAINER_OF(task, struct compile_task, task);
    struct cache_entry *entry = NULL;
    struct error error;

    if (failure_to_error(outcome->failure, &error) == STATUS_OK) {
        entry = cache_add(&compile->client->server->cache, &compile->lookup.key, outcome->artifact);
        outcome->artifact = NULL;
        if (!entry)
            error_set(&error, STATUS_REFUSED, "npud could not keep the compiled kernel");
    }
    if (entry)
        reply_with_kernel(compile, entry, false);
    else
        client_fail(compile->client, &error);
    free(compile);
}

static void after_lookup(struct cache_lookup *lookup, struct cache_entry *entry)
{
    struct compile_task *compile = CONTAINER_OF(lookup, struct compile_task, lookup);

    if (!entry) {
        pool_submit(&compile->client->server->pool, &compile->task);
        return;
    }
    reply_with_kernel(compile, entry, true);
    free(compile);
}

static enum status check_limits(const Wire__Compile *request, struct error *error)
{
    if (request->ir.len > MAX_IR_BYTES)
        return error_set(error, STATUS_REFUSED, "the IR has %zu bytes, and the limit is %d",
                         request->ir.len, MAX_IR_BYTES);
    if (strlen(request->ir_name) > MAX_IR_NAME_BYTES)
        return error_set(error, STATUS_REFUSED, "the IR's name is over the limit of %d bytes",
                         MAX_IR_NAME_BYTES);
    if (request->n_options > MAX_OPTIONS)
        return error_set(error, STATUS_REFUSED, "there are %zu options, and the limit is %d",
                         request->n_options, MAX_OPTIONS);
    return STATUS_OK;
}

/* Finds the chip and the key. */
static enum status identify(struct compile_task *compile, struct options *options,
                            struct error *error)
{
    const Wire__Compile *request = compile->request;
    const char *soc_name = request->soc[0] ? request->soc : DEFAULT_SOC;

    TRY(check_limits(request, error));
    TRY(soc_find(&compile->client->server->socs, soc_name, &compile->soc, error));
    for (size_t i = 0; i < request->n_options; i++)
        TRY(options_assign(options, request->options[i], error));

    struct key_parts parts = {.ir = request->ir.data,
                              .ir_size = request->ir.len,
                              .soc = compile->soc,
                              .options = options,
                              .uid = compile->task.uid};
    return cache_key(&parts, &compile->lookup.key, error);
}

void handle_compile(struct client *client, Wire__Compile *request)
{
    static const struct task_type type = {.start = start, .finish = finish};
    struct compile_task *compile = malloc(sizeof *compile);
    struct options options = {0};
    struct error error;

    if (!compile) {
        error_out_of_memory(&error);
        client_fail(client, &error);
        return;
    }
    *compile =
        (struct compile_task){.lookup.done = after_lookup, .client = client, .request = request};
    task_init(&compile->task, &type, client->peer.uid);
    client->task = &compile->task;

    enum status status = identify(compile, &options, &error);
    options_release(&options);
    if (status != STATUS_OK) {
        task_fail(&compile->task, &error);
        return;
    }
    pool_warm_up(&client->server->pool, client->peer.uid);
    cache_find(&client->server->cache, &compile->lookup);
}
