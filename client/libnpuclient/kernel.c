#include "kernel.h"

#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "client.h"
#include "findings/rules.h"
#include "outcome.h"
#include "profile/accuracy.h"
#include "wire/grid.h"
#include "wire/message.h"
#include "wire/protocol.h"

static const char *const core_type_names[] = {
    [WIRE__SUMMARY__CORE_TYPE__AIV] = "aiv",
    [WIRE__SUMMARY__CORE_TYPE__AIC] = "aic",
    [WIRE__SUMMARY__CORE_TYPE__MIX] = "mix",
};

static bool is_usable(const Wire__Kernel *kernel)
{
    if (!kernel || !kernel->chip || !kernel->summary ||
        (unsigned)kernel->summary->core_type >= COUNT_OF(core_type_names))
        return false;
    for (size_t i = 0; i < kernel->summary->n_params; i++) {
        if (kernel->summary->params[i]->dtype >= DTYPE_COUNT)
            return false;
    }
    return true;
}

void kernel_drop_silenced(const npu_kernel *kernel, Wire__Finding **findings, size_t *count)
{
    size_t kept = 0;

    for (size_t i = 0; i < *count; i++) {
        if (rule_list_has(kernel->wire->summary->silenced, findings[i]->rule))
            message_free(findings[i]);
        else
            findings[kept++] = findings[i];
    }
    *count = kept;
}

static struct buffer recipe_of(const Wire__Compile *compile)
{
    struct buffer recipe = {0};

    for (size_t i = 0; i < compile->n_options; i++)
        buffer_append(&recipe, compile->options[i], strlen(compile->options[i]) + 1);
    buffer_append(&recipe, "", 1);
    buffer_append(&recipe, compile->ir.data, compile->ir.len);
    return recipe;
}

static enum status adopt_kernel(npu_client *client, Wire__Reply *reply,
                                const Wire__Compile *compile, npu_kernel **out_kernel,
                                struct error *error)
{
    const char *ir_name = compile->ir_name;

    if (!is_usable(reply->kernel))
        return client_bad_reply(error);

    *out_kernel = malloc(sizeof **out_kernel + strlen(ir_name) + 1);
    if (!*out_kernel) {
        client_release_kernel(client, reply->kernel->handle);
        return error_out_of_memory(error);
    }
    **out_kernel =
        (npu_kernel){.client = client, .wire = reply->kernel, .recipe = recipe_of(compile)};
    memcpy((*out_kernel)->ir_name, ir_name, strlen(ir_name) + 1);
    kernel_drop_silenced(*out_kernel, reply->kernel->summary->findings,
                         &reply->kernel->summary->n_findings);
    reply->kernel = NULL;
    return STATUS_OK;
}

npu_status npu_check(npu_client *client, const char *ir, size_t ir_size, const char *ir_name,
                     const char *soc, const char *const *options, npu_kernel **out_kernel)
{
    struct error *error = thread_error();
    Wire__Request request = WIRE__REQUEST__INIT;
    Wire__Compile compile = WIRE__COMPILE__INIT;
    Wire__Reply *reply;

    /* protobuf-c has no const members, but packing only reads. */
    compile.ir = (ProtobufCBinaryData){.len = ir_size, .data = (uint8_t *)ir};
    compile.ir_name = (char *)(ir_name ? ir_name : "kernel.ttir");
    compile.soc = (char *)(soc ? soc : "");
    compile.options = (char **)options;
    while (options && options[compile.n_options])
        compile.n_options++;
    request.body_case = WIRE__REQUEST__BODY_COMPILE;
    request.compile = &compile;

    *out_kernel = NULL;
    enum status status = client_call(client, &request, &reply, error);
    if (status == STATUS_OK)
        status = adopt_kernel(client, reply, &compile, out_kernel, error);
    else if (status_is_overflow(status) && reply && is_usable(reply->kernel) &&
             adopt_kernel(client, reply, &compile, out_kernel, error) != STATUS_OK)
        status = error->status;
    message_free(reply);
    return public_status(status);
}

npu_status npu_compile(npu_client *client, const char *ir, size_t ir_size, const char *ir_name,
                       const char *soc, const char *const *options, npu_kernel **out_kernel)
{
    npu_status status = npu_check(client, ir, ir_size, ir_name, soc, options, out_kernel);

    if (status != NPU_OK) {
        npu_kernel_free(*out_kernel);
        *out_kernel = NULL;
    }
    return status;
}

