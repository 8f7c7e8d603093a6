#include "bench/inputs.h"

#include <string.h>
#include <sys/mman.h>

#include "client/npuctl/job/argument.h"

static enum status compile(struct inputs *inputs, struct error *error)
{
    const struct job *job = &inputs->job;
    struct compile_request request = {.ir_name = job->kernel_path,
                                      .ir = buffer_text(&job->kernel_text),
                                      .ir_size = job->kernel_text.size,
                                      .options = &inputs->options};

    TRY(soc_catalog_add_builtin(&inputs->socs, error));
    TRY(soc_find(&inputs->socs, job->soc ? job->soc : DEFAULT_SOC, &request.soc, error));
    for (size_t i = 0; i < job->option_count; i++)
        TRY(options_assign(&inputs->options, job->options[i], error));
    return compile_kernel(&request, &inputs->arena, &inputs->kernel, error);
}

/* Pages that are only read stay one page of zeros, so a tensor of gigabytes costs nothing. */
static enum status map_zeros(struct argument *argument, struct arena *arena,
                             struct allocation *allocation, struct error *error)
{
    TRY(argument_load(argument, arena, error));
    allocation->size = tensor_bytes(&argument->initial);
    allocation->host = mmap(NULL, allocation->size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (allocation->host == MAP_FAILED)
        return error_out_of_memory(error);
    madvise(allocation->host, allocation->size, MADV_HUGEPAGE);
    return STATUS_OK;
}

static uint64_t scalar_bits(const struct argument *argument)
{
    enum dtype dtype = argument->param->dtype;

    return argument->scalar.kind == NPU_ARG_FLOAT
               ? dtype_from_double(dtype, argument->scalar.value.f)
               : dtype_wrap(dtype, argument->scalar.value.u);
}

enum status inputs_read(struct inputs *inputs, const char *path, struct error *error)
{
    const struct kernel_summary *summary = &inputs->kernel.summary;
    struct launch *launch = &inputs->launch;
    struct arena *arena = &inputs->arena;
    struct argument *arguments;

    TRY(job_read(&inputs->job, path, arena, error));
    TRY(compile(inputs, error));

    size_t count = summary->param_count;
    struct signature signature = {summary->name, arena_array(arena, count, sizeof(struct param)),
                                  count};
    struct allocation *allocations = arena_array(arena, count, sizeof *allocations);
    uint64_t *args = arena_array(arena, count, sizeof *args);
    inputs->contents = arena_array(arena, count, sizeof(const struct tensor *));
    if (!signature.params || !allocations || !args || !inputs->contents)
        return error_out_of_memory(error);
    for (size_t i = 0; i < count; i++) {
        const struct kernel_param *param = &summary->params[i];
        signature.params[i] = (struct param){param->name, param->dtype, param->is_pointer};
    }
    TRY(arguments_read(&inputs->job, &signature, arena, &arguments, error));

    *launch = (struct launch){
        .args = args, .arg_count = count, .allocations = allocations, .ir_name = path};
    memcpy(launch->grid, inputs->job.grid.sizes, sizeof launch->grid);
    for (size_t i = 0; i < count; i++) {
        struct allocation *allocation = &allocations[launch->allocation_count];

        args[i] = summary->params[i].is_pointer ? (i + 1) << 40 : scalar_bits(&arguments[i]);
        if (!summary->params[i].is_pointer)
            continue;
        allocation->address = args[i];
        TRY(map_zeros(&arguments[i], arena, allocation, error));
        inputs->contents[launch->allocation_count++] = &arguments[i].initial;
    }
    return STATUS_OK;
}

void inputs_fill(const struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->launch.allocation_count; i++) {
        const struct allocation *allocation = &inputs->launch.allocations[i];

        if (inputs->contents[i]->data)
            memcpy(allocation->host, inputs->contents[i]->data, allocation->size);
        else
            memset(allocation->host, 0, allocation->size);
    }
}

void inputs_release(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->launch.allocation_count; i++)
        munmap(inputs->launch.allocations[i].host, inputs->launch.allocations[i].size);
    options_release(&inputs->options);
    soc_catalog_release(&inputs->socs);
    job_release(&inputs->job);
    arena_release(&inputs->arena);
}
