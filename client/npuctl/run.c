/* npuctl run and npuctl explain */
#include "client/npuctl/commands.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/poison.h"
#include "client/npuctl/explain.h"
#include "client/npuctl/findings.h"
#include "client/npuctl/job/argument.h"
#include "client/npuctl/job/saves.h"
#include "client/npuctl/mismatch.h"
#include "client/npuctl/session.h"
#include "client/npuctl/tensor/tensor_file.h"
#include "client/npuctl/waiting.h"

struct run {
    const struct request *request;
    struct report *report;
    struct error *error;
    struct session session;

    /* One of each for every parameter. */
    struct argument *arguments;
    npu_arg *values;
    size_t count;

    npu_launch *launch;
    struct waiting waiting;
    npu_trace *trace; /* NULL until there is something to find out */
};

static void *device_memory(const struct run *run, size_t index)
{
    return (char *)run->values[index].value.pointer - run->arguments[index].offset;
}

static size_t device_bytes(const struct argument *argument)
{
    return argument->initial.count ? tensor_bytes(&argument->initial) - (size_t)argument->cut : 0;
}

static enum status read_arguments(struct run *run)
{
    struct session *session = &run->session;
    const char *save_folder = run->request->save_folder;

    run->count = session->signature.count;
    TRY(arguments_read(&session->job, &session->signature, &session->arena, &run->arguments,
                       run->error));
    if (session->job.grid.rank == 0)
        return error_set(run->error, STATUS_BAD_INPUT,
                         "a kernel without a job file needs its grid, such as --grid 4,2");
    if (save_folder)
        TRY(saves_add_all(run->arguments, run->count, save_folder, &session->arena, run->error));
    return saves_check(&session->job, run->arguments, run->count, &session->arena, run->error);
}

/* A recording saves what nothing had written as the poison that it was. */
static bool has_poison(const struct tensor *tensor)
{
    size_t size = tensor_bytes(tensor);

    return size >= sizeof(uint32_t) &&
           memmem(tensor->data, size, poison_at(0), MIN_OF(size, sizeof(uint64_t)));
}

static enum status touch_tensor(struct run *run, size_t index)
{
    return from_library(npu_touch(run->session.client, device_memory(run, index),
                                  device_bytes(&run->arguments[index]), false),
                        run->error);
}

static enum status make_tensor(struct run *run, struct argument *argument, void **out_memory)
{
    TRY(argument_load(argument, &run->session.arena, run->error));
    argument->has_poison = argument->fill == FILL_FILE && has_poison(&argument->initial);
    if (argument->fill == FILL_META) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): nothing is ever read through it
        *out_memory = (void *)NPU_ABSENT_ADDRESS(argument->owner);
        return STATUS_OK;
    }

    npu_status status =
        npu_alloc(run->session.client, run->request->device, device_bytes(argument), out_memory);
    if (from_library(status, run->error) != STATUS_OK)
        return argument_blame(argument, run->error);
    return STATUS_OK;
}

static enum status make_value(struct run *run, struct argument *argument, npu_arg *out_value)
{
    void *memory;

    if (!argument->param->is_pointer) {
        *out_value = argument->scalar;
        return STATUS_OK;
    }
    if (argument_has_tensor(argument))
        TRY(make_tensor(run, argument, &memory));
    else
        memory = device_memory(run, argument->owner);

    size_t size = device_bytes(&run->arguments[argument->owner]);
    if ((uint64_t)argument->offset > size) {
        error_set(run->error, STATUS_BAD_INPUT, "the offset is beyond the tensor's %zu bytes",
                  size);
        return argument_blame(argument, run->error);
    }
    *out_value = (npu_arg)NPU_POINTER((char *)memory + argument->offset);
    return STATUS_OK;
}

static enum status create_launch(struct run *run)
{
    TRY(from_library(npu_launch_create(run->session.kernel, &run->launch), run->error));
    npu_launch_set_device(run->launch, run->request->device);
    npu_launch_set_strict(run->launch, run->request->strict || run->session.job.is_strict);
    npu_launch_set_retry(run->launch, !run->request->no_retry && !run->session.job.forbids_retry);
    npu_launch_set_timeout(run->launch, run->request->timeout_ms);
    return STATUS_OK;
}

static enum status prepare(struct run *run)
{
    struct report *report = run->report;

