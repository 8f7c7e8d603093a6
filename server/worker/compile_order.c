#include <stdio.h>
#include <stdlib.h>

#include "compile/compile.h"
#include "server/worker/findings.h"
#include "server/worker/orders.h"

/* So that no kernel, however it unrolls or inlines, takes the host's memory with it. */
#define MAX_COMPILE_BYTES ((size_t)2 << 30)

/* The rest of a frame is for the summary, or for a launch. */
#define MAX_BLOB_BYTES ((size_t)MAX_FRAME_BYTES - (8 << 20))

static const Wire__Summary__CoreType wire_core_types[] = {
    [CORE_AIV] = WIRE__SUMMARY__CORE_TYPE__AIV,
    [CORE_AIC] = WIRE__SUMMARY__CORE_TYPE__AIC,
    [CORE_MIX] = WIRE__SUMMARY__CORE_TYPE__MIX,
};

static char *or_empty(const char *text)
{
    return (char *)(text ? text : "");
}

static enum status encode_plan(const struct kernel_summary *summary, struct arena *arena,
                               Wire__Summary *wire, struct error *error)
{
    wire->needed = arena_alloc(arena, sizeof summary->needed);
    if (!wire->needed)
        return error_out_of_memory(error);
    wire->n_needed = COUNT_OF(summary->needed);
    memcpy(wire->needed, summary->needed, sizeof summary->needed);
    wire->memory_report = or_empty(summary->memory_report);
    wire->dump = or_empty(summary->dump);
    wire->buffer_list = or_empty(summary->buffer_list);
    wire->displays_memory = summary->displays_memory;
    wire->takes_any_grid = summary->takes_any_grid;
    return STATUS_OK;
}

static enum status encode_findings(const struct compiled_kernel *kernel, struct arena *arena,
                                   Wire__Summary *wire, struct error *error)
{
    const struct kernel_summary *summary = &kernel->summary;
    struct advice_list advice = {0};

    if (kernel->schedule)
        TRY(advise_on_kernel(kernel, arena, &advice, error));

    size_t count = summary->findings.count + advice.count;
    Wire__Finding *findings = arena_array(arena, count, sizeof *findings);
    wire->findings = arena_array(arena, count, sizeof *wire->findings);
    if (!findings || !wire->findings)
        return error_out_of_memory(error);
    wire->n_findings = count;
    for (size_t i = 0; i < summary->findings.count; i++) {
        const struct compile_finding *finding = &summary->findings.items[i];
        findings[i] = wire_finding(finding->rule, finding->source, finding->message);
    }
    for (size_t i = 0; i < advice.count; i++)
        findings[summary->findings.count + i] = wire_advice(&advice.items[i]);
    for (size_t i = 0; i < count; i++)
        wire->findings[i] = &findings[i];
    return STATUS_OK;
}

static enum status encode_retries(const struct kernel_summary *summary, struct arena *arena,
                                  Wire__Summary *wire, struct error *error)
{
    wire->can_deadlock = summary->can_deadlock;
    wire->sync_options = arena_array(arena, OPTION_COUNT, sizeof *wire->sync_options);
    if (!wire->sync_options)
        return error_out_of_memory(error);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (summary->sync_options[id])
            wire->sync_options[wire->n_sync_options++] = (char *)option_name(id);
    }
    return STATUS_OK;
}

