/* The compiler's passes, in the order in which they run. */
#include "compile/compile.h"

#include "device/constructs/constructs.h"
#include "device/plan.h"
#include "device/prepare/prepare.h"
#include "device/sync/sync.h"
#include "host/code_rules.h"
#include "host/host.h"
#include "host/lower/halves.h"
#include "host/lower/lower.h"
#include "host/lower/probes.h"
#include "ir/parse/parse.h"
#include "ir/passes/passes.h"
#include "ir/print.h"
#include "ir/signature.h"
#include "ir/verify/verify.h"

struct pass {
    const char *name;
    void (*run)(struct context *context, struct op *kernel);
};

static const struct pass inlining[] = {
    {"check calls", check_calls},
    {"add probes", add_probes},
    {"inline calls", inline_calls},
    {"settle probes", settle_probes},
    {"replace derived ops", replace_derived_ops},
};

/* These look at the kernel as it was written, before ops are merged or folded. */
static const struct pass reading[] = {
    {"check source notes", check_source_notes},
    {"apply hints", apply_hints},
};

/* Merging lets more be folded, and folding leaves more behind to be merged. */
static const struct pass clean_up[] = {
    {"fold constants", fold_constants},     {"remove dead code", remove_dead_code},
    {"hoist invariants", hoist_invariants}, {"merge common ops", merge_common_ops},
    {"fold constants", fold_constants},     {"remove dead code", remove_dead_code},
    {"hoist invariants", hoist_invariants}, {"merge common ops", merge_common_ops},
};

/* What the chip's compiler checks and adds before it plans. */
static const struct pass preparation[] = {
    {"check size", check_size},
    {"check types", check_types},
    {"check control flow", check_control_flow},
    {"check products", check_products},
    {"check addresses", check_addresses},
    {"check values", check_values},
    {"check transfers", check_transfers},
    {"sink buffer reads", sink_buffer_reads},
    {"dissolve scopes", dissolve_scopes},
    {"insert locks", insert_locks},
    {"describe signature", describe_signature},
    {"check arg indices", check_arg_indices},
    {"mark board differences", mark_board_differences},
    {"check chip", check_chip},
};

/* From cores, flags and on-chip buffers to the executor's tasks. */
static const struct pass task_lowering[] = {
    {"lower probes", lower_probes},
    {"check loop counters", check_loop_counters},
    {"lower buffers", lower_buffers},
    {"lower barriers", lower_barriers},
};

/* Only for a kernel whose cube and vector halves run as separate tasks. */
static const struct pass splitting[] = {
    {"split halves", split_halves},
    {"remove dead code", remove_dead_code},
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

static void dump_ir(struct context *context, const struct compilation *compilation,
                    const char *after)
{
    struct buffer *dump = compilation->request->dump;

    if (dump) {
        buffer_printf(dump, "// after: %s\n", after);
        ir_print(context, compilation->module, dump);
    }
}

static void run_stage(struct context *context, const struct compilation *compilation,
                      const struct pass *passes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        passes[i].run(context, compilation->kernel);
        dump_ir(context, compilation, passes[i].name);
    }
    ir_verify(context, compilation->module);
}

/* The view that says what the chip would do. It only leaves marks in the IR. */
static struct byte_span compile_for_device(struct context *context, struct compilation *compilation)
{
    struct sync_settings settings = sync_settings_of(context->target);

    run_stage(context, compilation, preparation, COUNT_OF(preparation));
    const struct plan *plan = plan_kernel(context, compilation->kernel);
    check_steps(context, compilation->kernel, plan);
    compilation->compiled->synced_plan = insert_sync(context, plan, &settings);
    struct byte_span schedule = schedule_kernel(context, compilation->compiled->synced_plan);
    dump_ir(context, compilation, "plan and schedule");
    return schedule;
}

/* The view that computes the values. */
static struct byte_span compile_for_host(struct context *context, struct compilation *compilation,
                                         struct byte_span schedule)
{
    const struct compile_request *request = compilation->request;
    struct op *kernel = compilation->kernel;
    struct code_rules rules = choose_code_rules(context, kernel, request->most_budget_ms);
    bool is_split = rules.task_count > 1;

    if (is_split) {
        place_ops(context, &compilation->compiled->synced_plan->plan->root);
        dump_ir(context, compilation, "place ops");
    }
    run_stage(context, compilation, task_lowering, COUNT_OF(task_lowering));
    if (is_split)
        run_stage(context, compilation, splitting, COUNT_OF(splitting));
    run_stage(context, compilation, lowering, COUNT_OF(lowering));
    run_stage(context, compilation, clean_up, COUNT_OF(clean_up));
    return generate_host_code(context, kernel, request->general_paths_only, &rules, schedule);
}

static void compile(struct context *context, void *data)
{
    struct compilation *compilation = data;
    struct compiled_kernel *compiled = compilation->compiled;

    compilation->module =
        ir_parse(context, compilation->request->ir, compilation->request->ir_size);
    ir_verify(context, compilation->module);
    compilation->kernel = find_kernel(context, compilation->module);
    run_stage(context, compilation, inlining, COUNT_OF(inlining));
    run_stage(context, compilation, reading, COUNT_OF(reading));
    run_stage(context, compilation, clean_up, COUNT_OF(clean_up));

    struct byte_span schedule = compile_for_device(context, compilation);
    struct byte_span blob = compile_for_host(context, compilation, schedule);
    compiled->schedule = schedule.data;
    compiled->schedule_size = schedule.size;
    compiled->blob = blob.data;
    compiled->blob_size = blob.size;
}

enum status compile_kernel(const struct compile_request *request, struct arena *arena,
                           struct compiled_kernel *out_kernel, struct error *error)
{
    struct target target;
    struct context context = {.arena = arena,
                              .error = error,
                              .ir_name = request->ir_name,
                              .target = &target,
                              .summary = &out_kernel->summary};
    struct compilation compilation = {.request = request, .compiled = out_kernel};

    *out_kernel = (struct compiled_kernel){0};
    TRY(target_choose(request->soc, request->options, &target, error));
    out_kernel->summary.toolchain = target.toolchain->name;
    return ir_guard(&context, compile, &compilation);
}
