#include "launch.h"

#include <limits.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "arguments.h"
#include "client.h"
#include "kernel.h"
#include "outcome.h"
#include "profile/spool.h"
#include "socket_copy.h"
#include "tensors.h"
#include "trace/traced_launches.h"
#include "wire/message.h"

struct npu_launch {
    npu_kernel *kernel;
    Wire__Launch wire;
    struct stop_check stop;
    struct ticket ticket;
    bool is_pending;
    struct list in_client; /* while it is pending */
    struct tensor_notes notes;
    npu_advice advice;
    uint32_t given_advice; /* by all its runs */
    struct copied copied;
    Wire__Reply *reply;   /* to the latest run, or NULL */
    struct buffer output; /* the reply's, with a terminator */
    npu_profiling profiling;
    Wire__ProfileRequest profile;
    char spool[SPOOL_PATH_SIZE]; /* empty unless the program runs under `npuctl profile` */
    bool is_for_spool;           /* the latest run is */
    npu_trace *trace;
    struct traced_launch *traced; /* the pending run, if it is traced */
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
    ticket_init(&launch->ticket);
    wire__launch__init(&launch->wire);
    launch->wire.kernel = kernel->wire->handle;
    launch->wire.grid = launch->grid;
    launch->wire.n_grid = COUNT_OF(launch->grid);
    launch->wire.args = launch->args;
    launch->wire.n_args = arg_count;
    launch->wire.has_chunk_states = true;
    spool_find(launch->spool);
    return NPU_OK;
}

/* The calling thread's error is left alone: it may be why the launch is being freed. */
static void abandon(npu_launch *launch)
{
    struct error latest = *thread_error();

    launch->stop.should_stop = NULL;
    npu_launch_cancel(launch);
    npu_launch_wait(launch, NO_TIMEOUT);
    *thread_error() = latest;
}

void npu_launch_free(npu_launch *launch)
{
    if (!launch)
        return;
    if (launch->is_pending)
        abandon(launch);
    buffer_release(&launch->copied.spans);
    tensor_notes_release(&launch->notes);
    message_free(launch->reply);
    buffer_release(&launch->output);
    free(launch);
}

void npu_launch_set_device(npu_launch *launch, unsigned device)
{
    launch->wire.device = device;
}

void npu_launch_set_stream(npu_launch *launch, unsigned stream)
{
    launch->wire.stream = stream;
}

void npu_launch_set_strict(npu_launch *launch, bool strict)
{
    launch->wire.strict = strict;
}

void npu_launch_set_retry(npu_launch *launch, bool retry)
{
    launch->wire.no_retry = !retry;
}

void npu_launch_set_cold_l2(npu_launch *launch, bool is_cold)
{
    launch->wire.cold_l2 = is_cold;
}

void npu_launch_set_keep_l2(npu_launch *launch, bool keeps)
{
    launch->wire.keeps_l2 = keeps;
}

void npu_launch_set_profiling(npu_launch *launch, npu_profiling profiling)
{
    launch->profiling = profiling;
}

void npu_launch_set_advice(npu_launch *launch, npu_advice advice)
{
    launch->advice = advice;
}

void npu_launch_set_timeout(npu_launch *launch, uint64_t milliseconds)
{
    launch->wire.timeout_ms = milliseconds;
}

void npu_launch_set_stop_check(npu_launch *launch, npu_stop_check *should_stop, void *context)
{
    launch->stop = (struct stop_check){should_stop, context};
}

void npu_launch_set_trace(npu_launch *launch, npu_trace *trace)
{
    launch->trace = trace;
}

void launch_set_question(npu_launch *launch, Wire__Question *question)
{
    launch->wire.question = question;
}

static enum status check_not_pending(const npu_launch *launch, struct error *error)
{
    if (launch->is_pending)
        return error_set(error, STATUS_BAD_INPUT, "the launch is still pending; wait for it first");
    return STATUS_OK;
}

npu_status npu_launch_describe_tensor(npu_launch *launch, size_t param, const npu_view *view)
{
    struct error *error = thread_error();
    enum status status = check_not_pending(launch, error);

    if (status == STATUS_OK)
        status = tensor_notes_add_view(&launch->notes, launch->kernel->wire->summary, param, view,
                                       error);
    return public_status(status);
}

