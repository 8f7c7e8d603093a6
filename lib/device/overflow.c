/* What is said when a kernel does not fit. Each option that it names has been tried. */
#include <inttypes.h>
#include <stdio.h>

#include "device/attempt.h"
#include "device/memory/memory.h"
#include "device/plan_text.h"

static const enum status overflow_statuses[ON_CHIP_MEMORY_COUNT] = {
    [MEMORY_UB] = STATUS_UB_OVERFLOW,
    [MEMORY_L1] = STATUS_L1_OVERFLOW,
    [MEMORY_L0C] = STATUS_L0C_OVERFLOW,
};

enum remedy {
    NO_L0C_COPIES,
    SAVE_UB,
    UNPADDED_CASTS,
    SHARE_VECTOR_WORK,
    MORE_VECTOR_PIECES,
    MORE_CUBE_PIECES,
    HINT_CUBE_PIECES,
    SHALLOW_PIPELINE,
    NO_PIPELINE,
    NO_MULTIBUFFER,
    DISCRETE_ACCESS,
    REMEDY_COUNT
};

/* What in a kernel a remedy could act on. */
struct features {
    bool has_copies, has_pipeline, has_reduction, has_narrowing;
    const struct node *strided;
};

static bool transposes_access(const struct node *node)
{
    return node->layout == LAYOUT_TRANSPOSE &&
           (node->step.op->opcode == OP_LOAD || node->step.op->opcode == OP_STORE);
}

static struct features features_of(const struct attempt *attempt)
{
    struct features features = {0};

    for (size_t i = 0; i < attempt->graph.nodes.count; i++) {
        const struct node *node = attempt->graph.nodes.items[i];

        features.has_copies |= node->step.kind == STEP_LOOP || attempt->choices.loops_over_grid;
        features.has_pipeline |=
            node->step.kind == STEP_LOOP && node->halves == (1U << HALF_COUNT) - 1;
        features.has_reduction |= node->layout == LAYOUT_REDUCE;
        features.has_narrowing |= narrows_to_bytes(node);
        if (!features.strided && (node->step.cause == CAUSE_STRIDED || transposes_access(node)))
            features.strided = node;
    }
    features.has_copies &= attempt->choices.multibuffer;
    return features;
}

/* Changes `choices`, and returns what the user would write; NULL if it could not help. */
static const char *apply_remedy(struct context *context, enum remedy remedy,
                                const struct features *features, struct choices *choices)
{
    struct choices before = *choices;
    bool is_staged = features->has_pipeline && before.multibuffer && before.pipeline_depth > 1;
    bool is_tiled = is_staged && before.soc->family == SOC_A2;

    switch (remedy) {
    case NO_L0C_COPIES:
        choices->multibuffer_l0c = false;
        return before.multibuffer_l0c ? "limit_auto_multi_buffer_of_local_buffer=no-l0c" : NULL;
    case SAVE_UB:
        choices->saves_ub = true;
        return features->has_reduction && !before.saves_ub ? "enable_ubuf_saving=true" : NULL;
    case UNPADDED_CASTS:
        choices->pads_narrowing_casts = false;
        return features->has_narrowing && before.pads_narrowing_casts
                   ? "disable_size_align_for_cast=true"
                   : NULL;
    case SHARE_VECTOR_WORK:
        choices->shares_vector_work = true;
        return !before.shares_vector_work && !before.names_sub_blocks &&
                       before.soc->vector_cores > before.soc->cube_cores
                   ? "enable_auto_bind_sub_block=true"
                   : NULL;
    case MORE_VECTOR_PIECES:
        choices->vector_pieces *= 2;
        return is_tiled ? ir_format(context, "tile_mix_vector_loop=%u", choices->vector_pieces)
                        : NULL;
    case MORE_CUBE_PIECES:
        choices->cube_pieces *= 2;
        return is_tiled ? ir_format(context, "tile_mix_cube_loop=%u", choices->cube_pieces) : NULL;
    case HINT_CUBE_PIECES:
        choices->hinted_cube_pieces = 2;
        return is_tiled ? "the hint hivm.tile_mix_cube_num = 2 on the loop's dots" : NULL;
    case SHALLOW_PIPELINE:
        choices->pipeline_depth = 2;
        return is_staged && before.pipeline_depth > 2 ? "set_workspace_multibuffer=2" : NULL;
    case NO_PIPELINE:
        choices->pipeline_depth = 1;
        return is_staged ? "limit_auto_multi_buffer_only_for_local_buffer=true" : NULL;
    case NO_MULTIBUFFER:
        choices->multibuffer = false;
        return features->has_copies ? "multibuffer=false" : NULL;
    default:
        choices->all_discrete = true;
        return features->strided
                   ? ir_format(context,
                               "the hint mayDiscretememaccess on each access that is "
                               "not contiguous, as at %s",
                               origin_text(context, features->strided->step.op->origin))
                   : NULL;
    }
}