    TRY(read_arguments(run));
    run->values = arena_array(&run->session.arena, run->count, sizeof *run->values);
    report->launches = report_array(report, run->request->repeat, sizeof *report->launches);
    if (!run->values || !report->launches)
        return error_out_of_memory(run->error);
    for (size_t i = 0; i < run->count; i++)
        TRY(make_value(run, &run->arguments[i], &run->values[i]));
    return create_launch(run);
}

static enum status fill_tensor(struct run *run, size_t index)
{
    const struct argument *argument = &run->arguments[index];
    void *memory = device_memory(run, index);
    size_t size = device_bytes(argument);

    if (argument->fill == FILL_META)
        return from_library(npu_launch_add_absent(run->launch, memory, size), run->error);
    if (argument->fill == FILL_EMPTY || argument->has_poison)
        TRY(from_library(npu_poison(run->session.client, memory), run->error));
    if (argument->has_poison)
        TRY(touch_tensor(run, index));
    if (argument->initial.data)
        memcpy(memory, argument->initial.data, size);
    else if (argument->fill == FILL_ZEROS)
        memset(memory, 0, size);
    return STATUS_OK;
}

/* A pointer that starts inside a tensor, and has no view, may use all of that tensor. */
static enum status describe_tensor(struct run *run, size_t index)
{
    const struct argument *argument = &run->arguments[index];
    const struct shape *shape =
        argument->has_view ? &argument->view : &run->arguments[argument->owner].initial.shape;
    const struct shape strides = argument->has_view ? argument->strides : shape_strides(shape);
    const enum dtype dtype =
        run->arguments[argument->has_view ? index : argument->owner].param->dtype;

    if (argument->offset && !argument->has_view)
        return STATUS_OK;

    npu_view view = {dtype_size(dtype), shape->rank, (const int64_t *)shape->sizes,
                     (const int64_t *)strides.sizes};
    if (from_library(npu_launch_describe_tensor(run->launch, index, &view), run->error) !=
        STATUS_OK)
        return argument_blame(argument, run->error);
    return STATUS_OK;
}

/* A tensor that the kernel only reads is as it was after a launch. */
static bool needs_filling(const struct run *run, size_t index)
{
    const struct argument *argument = &run->arguments[index];
    bool may_differ = run->report->launch_count == 0 || argument->fill == FILL_META ||
                      argument->fill == FILL_EMPTY || argument->has_poison;

    for (size_t i = 0; i < run->count && !may_differ; i++)
        may_differ = run->arguments[i].owner == index &&
                     npu_kernel_param_may_be_written(run->session.kernel, i);
    return argument_has_tensor(argument) && may_differ;
}

static enum status prepare_tensors(struct run *run)
{
    for (size_t i = 0; i < run->count; i++) {
        if (needs_filling(run, i))
            TRY(fill_tensor(run, i));
        if (run->arguments[i].param->is_pointer)
            TRY(describe_tensor(run, i));
    }
    return STATUS_OK;
}

static void report_attempts(const npu_launch *launch, struct report *report)
{
    size_t count = npu_launch_attempt_count(launch);

    report->attempts = report_array(report, count, sizeof *report->attempts);
    report->attempt_count = report->attempts ? count : 0;
    for (size_t i = 0; i < report->attempt_count; i++) {
        const char *options = npu_launch_attempt_options(launch, i);
        npu_status status = npu_launch_attempt_status(launch, i);

        report->attempts[i] =
            (struct report_attempt){report_copy(report, options), (enum status)status};
        if (count > 1 || options[0])
            report_detail(report, "attempt", "%zu, %s%s: %s", i + 1,
                          options[0] ? "with " : "as given", options, npu_status_name(status));
    }
}

static enum status touch_results(struct run *run)
{
    for (size_t i = 0; i < run->count; i++) {
        if (run->arguments[i].expect || run->arguments[i].save)
            TRY(touch_tensor(run, i));
    }
    return STATUS_OK;
}

static enum status launch_once(struct run *run)
{
    struct report *report = run->report;

    TRY(prepare_tensors(run));
    run->waiting = (struct waiting){run->session.client, .has_reader = run->request->json};
    npu_launch_set_stop_check(run->launch, waiting_should_stop, &run->waiting);
    double start = clock_now_ms();
    npu_status status =
        npu_launch_run(run->launch, run->session.job.grid.sizes, run->values, run->count);
    report->launches[report->launch_count++] =
        (struct report_launch){clock_now_ms() - start, npu_launch_device_us(run->launch)};