npu_status npu_launch_add_absent(npu_launch *launch, const void *start, uint64_t size)
{
    struct error *error = thread_error();
    enum status status = check_not_pending(launch, error);

    if (status == STATUS_OK)
        status = tensor_notes_add_absent(&launch->notes, (uintptr_t)start, size, error);
    return public_status(status);
}

npu_status npu_launch_add_stream_use(npu_launch *launch, const npu_stream_use *use)
{
    struct error *error = thread_error();
    enum status status = check_not_pending(launch, error);

    if (status == STATUS_OK)
        status = tensor_notes_add_stream_use(&launch->notes, use, error);
    return public_status(status);
}

static const Wire__Report *latest_report(const npu_launch *launch)
{
    return launch->reply ? launch->reply->report : NULL;
}

ProtobufCBinaryData launch_answer(const npu_launch *launch)
{
    const Wire__Report *report = latest_report(launch);

    return report ? report->answer : (ProtobufCBinaryData){0};
}

/* ---- Profiles ---- */

static void choose_profile(npu_launch *launch)
{
    wire__profile_request__init(&launch->profile);
    launch->is_for_spool =
        launch->spool[0] && launch->profiling != NPU_PROFILE_NEVER &&
        spool_claim(launch->spool, npu_kernel_name(launch->kernel), &launch->profile);
    launch->wire.profile =
        launch->is_for_spool || launch->profiling == NPU_PROFILE_ALWAYS ? &launch->profile : NULL;
}

bool launch_capture(const npu_launch *launch, uint64_t step, struct buffer *list)
{
    const Wire__Report *report = latest_report(launch);
    Wire__Capture capture = WIRE__CAPTURE__INIT;
    char folder[PATH_MAX];
    struct timespec now;

    if (!report || report->profile.len == 0)
        return false;

    Wire__Report quiet = *report;
    quiet.output.len = 0;
    clock_gettime(CLOCK_REALTIME, &now);
    capture.kernel = launch->kernel->wire;
    capture.report = &quiet;
    capture.ir_name = launch->kernel->ir_name;
    capture.folder = getcwd(folder, sizeof folder) ? folder : ".";
    capture.device =
        (uint32_t)MAX_OF(npu_device_id(launch->kernel->client, launch->wire.device), 0);
    capture.stream = launch->wire.stream;
    capture.pid = (uint32_t)getpid();
    capture.unix_us = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
    capture.step = step;
    capture_pack(&capture, list);
    return true;
}

/* A profile has all of it. */
static void choose_advice(npu_launch *launch)
{
    npu_advice advice = launch->profile.wants_detail ? NPU_ADVICE_ALL : launch->advice;

    launch->wire.wants_advice = advice != NPU_ADVICE_NONE;
    launch->wire.advice_is_unasked = advice == NPU_ADVICE_NEW;
    launch->wire.known_advice = advice == NPU_ADVICE_NEW ? launch->given_advice : 0;
}

static enum status add_to_spool(const npu_launch *launch, struct error *error)
{
    struct buffer capture = {0};
    enum status status = STATUS_OK;

    if (launch_capture(launch, 0, &capture))
        status =
            capture.failed ? error_out_of_memory(error) : spool_add(launch->spool, &capture, error);
    buffer_release(&capture);
    return status;
}

/* ---- Running ---- */

/* What a public call was given. */
struct run {
    const uint32_t *grid;
    const npu_arg *args;
    size_t arg_count;
};

static enum status attach_notes(npu_launch *launch, struct error *error)
{
    FOR_EACH_ITEM(other, &launch->kernel->client->pending_launches, npu_launch, in_client) {
        if (other->wire.stream != launch->wire.stream && other->wire.device == launch->wire.device)
            TRY(tensor_notes_add_launch(&launch->notes, other->kernel->wire->summary, &other->wire,
                                        error));
    }
    return tensor_notes_attach(&launch->notes, &launch->wire, error);
}