/* The place of the first node that is wanted, or NULL. */
static const char *first_place(const struct graph *graph, bool (*is_wanted)(const struct node *))
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (is_wanted(graph->nodes.items[i]))
            return origin_text(graph->context, graph->nodes.items[i]->step.op->origin);
    }
    return NULL;
}

static bool has_irregular_offsets(const struct node *node)
{
    return node->step.cause == CAUSE_IRREGULAR_OFFSETS;
}

/* Of the space that no line of the kernel asks for, and that no option removes. */
static void add_notes(struct context *context, const struct attempt *attempt, struct text *text)
{
    enum dtype largest =
        buffers_at_peak(context, &attempt->plan, attempt->overflown).items[0]->dtype;
    const char *offsets = first_place(&attempt->graph, has_irregular_offsets);
    const char *broadcast = first_place(&attempt->graph, has_unknown_strides);

    if (offsets && (largest == DTYPE_I32 || largest == DTYPE_I64))
        text_add(text,
                 "The offsets at %s are not a base plus strides, so they take tiles of their "
                 "own.\nIf they wrap round with %%, use a mask instead.\n",
                 offsets);
    if (broadcast)
        text_add(text,
                 "At %s a loop's variable is broadcast before it is updated, which pads every "
                 "element.\nCompute its next value first, under another name.\n",
                 broadcast);
}

static void add_remedies(const struct planner *planner, const struct attempt *attempt,
                         struct choices choices, struct text *text)
{
    struct features features = features_of(attempt);
    enum memory_space space = attempt->overflown;
    uint64_t capacity = memory_capacity(choices.soc, space);

    choices.is_trial = true;
    text_add(text, "It would fit with:\n");
    for (enum remedy remedy = 0; remedy < REMEDY_COUNT; remedy++) {
        struct choices changed = choices;
        const char *advice = apply_remedy(planner->context, remedy, &features, &changed);
        const struct attempt *trial = advice ? attempt_with_retries(planner, changed) : NULL;

        if (trial && fits(trial))
            text_add(text, "  - %s, which needs %" PRIu64 " bytes\n", advice,
                     trial->plan.needed[space]);
    }

    uint64_t needed = MAX_OF(attempt->plan.needed[space], capacity + 1), divisor = 2;
    uint64_t hundredths = (needed * 100 + capacity - 1) / capacity;
    while (divisor * capacity < needed)
        divisor *= 2;
    text_add(text,
             "  - tiles that are all %" PRIu64 ".%02" PRIu64
             " times smaller; in powers of two, 1/%" PRIu64 " of the elements\n",
             hundredths / 100, hundredths % 100, divisor);
}

const char *overflow_text(const struct planner *planner, const struct attempt *attempt)
{
    enum memory_space space = attempt->overflown;

    return ir_format(planner->context,
                     "%s overflow, requires %" PRIu64 " bits while %" PRIu64 " bits available!",
                     memory_name(space), attempt->plan.required * 8,
                     memory_capacity(attempt->choices.soc, space) * 8);
}

struct origin overflow_origin(const struct planner *planner, const struct attempt *attempt)
{
    return buffers_at_peak(planner->context, &attempt->plan, attempt->overflown).items[0]->origin;
}

void report_overflow(const struct planner *planner, const struct attempt *attempt,
                     struct choices choices)
{
    struct context *context = planner->context;
    struct kernel_summary *summary = context->summary;
    struct origin origin = overflow_origin(planner, attempt);
    struct text details = {.context = context};

    if (option_flag(context->target, OPTION_PERMISSIVE)) {
        add_finding(planner->context, RULE_OVERFLOW, origin, overflow_text(planner, attempt));
        return;
    }
    print_peak(&details, &attempt->plan, choices.soc, attempt->overflown);
    add_notes(context, attempt, &details);
    add_remedies(planner, attempt, choices, &details);

    const char *source = origin_text(context, origin), *table = text_finish(&details);
    error_set(context->error, overflow_statuses[attempt->overflown], "%s",
              overflow_text(planner, attempt));
    snprintf(context->error->source, sizeof context->error->source, "%s", source);
    summary->core_type = attempt->plan.core_type;
    summary->memory_report = table;
    memcpy(summary->needed, attempt->plan.needed, sizeof summary->needed);
    longjmp(context->escape, 1);
}