    /* Later repeats only use the cure that the first has found. */
    if (report->launch_count == 1 || status != NPU_OK)
        report_attempts(run->launch, report);
    TRY(from_library(status, run->error));
    return touch_results(run);
}

static enum status start_trace(struct run *run)
{
    TRY(from_library(npu_trace_create(run->session.client, &run->trace), run->error));
    npu_trace_set_stop_check(run->trace, waiting_should_stop, &run->waiting);
    npu_launch_set_trace(run->launch, run->trace);
    return STATUS_OK;
}

static enum status launch_with_trace(struct run *run)
{
    TRY(create_launch(run));
    TRY(start_trace(run));
    TRY(prepare_tensors(run));
    npu_launch_set_profiling(run->launch, NPU_PROFILE_NEVER);
    npu_launch_set_stop_check(run->launch, waiting_should_stop, &run->waiting);
    return from_library(
        npu_launch_run(run->launch, run->session.job.grid.sizes, run->values, run->count),
        run->error);
}

/* Gives the same values once more. It has a launch of its own, and so leaves the report alone. */
static bool trace_once_more(struct run *run)
{
    npu_launch *reported = run->launch;
    enum status status = launch_with_trace(run);

    npu_launch_free(run->launch);
    run->launch = reported;
    return touch_results(run) == STATUS_OK && status == STATUS_OK;
}

/* What the kernel left in a tensor. The bytes that were cut off are as they were at the start. */
static enum status find_results(struct run *run, size_t index, void **out_data)
{
    const struct argument *argument = &run->arguments[index];
    struct tensor whole = argument->initial;

    *out_data = device_memory(run, index);
    if (!argument->cut)
        return STATUS_OK;
    TRY(tensor_allocate(&whole, &run->session.arena, run->error));
    if (argument->initial.data)
        memcpy(whole.data, argument->initial.data, tensor_bytes(&whole));
    *out_data = memcpy(whole.data, *out_data, device_bytes(argument));
    return STATUS_OK;
}

/* One message covers all the tensors that differ. */
static enum status compare_tensors(struct run *run)
{
    struct buffer message = {0};
    char source[ERROR_SOURCE_SIZE] = "";
    enum status status = STATUS_OK;
    bool is_traced = false;

    for (size_t i = 0; i < run->count; i++) {
        const struct argument *argument = &run->arguments[i];
        struct error mismatch;
        void *results;

        if (!argument->expect)
            continue;
        if (find_results(run, i, &results) != STATUS_OK) {
            buffer_release(&message);
            return run->error->status;
        }
        if (tensor_compare(results, &argument->expected, argument->tolerance, &mismatch) ==
            STATUS_OK)
            continue;
        buffer_printf(&message, "%s%s: %s", status == STATUS_OK ? "" : "; and ",
                      argument->param->name, mismatch.message);
        is_traced = status == STATUS_OK ? trace_once_more(run) : is_traced;
        if (is_traced)
            mismatch_describe(run->trace, &run->session.job.grid, argument, device_memory(run, i),
                              &message, source);
        status = STATUS_MISMATCH;
    }
    if (status != STATUS_OK) {
        error_set(run->error, status, "%s", buffer_text(&message));
        memcpy(run->error->source, source, sizeof source);
    }
    buffer_release(&message);
    return status;
}

static enum status launch_repeatedly(struct run *run)
{
    for (size_t i = 0; i < run->request->repeat; i++) {
        if (i + 1 == run->request->repeat)
            npu_launch_set_advice(run->launch, NPU_ADVICE_ALL);
        TRY(launch_once(run));
        TRY(compare_tensors(run));
    }
    return STATUS_OK;
}

static void report_launches(const struct grid *grid, struct report *report)
{
    struct buffer text = {0};
    double fastest = report->launches[0].host_ms;

    for (size_t i = 1; i < report->launch_count; i++)
        fastest = MIN_OF(fastest, report->launches[i].host_ms);
    for (unsigned axis = 0; axis < grid->rank; axis++)
        buffer_printf(&text, "%s%" PRIu32, axis ? " x " : "", grid->sizes[axis]);
    buffer_printf(&text, " in %.3f ms on this host", fastest);
    if (report->launch_count > 1)
        buffer_printf(&text, ", the fastest of %zu", report->launch_count);
    report_detail(report, "launched", "a grid of %s", buffer_text(&text));
    buffer_release(&text);

    double cold = report->launches[0].device_us,
           warm = report->launches[report->launch_count - 1].device_us;
    if (report->launch_count > 1)
        report_detail(report, "simulated", "%.2f us on the device, and %.2f us with a cold L2",
                      warm, cold);
    else
        report_detail(report, "simulated", "%.2f us on the device, with a cold L2", cold);
    report_detail(report, "", "%s", report->time_error);
}

