#include "compile/compile.h"

#include "compile/device/plan.h"
#include "compile/host/host.h"
#include "compile/lower/lower.h"
#include "compile/lower/tasks.h"
#include "compile/passes/passes.h"
#include "compile/summary.h"
#include "compile/sync/sync.h"
#include "ir/parse/parse.h"
#include "ir/print.h"
#include "ir/verify/verify.h"

struct pass {
    const char *name;
    void (*run)(struct context *context, struct op *kernel);
};

static const struct pass inlining[] = {
    {"inline calls", inline_calls},
    {"apply hints", apply_hints},
};

/* Merging lets more be folded, and folding leaves more behind to be merged. */
static const struct pass clean_up[] = {
    {"fold constants", fold_constants},     {"remove dead code", remove_dead_code},
    {"hoist invariants", hoist_invariants}, {"merge common ops", merge_common_ops},
    {"fold constants", fold_constants},     {"remove dead code", remove_dead_code},
    {"hoist invariants", hoist_invariants}, {"merge common ops", merge_common_ops},
};

/* What the chip's compiler adds before it plans. */
static const struct pass preparation[] = {
    {"sink buffer reads", sink_buffer_reads},
    {"dissolve scopes", dissolve_scopes},
    {"insert locks", insert_locks},
};

static const struct pass lowering[] = {
    {"lower extensions", lower_extensions}, {"lower combiners", lower_combiners},
    {"lower tile ops", lower_tile_ops},     {"lower pointers", lower_pointers},
    {"lower arithmetic", lower_arithmetic},
};

struct compilation {
    const struct compile_request *request;
    struct compiled_kernel *compiled;
    struct op *module, *kernel;
};

static void run_stage(struct context *context, const struct compilation *compilation,
                      const struct pass *passes, size_t count)
{
    struct buffer *dump = compilation->request->dump;

    for (size_t i = 0; i < count; i++) {
        passes[i].run(context, compilation->kernel);
        if (dump) {
            buffer_printf(dump, "// after: %s\n", passes[i].name);
            ir_print(context, compilation->module, dump);
        }
    }
    ir_verify(context, compilation->module);
}

static void compile(struct context *context, void *data)
{
    struct compilation *compilation = data;
    const struct compile_request *request = compilation->request;

    compilation->module = ir_parse(context, request->ir, request->ir_size);
    ir_verify(context, compilation->module);
    compilation->kernel = find_kernel(context, compilation->module);

    run_stage(context, compilation, inlining, COUNT_OF(inlining));
    run_stage(context, compilation, clean_up, COUNT_OF(clean_up));
    check_transfers(context, compilation->kernel, request->soc);
    run_stage(context, compilation, preparation, COUNT_OF(preparation));
    compilation->compiled->summary = summarise(context, compilation->kernel);
    check_arg_indices(context, compilation->kernel, request, &compilation->compiled->summary);
    mark_departures(context, compilation->kernel, request, &compilation->compiled->summary);
    const struct plan *plan =
        plan_kernel(context, compilation->kernel, request, &compilation->compiled->summary);
    schedule_kernel(context, request, plan, compilation->compiled);

    struct code_rules rules = lower_to_tasks(context, compilation->kernel, request, plan);
    run_stage(context, compilation, lowering, COUNT_OF(lowering));
    run_stage(context, compilation, clean_up, COUNT_OF(clean_up));
    generate_host_code(context, compilation->kernel, request->general_paths_only, &rules,
                       compilation->compiled);
}

enum status compile_kernel(const struct compile_request *request, struct arena *arena,
                           struct compiled_kernel *out_kernel, struct error *error)
{
    struct context context = {.arena = arena, .error = error, .ir_name = request->ir_name};
    struct compilation compilation = {.request = request, .compiled = out_kernel};

    return ir_guard(&context, compile, &compilation);
}
