#include <stdlib.h>

#include "arguments.h"
#include "client.h"
#include "kernel.h"
#include "outcome.h"
#include "wire/message.h"

struct npu_launch {
    npu_kernel *kernel;
    Wire__Launch wire;
    struct stop_check stop;
    Wire__Reply *reply;   /* to the latest run, or NULL */
    struct buffer output; /* the reply's, with a terminator */
    uint32_t grid[3];
    uint64_t args[];
};

npu_status npu_launch_create(npu_kernel *kernel, npu_launch **out_launch)
{
    size_t arg_count = npu_kernel_param_count(kernel);
    npu_launch *launch = calloc(1, sizeof *launch + arg_count * sizeof launch->args[0]);

    *out_launch = launch;
    if (!launch)
        return public_status(error_out_of_memory(thread_error()));
    launch->kernel = kernel;
    wire__launch__init(&launch->wire);
    launch->wire.kernel = kernel->wire->handle;
    launch->wire.grid = launch->grid;
    launch->wire.n_grid = COUNT_OF(launch->grid);
    launch->wire.args = launch->args;
    launch->wire.n_args = arg_count;
    return NPU_OK;
}

void npu_launch_free(npu_launch *launch)
{
    if (!launch)
        return;
    message_free(launch->reply);
    buffer_release(&launch->output);
    free(launch);
}

void npu_launch_set_device(npu_launch *launch, unsigned device)
{
    launch->wire.device = device;
}

void npu_launch_set_strict(npu_launch *launch, bool strict)
{
    launch->wire.strict = strict;
}

void npu_launch_set_timeout(npu_launch *launch, uint64_t milliseconds)
{
    launch->wire.timeout_ms = milliseconds;
}

void npu_launch_set_stop_check(npu_launch *launch, npu_stop_check *should_stop, void *context)
{
    launch->stop = (struct stop_check){should_stop, context};
}

static const Wire__Report *latest_report(const npu_launch *launch)
{
    return launch->reply ? launch->reply->report : NULL;
}

static enum status run(npu_launch *launch, const npu_arg *args, size_t arg_count,
                       struct error *error)
{
    Wire__Request request = WIRE__REQUEST__INIT;

    TRY(check_device(launch->wire.device, error));
    TRY(arguments_encode(launch->kernel->wire->summary, args, arg_count, launch->args, error));

    request.body_case = WIRE__REQUEST__BODY_LAUNCH;
    request.launch = &launch->wire;
    enum status status = client_call_stoppable(launch->kernel->client, &request, launch->stop,
                                               &launch->reply, error);

    const Wire__Report *report = latest_report(launch);
    if (report)
        buffer_append(&launch->output, report->output.data, report->output.len);
    return status == STATUS_OK && launch->output.failed ? error_out_of_memory(error) : status;
}

npu_status npu_launch_run(npu_launch *launch, const uint32_t grid[3], const npu_arg *args,
                          size_t arg_count)
{
    message_free(launch->reply);
    launch->reply = NULL;
    buffer_clear(&launch->output);
    for (size_t axis = 0; axis < COUNT_OF(launch->grid); axis++)
        launch->grid[axis] = grid[axis];
    return public_status(run(launch, args, arg_count, thread_error()));
}

const char *npu_launch_output(const npu_launch *launch)
{
    return buffer_text(&launch->output);
}

bool npu_launch_has_report(const npu_launch *launch)
{
    return launch->output.size > 0 || npu_launch_finding_count(launch) > 0;
}

size_t npu_launch_finding_count(const npu_launch *launch)
{
    const Wire__Report *report = latest_report(launch);

    return report ? report->n_findings : 0;
}

static const Wire__Finding *finding_at(const npu_launch *launch, size_t index)
{
    const Wire__Report *report = latest_report(launch);

    return report && index < report->n_findings ? report->findings[index] : NULL;
}

const char *npu_launch_finding_rule(const npu_launch *launch, size_t index)
{
    const Wire__Finding *finding = finding_at(launch, index);

    return finding ? finding->rule : NULL;
}

const char *npu_launch_finding_source(const npu_launch *launch, size_t index)
{
    const Wire__Finding *finding = finding_at(launch, index);

    return finding && finding->source[0] ? finding->source : NULL;
}

const char *npu_launch_finding_message(const npu_launch *launch, size_t index)
{
    const Wire__Finding *finding = finding_at(launch, index);

    return finding ? finding->message : NULL;
}