static enum status save_tensors(struct run *run)
{
    struct saved_tensor *saves = arena_array(&run->session.arena, run->count, sizeof *saves);
    size_t count = 0;

    if (!saves)
        return error_out_of_memory(run->error);
    for (size_t i = 0; i < run->count && !run->request->saves_nothing; i++) {
        const struct argument *argument = &run->arguments[i];
        if (!argument->save)
            continue;

        /* Integers are saved with the sign that the user's own files have. */
        saves[count] =
            (struct saved_tensor){argument->save, argument->param->name,
                                  argument->expect ? argument->expected : argument->initial};
        TRY(find_results(run, i, &saves[count++].tensor.data));
    }
    TRY(tensor_files_write(saves, count, &run->session.arena, run->error));
    for (size_t i = 0; i < count; i++)
        report_detail(run->report, "saved", "%s as %s", saves[i].entry, saves[i].path);
    return STATUS_OK;
}

static enum status report_success(struct run *run)
{
    bool compared = false;

    for (size_t i = 0; i < run->count; i++) {
        const struct argument *argument = &run->arguments[i];
        if (argument->expect)
            report_detail(run->report, "matched", "%s with %s", argument->param->name,
                          argument->expect);
        compared = compared || argument->expect;
    }
    return error_set(run->error, STATUS_OK, "%s ran, %s", run->session.signature.name,
                     compared ? "and gave the expected values" : "with no values to compare");
}

static enum status run_job(struct run *run)
{
    TRY(session_open(&run->session, run->request, run->report));
    TRY(prepare(run));

    enum status status = launch_repeatedly(run);
    /* All repeats give the same findings and output, so only the last one reports them. */
    buffer_puts(&run->report->output, npu_launch_output(run->launch));
    findings_of_launch(run->launch, run->request, run->report);
    if (status != STATUS_OK && status != STATUS_MISMATCH)
        return status;

    /* Wrong values are saved too: they are what the user wants to look at. */
    report_launches(&run->session.job.grid, run->report);
    TRY(save_tensors(run));
    return status == STATUS_OK ? report_success(run) : status;
}

/* For a connection that outlasts the run. */
static void free_tensors(const struct run *run)
{
    for (size_t i = 0; run->values && i < run->count; i++) {
        if (argument_has_tensor(&run->arguments[i]) && run->arguments[i].fill != FILL_META &&
            run->values[i].value.pointer)
            npu_free(run->session.client, device_memory(run, i));
    }
}

static enum status end_run(struct run *run, enum status status)
{
    npu_launch_free(run->launch);
    npu_trace_free(run->trace);
    if (!run->session.owns_client)
        free_tensors(run);
    session_close(&run->session);
    return status;
}

enum status command_run(const struct request *request, struct report *report)
{
    struct run run = {.request = request, .report = report, .error = &report->outcome};

    return end_run(&run, run_job(&run));
}

static enum status explain_job(struct run *run, struct element_name *name)
{
    struct element element;

    TRY(session_open(&run->session, run->request, run->report));
    TRY(prepare(run));
    TRY(element_find(name, run->arguments, run->count, &element, run->error));
    TRY(start_trace(run));

    enum status status = launch_once(run);
    findings_of_launch(run->launch, run->request, run->report);
    TRY(status);

    const char *text, *start = run->values[element.argument].value.pointer;
    TRY(from_library(
        npu_trace_explain(run->trace, start + element.offset, dtype_name(element.dtype), &text),
        run->error));
    buffer_puts(&run->report->output, text);
    return error_set(run->error, STATUS_OK, "%s ran, and that is where the element of %s came from",
                     run->session.signature.name, name->tensor);
}

enum status command_explain(const struct request *request, struct report *report)
{
    struct request job_request = *request;
    struct run run = {.request = &job_request, .report = report, .error = &report->outcome};
    struct element_name name;

    TRY(element_name_take(&job_request.arguments, &name, run.error));
    job_request.repeat = 1;
    return end_run(&run, explain_job(&run, &name));
}
