/* The planner's steps in order, and the compiler's retries. */
#include "device/attempt.h"
#include "device/memory/memory.h"
#include "device/plan_text.h"
#include "device/select/select.h"
#include "device/vectorize/vectorize.h"
#include "ir/cores.h"

enum {
    MAX_PIECES = 64 /* and the deepest pipeline */
};

static bool is_on(const struct planner *planner, enum option_id id)
{
    return option_flag(planner->context->target, id);
}

static unsigned count_of(const struct planner *planner, enum option_id id)
{
    uint64_t count = option_number(planner->context->target, id);

    return MAX_OF(MIN_OF(count, MAX_PIECES), 1);
}

static struct choices read_choices(const struct planner *planner)
{
    const struct target *target = planner->context->target;
    const struct soc *soc = target->soc;
    const char *limit = option_text(target, OPTION_LIMIT_AUTO_MULTI_BUFFER_OF_LOCAL_BUFFER);
    bool is_a2 = soc->family == SOC_A2, names_sub_blocks = kernel_names_sub_blocks(planner->kernel);
    enum option_id binding = option_text(target, OPTION_ENABLE_AUTO_BIND_SUB_BLOCK)
                                 ? OPTION_ENABLE_AUTO_BIND_SUB_BLOCK
                                 : OPTION_AUTO_TILE_AND_BIND_SUBBLOCK;
    bool is_local = is_on(planner, OPTION_LIMIT_AUTO_MULTI_BUFFER_ONLY_FOR_LOCAL_BUFFER);

    return (struct choices){
        .soc = soc,
        .toolchain = target->toolchain,
        .multibuffer = is_on(planner, OPTION_MULTIBUFFER),
        .multibuffer_l0c = strcmp(limit, "no-limit") == 0,
        .hoists = true,
        .loops_over_grid = is_on(planner, OPTION_ALL_BLOCKS_PARALLEL),
        .names_sub_blocks = names_sub_blocks,
        .shares_vector_work =
            is_on(planner, binding) && !names_sub_blocks && soc->vector_cores > soc->cube_cores,
        .saves_ub = is_on(planner, OPTION_ENABLE_UBUF_SAVING),
        .pads_narrowing_casts = !is_on(planner, OPTION_DISABLE_SIZE_ALIGN_FOR_CAST),
        .slices_selects = is_on(planner, OPTION_ENABLE_SELECT_ANALYSIS),
        .pipeline_depth = is_local ? 1 : count_of(planner, OPTION_SET_WORKSPACE_MULTIBUFFER),
        .vector_pieces = is_a2 ? count_of(planner, OPTION_TILE_MIX_VECTOR_LOOP) : 1,
        .cube_pieces = is_a2 ? count_of(planner, OPTION_TILE_MIX_CUBE_LOOP) : 1,
    };
}

struct attempt *attempt_plan(const struct planner *planner, struct choices choices)
{
    struct attempt *attempt = NEW(planner->context, struct attempt);
    struct graph *graph = &attempt->graph;
    struct plan *plan = &attempt->plan;

    attempt->choices = choices;
    *graph = (struct graph){.context = planner->context, .choices = &attempt->choices};
    select_instructions(graph, planner->kernel, planner->facts);
    prune(graph);
    merge_guards_with_zeros(graph);
    if (choices.multibuffer || choices.soc->family == SOC_950)
        pipeline_loops(graph);
    split_tiles(graph);
    if (is_register_based(graph))
        vectorize(graph);
    pad_tiles(graph);
    add_temporaries(graph);
    plan->core_type = graph->core_type;
    plan->shares_vector_work = graph->shares_vector_work;
    attempt->overflown = plan_memory(graph, plan);
    return attempt;
}

/*
 * The 950's compiler has other attempts than A2's. Its last is nearly always the smallest, and
 * gives the figure, so npud starts with that one. Its first may fit where that does not.
 */
static struct attempt *try_outlined(const struct planner *planner, struct attempt *last)
{
    struct choices choices = last->choices;

    if (last->graph.core_type != CORE_AIV)
        return last;
    choices.outlines_reductions = choices.is_trial = true;

    struct attempt *first = attempt_plan(planner, choices);
    return fits(first) ? first : last;
}

static struct attempt *retry(const struct planner *planner, struct attempt *attempt)
{
    struct choices choices = attempt->choices;

    if (!fits(attempt) && is_register_based(&attempt->graph))
        return try_outlined(planner, attempt);
    if (fits(attempt) || !planner->context->target->toolchain->retries_overflow ||
        !is_on(planner, OPTION_OVERFLOW_RETRY))
        return attempt;
    choices.hoists = false;
    if (choices.multibuffer) {
        struct choices trial = choices;

        trial.is_trial = true;
        attempt = attempt_plan(planner, trial);
        if (fits(attempt))
            return attempt;
    }
    choices.multibuffer = false;
    return attempt_plan(planner, choices);
}

struct attempt *attempt_with_retries(const struct planner *planner, struct choices choices)
{
    return retry(planner, attempt_plan(planner, choices));
}

static struct attempt *reach_verdict(const struct planner *planner)
{
    struct attempt *first = attempt_plan(planner, read_choices(planner));
    struct attempt *last = retry(planner, first);
    bool keeps_copies = last->choices.multibuffer == first->choices.multibuffer;

    if (fits(last) && !last->choices.hoists &&
        !option_text(planner->context->target, OPTION_TOOLCHAIN))
        add_finding(planner->context, RULE_OVERFLOW_RETRY, overflow_origin(planner, first),
                    ir_format(planner->context,
                              "the kernel fits only because the compiler tries again without %s; "
                              "older compilers stop with \"%s\"",
                              keeps_copies ? "code motion" : "multibuffer",
                              overflow_text(planner, first)));
    if (!fits(last))
        report_overflow(planner, last, first->choices);
    return last;
}

static struct found_constructs list_constructs(const struct graph *graph)
{
    struct found_constructs found = {0};

    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = graph->nodes.items[i];

        if (node->construct != NO_CONSTRUCT)
            PUSH(graph->context, found,
                 ((struct found_construct){node->construct, node->step.op->origin}));
    }
    return found;
}

struct plan *plan_kernel(struct context *context, struct op *kernel)
{
    struct planner planner = {context, kernel, find_facts(context, kernel)};
    struct kernel_summary *summary = context->summary;
    struct attempt *last = reach_verdict(&planner);
    struct plan *plan = &last->plan;
    plan->constructs = list_constructs(&last->graph);
    finish_steps(&last->graph, planner.facts, plan);
    summary->core_type = plan->core_type;
    summary->takes_any_grid = last->choices.loops_over_grid;
    memcpy(summary->needed, plan->needed, sizeof summary->needed);
    summary->memory_report = describe_memory(context, plan, context->target->soc);
    summary->buffer_list = list_plan_buffers(context, plan);
    summary->displays_memory = is_on(&planner, OPTION_MEMORY_DISPLAY);
    return plan;
}