void npu_kernel_free(npu_kernel *kernel)
{
    if (!kernel)
        return;
    if (kernel->wire->handle != NO_HANDLE)
        client_release_kernel(kernel->client, kernel->wire->handle);
    message_free(kernel->wire);
    buffer_release(&kernel->recipe);
    free(kernel);
}

const char *npu_kernel_name(const npu_kernel *kernel)
{
    return kernel->wire->summary->name;
}

const char *npu_kernel_soc(const npu_kernel *kernel)
{
    return kernel->wire->chip->name;
}

const char *npu_kernel_toolchain(const npu_kernel *kernel)
{
    return kernel->wire->summary->toolchain;
}

const char *npu_kernel_core_type(const npu_kernel *kernel)
{
    return core_type_names[kernel->wire->summary->core_type];
}

const char *npu_kernel_time_error(const npu_kernel *kernel)
{
    return accuracy_text(npu_kernel_soc(kernel), strcmp(npu_kernel_core_type(kernel), "aiv") != 0);
}

bool npu_kernel_cache_hit(const npu_kernel *kernel)
{
    return kernel->wire->cache_hit;
}

uint64_t npu_kernel_capacity(const npu_kernel *kernel, npu_chip_memory memory)
{
    return npu_chip_capacity((const npu_chip *)kernel->wire->chip, memory);
}

uint64_t npu_kernel_needed(const npu_kernel *kernel, npu_chip_memory memory)
{
    const Wire__Summary *summary = kernel->wire->summary;

    return (size_t)memory < summary->n_needed ? summary->needed[memory] : 0;
}

npu_status npu_kernel_check_grid(const npu_kernel *kernel, const uint32_t grid[3])
{
    return public_status(grid_check(kernel->wire->summary, grid, thread_error()));
}

const char *npu_kernel_memory_report(const npu_kernel *kernel)
{
    return kernel->wire->summary->memory_report;
}

const char *npu_kernel_plan(const npu_kernel *kernel)
{
    return kernel->wire->summary->dump;
}

const char *npu_kernel_buffer_list(const npu_kernel *kernel)
{
    return kernel->wire->summary->displays_memory ? kernel->wire->summary->buffer_list : "";
}

size_t npu_kernel_finding_count(const npu_kernel *kernel)
{
    return kernel->wire->summary->n_findings;
}

static const Wire__Finding *finding_at(const npu_kernel *kernel, size_t index)
{
    return index < npu_kernel_finding_count(kernel) ? kernel->wire->summary->findings[index] : NULL;
}

const char *npu_kernel_finding_rule(const npu_kernel *kernel, size_t index)
{
    const Wire__Finding *finding = finding_at(kernel, index);

    return finding ? finding->rule : NULL;
}

const char *npu_kernel_finding_source(const npu_kernel *kernel, size_t index)
{
    const Wire__Finding *finding = finding_at(kernel, index);

    return finding && finding->source[0] ? finding->source : NULL;
}

npu_finding_kind npu_kernel_finding_kind(const npu_kernel *kernel, size_t index)
{
    const Wire__Finding *finding = finding_at(kernel, index);

    return finding ? (npu_finding_kind)finding->kind : NPU_FINDING_WARNING;
}

const char *npu_kernel_finding_message(const npu_kernel *kernel, size_t index)
{
    const Wire__Finding *finding = finding_at(kernel, index);

    return finding ? finding->message : NULL;
}

size_t npu_kernel_param_count(const npu_kernel *kernel)
{
    return kernel->wire->summary->n_params;
}

static const Wire__Param *param_at(const npu_kernel *kernel, size_t index)
{
    return index < npu_kernel_param_count(kernel) ? kernel->wire->summary->params[index] : NULL;
}

const char *npu_kernel_param_name(const npu_kernel *kernel, size_t index)
{
    const Wire__Param *param = param_at(kernel, index);

    return param ? param->name : NULL;
}

const char *npu_kernel_param_type(const npu_kernel *kernel, size_t index)
{
    const Wire__Param *param = param_at(kernel, index);

    return param ? dtype_name(param->dtype) : NULL;
}

bool npu_kernel_param_is_pointer(const npu_kernel *kernel, size_t index)
{
    const Wire__Param *param = param_at(kernel, index);

    return param && param->is_pointer;
}

bool npu_kernel_param_may_be_written(const npu_kernel *kernel, size_t index)
{
    const Wire__Param *param = param_at(kernel, index);

    /* Of a parameter that is neither read nor written, the daemon may just have said nothing. */
    return param && param->is_pointer &&
           (param->is_written || !param->is_read || kernel->wire->summary->finds_pointers);
}