/* The trace copies memory now, so what comes before in the stream must have ended. */
static enum status begin_tracing(npu_launch *launch, struct error *error)
{
    FOR_EACH_ITEM(other, &launch->kernel->client->pending_launches, npu_launch, in_client) {
        if (other->ticket.is_for_anyone && other->wire.stream == launch->wire.stream &&
            other->wire.device == launch->wire.device)
            return error_set(error, STATUS_BAD_INPUT,
                             "a traced launch cannot follow a pending one; wait for that first");
    }
    return traced_launch_begin(launch->trace, launch->kernel, &launch->wire, &launch->traced,
                               error);
}

static enum status submit(npu_launch *launch, const struct run *run, struct error *error)
{
    npu_client *client = launch->kernel->client;
    const Wire__Summary *summary = launch->kernel->wire->summary;
    Wire__Request request = WIRE__REQUEST__INIT;

    TRY(check_not_pending(launch, error));
    message_free(launch->reply);
    launch->reply = NULL;
    buffer_clear(&launch->output);
    for (size_t axis = 0; axis < COUNT_OF(launch->grid); axis++)
        launch->grid[axis] = run->grid[axis];
    TRY(client_check_device(client, launch->wire.device, error));
    TRY(arguments_encode(summary, run->args, run->arg_count, launch->args, error));
    if (client->welcome->must_copy)
        TRY(copy_to_daemon(client, summary, &launch->wire, &launch->copied, error));

    TRY(attach_notes(launch, error));
    launch->traced = NULL;
    if (launch->trace)
        TRY(begin_tracing(launch, error));
    choose_profile(launch);
    choose_advice(launch);
    request.body_case = WIRE__REQUEST__BODY_LAUNCH;
    request.launch = &launch->wire;
    TRY(exchange_send(client, &request, NULL, &launch->ticket, error));
    launch->is_pending = true;
    list_append(&client->pending_launches, &launch->in_client);
    if (launch->traced)
        traced_launch_copy_inputs(launch->traced);
    return STATUS_OK;
}

/* For a launch whose ticket is done. */
static enum status collect(npu_launch *launch, struct error *error)
{
    npu_client *client = launch->kernel->client;
    enum status status = exchange_collect(client, &launch->ticket, &launch->reply, error);
    const Wire__Report *report = latest_report(launch);

    launch->is_pending = false;
    list_remove(&launch->in_client);
    tensor_notes_clear(&launch->notes);
    if (launch->traced)
        traced_launch_end(launch->traced, status);
    if (report) {
        kernel_drop_silenced(launch->kernel, report->findings, &launch->reply->report->n_findings);
        buffer_append(&launch->output, report->output.data, report->output.len);
        launch->given_advice |= report->given_advice;
    }
    if (launch->reply && client->welcome->must_copy)
        TRY(copy_from_daemon(client, &launch->copied, error));
    if (status == STATUS_OK && launch->is_for_spool)
        TRY(add_to_spool(launch, error));
    return status == STATUS_OK && launch->output.failed ? error_out_of_memory(error) : status;
}

static npu_status wait_and_collect(npu_launch *launch, int timeout_ms, struct error *error)
{
    if (!launch->is_pending)
        return public_status(error_set(error, STATUS_BAD_INPUT, "the launch is not pending"));
    if (!exchange_wait(launch->kernel->client, &launch->ticket, timeout_ms, launch->stop))
        return NPU_PENDING;
    return public_status(collect(launch, error));
}

/* Submits, if there is a run; and then waits, if there is a time-out. */
static npu_status drive(npu_launch *launch, const struct run *run, const int *timeout_ms)
{
    npu_client *client = launch->kernel->client;
    struct error *error = thread_error();

    if (client_enter(client, error) != STATUS_OK)
        return NPU_UNAVAILABLE;
    if (run && !launch->is_pending)
        launch->ticket.is_for_anyone = !timeout_ms;

    npu_status status = run ? public_status(submit(launch, run, error)) : NPU_OK;
    if (run && !launch->is_pending)
        tensor_notes_clear(&launch->notes);
    if (status == NPU_OK && timeout_ms)
        status = wait_and_collect(launch, *timeout_ms, error);
    client_leave(client);
    return status;
}

npu_status npu_launch_run(npu_launch *launch, const uint32_t grid[3], const npu_arg *args,
                          size_t arg_count)
{
    return drive(launch, &(struct run){grid, args, arg_count}, &(int){NO_TIMEOUT});
}