static enum status encode_summary(const struct compiled_kernel *kernel, struct arena *arena,
                                  Wire__Summary *wire, struct error *error)
{
    const struct kernel_summary *summary = &kernel->summary;
    Wire__Param *params = arena_array(arena, summary->param_count, sizeof *params);

    wire->params = arena_array(arena, summary->param_count, sizeof *wire->params);
    if (!params || !wire->params)
        return error_out_of_memory(error);
    wire->name = (char *)summary->name;
    wire->toolchain = (char *)summary->toolchain;
    wire->core_type = wire_core_types[summary->core_type];
    wire->finds_pointers = summary->finds_pointers || summary->written_params & ANY_ALLOCATION;
    wire->n_params = summary->param_count;
    for (size_t i = 0; i < summary->param_count; i++) {
        wire__param__init(&params[i]);
        params[i].name = (char *)summary->params[i].name;
        params[i].dtype = summary->params[i].dtype;
        params[i].is_pointer = summary->params[i].is_pointer;
        params[i].is_read = summary->read_params & param_bit(i) & ~ANY_ALLOCATION;
        params[i].is_written = summary->written_params & param_bit(i) & ~ANY_ALLOCATION;
        wire->params[i] = &params[i];
    }
    TRY(encode_findings(kernel, arena, wire, error));
    TRY(encode_retries(summary, arena, wire, error));
    return encode_plan(summary, arena, wire, error);
}

/* Reading a chip's description takes as long as compiling a small kernel, so the latest is kept. */
static enum status find_soc(struct soc_catalog *family, const Wire__CompileOrder *order,
                            const struct soc **out_soc, struct error *error)
{
    if (!family->first || strcmp(family->first->description, order->soc_description) != 0) {
        soc_catalog_release(family);
        if (soc_catalog_add_family(family, order->soc, order->soc_description, error) !=
            STATUS_OK) {
            soc_catalog_release(family);
            return error->status;
        }
    }
    return soc_find(family, order->soc, out_soc, error);
}

static enum status compile(const Wire__CompileOrder *order, struct soc_catalog *family,
                           struct options *options, struct arena *arena, Wire__Artifact *artifact,
                           struct error *error)
{
    const Wire__Compile *wanted = order->compile;
    struct compile_request request = {.ir_name = wanted->ir_name,
                                      .ir = wanted->ir.len ? (const char *)wanted->ir.data : "",
                                      .ir_size = wanted->ir.len,
                                      .options = options};
    struct compiled_kernel kernel = {0};
    struct buffer dump = {0};

    TRY(find_soc(family, order, &request.soc, error));
    for (size_t i = 0; i < wanted->n_options; i++)
        TRY(options_assign(options, wanted->options[i], error));

    artifact->summary->silenced = or_empty(options->values[OPTION_SILENCE]);
    request.dump = getenv("NPUD_DUMP_PASSES") ? &dump : NULL;
    enum status status = compile_kernel(&request, arena, &kernel, error);
    fputs(buffer_text(&dump), stderr);
    buffer_release(&dump);
    if (status == STATUS_REFUSED && error_is_out_of_memory(error))
        error_prefix(error, "the compile, which may take %zu MiB or worker_memory_mib, is ",
                     MAX_COMPILE_BYTES >> 20);
    if (status_is_overflow(status))
        TRY(encode_summary(&kernel, arena, artifact->summary, error));
    TRY(status);
    if (kernel.blob_size > MAX_BLOB_BYTES)
        return error_set(error, STATUS_COMPILE_ERROR,
                         "the compiled kernel takes %zu MiB, and the limit is %zu; write a loop in "
                         "place of a tl.static_range",
                         kernel.blob_size >> 20, MAX_BLOB_BYTES >> 20);
    artifact->blob = (ProtobufCBinaryData){.len = kernel.blob_size, .data = (uint8_t *)kernel.blob};
    return encode_summary(&kernel, arena, artifact->summary, error);
}

enum status worker_compile(struct worker_state *worker, const Wire__CompileOrder *order,
                           struct error *error)
{
    struct arena arena = {.limit = MAX_COMPILE_BYTES};
    struct options options = {0};
    Wire__Outcome outcome = WIRE__OUTCOME__INIT;
    Wire__Artifact artifact = WIRE__ARTIFACT__INIT;
    Wire__Summary summary = WIRE__SUMMARY__INIT;

    artifact.summary = &summary;
    enum status status = compile(order, &worker->family, &options, &arena, &artifact, error);
    if (status == STATUS_OK || status_is_overflow(status))
        outcome.artifact = &artifact;
    status = worker_answer(worker, &outcome, status, error);
    options_release(&options);
    arena_release(&arena);
    return status;
}
