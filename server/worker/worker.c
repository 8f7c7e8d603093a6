#include "server/worker/worker.h"

#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/log.h"
#include "server/settings.h"
#include "server/worker/orders.h"
#include "server/worker/sandbox.h"
#include "wire/message.h"

/*
 * The highest values to which glibc raises these by itself. It does so only once a large block is
 * freed, so until then each compile would have to fault its arena's pages in again.
 */
enum {
    MMAP_THRESHOLD = 32 << 20,
    TRIM_THRESHOLD = 2 * MMAP_THRESHOLD,
};

struct terms {
    unsigned long threads, memory_mib;
    bool is_sandboxed;
};

static struct terms read_terms(const char *text)
{
    struct terms terms;
    char *end;

    terms.threads = strtoul(text, &end, 10);
    terms.memory_mib = strtoul(end + (*end == ','), &end, 10);
    terms.is_sandboxed = strcmp(end, ",0") != 0;
    return terms;
}

static enum status create_executor(const struct terms *terms, struct executor **out_executor,
                                   struct error *error)
{
    struct executor_settings settings = {.threads = terms->threads, .isa = getenv("NPUD_ISA")};
    enum status status = executor_create(&settings, out_executor, error);
    return status == STATUS_BAD_INPUT ? error_prefix(error, "NPUD_ISA: ") : status;
}

enum status worker_answer(struct worker_state *worker, Wire__Outcome *outcome, enum status status,
                          struct error *error)
{
    if (status == STATUS_REFUSED && error_is_out_of_memory(error))
        error_prefix(error, "the worker, which may take worker_memory_mib, is ");

    Wire__Failure failure = failure_from_error(error);
    outcome->failure = status == STATUS_OK ? NULL : &failure;
    status = channel_queue(&worker->channel, worker->serial, &outcome->base, NULL, error);
    outcome->failure = NULL;
    if (status != STATUS_OK) {
        /* If the outcome is too large to send, report that as the error. */
        Wire__Outcome refusal = WIRE__OUTCOME__INIT;

        failure = failure_from_error(error);
        refusal.failure = &failure;
        refusal.unfit = outcome->unfit;
        TRY(channel_queue(&worker->channel, worker->serial, &refusal.base, NULL, error));
    }
    return channel_flush(&worker->channel, error);
}

static void list_threads(struct buffer *ids)
{
    DIR *folder = opendir("/proc/self/task");

    for (struct dirent *item; folder && (item = readdir(folder));) {
        int32_t id = strtol(item->d_name, NULL, 10);

        if (id > 0)
            buffer_append(ids, &id, sizeof id);
    }
    if (folder)
        closedir(folder);
}

/* Confines the worker, and tells the daemon how that went. */
static enum status get_ready(struct worker_state *worker, const struct terms *terms,
                             struct error *error)
{
    Wire__Outcome outcome = WIRE__OUTCOME__INIT;
    Wire__Ready ready = WIRE__READY__INIT;
    struct buffer ids = {0};
    const char *lack = "";

    list_threads(&ids);
    sandbox_limit_memory(mib_to_bytes(terms->memory_mib));
    enum status status = terms->is_sandboxed ? sandbox_enter(&lack, error) : STATUS_OK;

    if (worker->executor) {
        ready.isa = (char *)executor_isa(worker->executor);
        ready.threads = executor_threads(worker->executor);
    }
    ready.thread_ids = (void *)ids.data;
    ready.n_thread_ids = ids.size / sizeof *ready.thread_ids;
    ready.no_sandbox_because = (char *)lack;
    outcome.ready = &ready;
    if (status == STATUS_OK)
        status = worker_answer(worker, &outcome, STATUS_OK, error);
    else
        log_error("%s", error->message);
    buffer_release(&ids);
    return status;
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
static enum status serve(struct worker_state *worker, const struct terms *terms,
                         struct error *error)
{
    TRY(get_ready(worker, terms, error));
    for (;;) {
        struct frame frame;

        TRY(channel_receive(&worker->channel, &wire__order__descriptor, -1, &frame, error));
        enum status status = obey(worker, &frame, error);
        frame_release(&frame);
        TRY(status);
    }
}

int worker_main(const char *terms_text)
{
    struct terms terms = read_terms(terms_text);
    struct worker_state worker = {.channel.fd = INHERITED_SOCKET_FD};
    struct error error = {0};

    prctl(PR_SET_NAME, "npud-worker");
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* an endless kernel would not notice the daemon's death */
    signal(SIGINT, SIG_IGN);          /* what a terminal sends is the daemon's to handle */
    signal(SIGHUP, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    closefrom(INHERITED_SOCKET_FD + 1);
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
    mallopt(M_TRIM_THRESHOLD, TRIM_THRESHOLD);
    list_init(&worker.spaces);

    /* Without an executor the worker still compiles, and tells each launch what is wrong. */
    if (create_executor(&terms, &worker.executor, &worker.executor_error) != STATUS_OK)
        worker.executor = NULL;
    else if (chip_create(worker.executor, &worker.chip, &worker.executor_error) != STATUS_OK)
        worker.chip = NULL;
    enum status status = serve(&worker, &terms, &error);

    worker_forget_all(&worker);
    soc_catalog_release(&worker.family);
    chip_destroy(worker.chip);
    executor_destroy(worker.executor);
    channel_close(&worker.channel);
    return status == STATUS_UNAVAILABLE ? EXIT_SUCCESS : EXIT_FAILURE;
}