npu_status npu_launch_submit(npu_launch *launch, const uint32_t grid[3], const npu_arg *args,
                             size_t arg_count)
{
    return drive(launch, &(struct run){grid, args, arg_count}, NULL);
}

npu_status npu_launch_wait(npu_launch *launch, int timeout_ms)
{
    return drive(launch, NULL, &timeout_ms);
}

npu_status npu_wait_any(npu_client *client, int timeout_ms, npu_launch **out_launch)
{
    struct error *error = thread_error();

    *out_launch = NULL;
    if (client_enter(client, error) != STATUS_OK)
        return NPU_UNAVAILABLE;

    struct ticket *ticket = exchange_wait_any(client, timeout_ms);
    npu_status status = NPU_PENDING;
    if (ticket) {
        *out_launch = CONTAINER_OF(ticket, npu_launch, ticket);
        status = public_status(collect(*out_launch, error));
    } else if (exchange_check(client, error) != STATUS_OK) {
        status = public_status(error->status);
    }
    client_leave(client);
    return status;
}

void npu_launch_cancel(npu_launch *launch)
{
    npu_client *client = launch->kernel->client;
    struct error error;

    if (client_enter(client, &error) != STATUS_OK)
        return;
    exchange_cancel(client, &launch->ticket);
    client_leave(client);
}

/* ---- What the latest run reported ---- */

const char *npu_launch_output(const npu_launch *launch)
{
    return buffer_text(&launch->output);
}

double npu_launch_device_us(const npu_launch *launch)
{
    const Wire__Report *report = latest_report(launch);

    return report ? report->device_us : 0;
}

double npu_launch_imbalance(const npu_launch *launch)
{
    const Wire__Report *report = latest_report(launch);

    return report ? report->imbalance : 0;
}

uint64_t npu_launch_touched_bytes(const npu_launch *launch)
{
    const Wire__Report *report = latest_report(launch);

    return report ? report->touched_bytes : 0;
}

bool npu_launch_narrow_stream_use(const npu_launch *launch, size_t param, npu_stream_use *use)
{
    const Wire__Report *report = latest_report(launch);

    if (report && param < report->n_extents / 4) {
        const uint64_t *extent = &report->extents[4 * param + (use->writes ? 2 : 0)];
        uint64_t skipped = extent[0] > use->start ? extent[0] - use->start : 0;

        if (extent[0] >= MIN_OF(extent[1], use->end))
            return false;
        use->start += skipped - (use->row_step ? skipped % use->row_step : 0);
        use->end = MIN_OF(use->end, extent[1]);
    }
    return use->start < use->end;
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

npu_finding_kind npu_launch_finding_kind(const npu_launch *launch, size_t index)
{
    const Wire__Finding *finding = finding_at(launch, index);

    return finding ? (npu_finding_kind)finding->kind : NPU_FINDING_WARNING;
}

double npu_launch_finding_share(const npu_launch *launch, size_t index)
{
    const Wire__Finding *finding = finding_at(launch, index);

    return finding ? finding->share : 0;
}

size_t npu_launch_attempt_count(const npu_launch *launch)
{
    const Wire__Report *report = latest_report(launch);

    return report && report->n_attempts ? report->n_attempts : launch->reply != NULL;
}

/* NULL for a first attempt with no added options, which the reply leaves out. */
static const Wire__Attempt *attempt_at(const npu_launch *launch, size_t index)
{
    const Wire__Report *report = latest_report(launch);

    return report && index < report->n_attempts ? report->attempts[index] : NULL;
}

const char *npu_launch_attempt_options(const npu_launch *launch, size_t index)
{
    if (index >= npu_launch_attempt_count(launch))
        return NULL;
    return attempt_at(launch, index) ? attempt_at(launch, index)->options : "";
}

npu_status npu_launch_attempt_status(const npu_launch *launch, size_t index)
{
    if (index >= npu_launch_attempt_count(launch))
        return NPU_BAD_INPUT;
    if (attempt_at(launch, index))
        return (npu_status)attempt_at(launch, index)->status;
    return launch->reply->failure ? (npu_status)launch->reply->failure->status : NPU_OK;
}
