#include "server/worker/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "base/number.h"
#include "server/settings.h"
#include "server/worker/orders.h"
#include "wire/message.h"

static enum status create_executor(const char *threads_setting, struct executor **out_executor,
                                   struct error *error)
{
    const char *threads = getenv("NPUD_THREADS");
    wide_int count;

    if (!threads || !*threads)
        threads = threads_setting;
    if (!number_parse_integer(threads, &count) || count < 0 || count > MAX_THREADS)
        return error_set(error, STATUS_BAD_INPUT,
                         "NPUD_THREADS must be a whole number from 0 to %d, not '%s'", MAX_THREADS,
                         threads);

    struct executor_settings settings = {.threads = count, .isa = getenv("NPUD_ISA")};
    enum status status = executor_create(&settings, out_executor, error);
    return status == STATUS_BAD_INPUT ? error_prefix(error, "NPUD_ISA: ") : status;
}

enum status worker_answer(struct worker_state *worker, Wire__Outcome *outcome, enum status status,
                          struct error *error)
{
    Wire__Failure failure = failure_from_error(error);

    outcome->failure = status == STATUS_OK ? NULL : &failure;
    status = channel_queue(&worker->channel, worker->serial, &outcome->base, NULL, error);
    outcome->failure = NULL;
    if (status != STATUS_OK) {
        /* The outcome is too large to send, which is itself an outcome. */
        Wire__Outcome refusal = WIRE__OUTCOME__INIT;

        failure = failure_from_error(error);
        refusal.failure = &failure;
        refusal.unfit = outcome->unfit;
        TRY(channel_queue(&worker->channel, worker->serial, &refusal.base, NULL, error));
    }
    return channel_flush(&worker->channel, error);
}

static enum status report_ready(struct worker_state *worker, struct error *error)
{
    Wire__Outcome outcome = WIRE__OUTCOME__INIT;
    Wire__Ready ready = WIRE__READY__INIT;

    ready.isa = (char *)executor_isa(worker->executor);
    ready.threads = executor_threads(worker->executor);
    outcome.ready = &ready;
    return worker_answer(worker, &outcome, STATUS_OK, error);
}

static enum status obey(struct worker_state *worker, struct frame *frame, struct error *error)
{
    Wire__Order *order = frame->message;

    worker->serial = frame->serial;
    switch (order->body_case) {
    case WIRE__ORDER__BODY_COMPILE:
        return worker_compile(worker, order->compile, error);
    case WIRE__ORDER__BODY_LAUNCH:
        return worker_launch(worker, order->launch, &frame->attached, error);
    case WIRE__ORDER__BODY_FORGET_SPACE:
        worker_forget_space(worker, order->forget_space);
        return STATUS_OK;
    default:
        return error_set(error, STATUS_BAD_INPUT, "an order is empty");
    }
}

/* Returns when the daemon has hung up, which is how it dismisses a worker. */
static enum status serve(struct worker_state *worker, struct error *error)
{
    if (worker->executor)
        TRY(report_ready(worker, error));
    for (;;) {
        struct frame frame;

        TRY(channel_receive(&worker->channel, &wire__order__descriptor, -1, &frame, error));
        enum status status = obey(worker, &frame, error);
        frame_release(&frame);
        TRY(status);
    }
}

int worker_main(const char *threads_setting)
{
    struct worker_state worker = {.channel.fd = INHERITED_SOCKET_FD};
    struct error error = {0};

    prctl(PR_SET_NAME, "npud-worker");
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* an endless kernel would not notice the daemon's death */
    signal(SIGINT, SIG_IGN);          /* Ctrl-C is the daemon's to handle */
    list_init(&worker.spaces);

    /* Without an executor the worker still compiles, and tells each launch what is wrong. */
    if (create_executor(threads_setting, &worker.executor, &worker.executor_error) != STATUS_OK)
        worker.executor = NULL;
    enum status status = serve(&worker, &error);

    worker_forget_all(&worker);
    if (worker.executor)
        executor_destroy(worker.executor);
    channel_close(&worker.channel);
    return status == STATUS_UNAVAILABLE ? EXIT_SUCCESS : EXIT_FAILURE;
}
