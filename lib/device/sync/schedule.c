/* Flattens the synchronised plan into segments, and marks their ends in the kernel's IR. */
#include "base/checked.h"
#include "device/step_origin.h"
#include "device/sync/describe.h"
#include "ir/builder.h"
#include "ir/cores.h"

struct scheduler {
    struct context *context;
    const struct plan *plan;
    bool marks; /* only the first version does */
    struct {
        VECTOR_OF(struct action);
    } actions;
    struct {
        VECTOR_OF(struct segment);
    } segments;
    struct {
        VECTOR_OF(char);
    } text;
    struct map texts;
    uint32_t segment_start, site_count;
    const struct op *filled; /* the op of the latest fill, */
    size_t fill;             /* and its position among the actions */
};

static uint32_t add_text(struct scheduler *scheduler, const char *text)
{
    if (!text)
        return 0;

    void **slot = map_slot(scheduler->context, &scheduler->texts, text, strlen(text));
    uint32_t *position = *slot;
    if (!position) {
        *slot = position = NEW(scheduler->context, uint32_t);
        *position = (uint32_t)scheduler->text.count;
        for (size_t i = 0, length = strlen(text); i <= length; i++)
            PUSH(scheduler->context, scheduler->text, text[i]);
    }
    return *position;
}

static struct place place_of(struct scheduler *scheduler, struct origin origin)
{
    return (struct place){add_text(scheduler, origin.file),
                          origin.file ? origin.line : origin.ir_line};
}

static void add_sync_ops(struct scheduler *scheduler, const struct sync_ops *ops)
{
    for (size_t i = 0; i < ops->count; i++) {
        struct action action = {.control = ops->items[i].control,
                                .place = place_of(scheduler, ops->items[i].origin),
                                .signaller = place_of(scheduler, ops->items[i].signaller)};
        PUSH(scheduler->context, scheduler->actions, action);
    }
}

static uint8_t traits_of(const struct step *step)
{
    return (step->first_vector_core_only ? FIRST_CORE_ONLY : 0) |
           (step->work.access == ACCESS_DISCRETE ? IS_DISCRETE : 0) |
           (step->work.ignores_mask ? IGNORES_MASK : 0) |
           (step->work.vector_share > 1 ? IS_HALVED : 0) |
           (step->work.writes_memory ? WRITES_MEMORY : 0);
}

static uint32_t result_elements(const struct step *step)
{
    uint64_t count = step->op->results.count ? shape_count(&op_result(step->op)->type->shape) : 0;

    return (uint32_t)count;
}

/* Ties a load to the fill that pads it, if the trace will tell of the two together. */
static void note_padding(struct scheduler *scheduler, const struct step *step, uint32_t site)
{
    if (step->work.kind == WORK_FILL) {
        scheduler->filled = step->op;
        scheduler->fill = scheduler->actions.count;
    } else if (site && step->op == scheduler->filled && step->op->opcode == OP_LOAD &&
               !step->work.ignores_mask && scheduler->fill >= scheduler->segment_start) {
        struct action *fill = &scheduler->actions.items[scheduler->fill];
        bool is_careless = step->op->operands.count == 2; /* a mask, and no `other` */

        fill->site = site;
        fill->extent =
            is_careless ? 0 : result_elements(step) * (uint32_t)dtype_size(step->work.dtype);
    }
}

static void add_work(struct scheduler *scheduler, const struct step *step)
{
    bool reaches_tensors = step->work.access != ACCESS_NONE;

    if (!has_half(scheduler->plan, step->half))
        return;
    if (reaches_tensors && !step->op->origin.site)
        step->op->origin.site = scheduler->site_count++;

    struct action action = {
        .control = {.kind = ACTION_WORK,
                    .half = step->half,
                    .pipe = step->pipe,
                    .traits = traits_of(step),
                    .slots = 1},
        .name = add_text(scheduler, step->name),
        .place = place_of(scheduler, origin_to_blame(step)),
        .work = step->work.kind,
        .dtype = step->work.dtype,
        .fills_gaps = step->work.fills_gaps,
        .site = reaches_tensors ? step->op->origin.site : 0,
        .instructions = MAX_OF(step->work.instructions, 1),
        .passes = step->work.passes,
        .elements = step->work.elements,
        .cause = step->cause,
        .extent = step->work.kind == WORK_TRANSFER
                      ? step->work.padded_row
                      : result_elements(step) / MAX_OF(step->work.vector_share, 1),
    };
    note_padding(scheduler, step, action.site);
    PUSH(scheduler->context, scheduler->actions, action);
}

/* A half may skip a loop in which it has no work, but not one in which it has flags. */
static unsigned halves_with_flags(const struct scheduler *scheduler)
{
    unsigned halves = 0;

    for (size_t i = scheduler->segment_start; i < scheduler->actions.count; i++) {
        const struct control *control = &scheduler->actions.items[i].control;
        if (control->kind == ACTION_SET_FLAG || control->kind == ACTION_WAIT_FLAG)
            halves |= 1U << control->half;
    }
    return halves;
}

/* The mark goes in front of `op`, so that the model meets a wait before the executor does. */
static void end_segment(struct scheduler *scheduler, struct op *op)
{
    struct segment segment = {scheduler->segment_start,
                              (uint32_t)scheduler->actions.count - scheduler->segment_start};

    if (scheduler->marks) {
        struct builder builder = builder_before(scheduler->context, op);
        struct op *mark = build_op(&builder, OP_HOST_TRACE);

        op_set_integer(scheduler->context, mark, "segment", (int64_t)scheduler->segments.count);
        op_set_integer(scheduler->context, mark, "halves", halves_with_flags(scheduler));
        if ((op->opcode == OP_SYNC_SET || op->opcode == OP_SYNC_WAIT) && flag_op_of(op).value)
            op_add_operand(scheduler->context, mark, flag_op_of(op).value);
    }
    PUSH(scheduler->context, scheduler->segments, segment);
    scheduler->segment_start = (uint32_t)scheduler->actions.count;
}

static void add_bodies(struct scheduler *scheduler, const struct item *parent)
{
    for (size_t b = 0; b < body_count_of(parent); b++) {
        const struct sequence *body = &parent->bodies[b];

        for (size_t i = 0; i < body->count; i++) {
            const struct item *item = &body->items[i];

            add_sync_ops(scheduler, &item->before);
            if (item->step && item->step->kind == STEP_WORK)
                add_work(scheduler, item->step);
            else
                end_segment(scheduler, item->step ? item->step->op : body->block->last);
            add_bodies(scheduler, item);
            add_sync_ops(scheduler, &item->after);
        }
    }
}

static char *put(char *to, const void *bytes, size_t size)
{
    return (char *)memcpy(to, bytes, size) + size;
}

static struct byte_span encode(const struct scheduler *scheduler, struct schedule_header *header)
{
    size_t segments_size = scheduler->segments.count * sizeof(struct segment);
    size_t actions_size = scheduler->actions.count * sizeof(struct action);

    header->segment_count = (uint32_t)scheduler->segments.count / header->version_count;
    header->action_count = (uint32_t)scheduler->actions.count;
    header->site_count = scheduler->site_count;
    header->text_size = (uint32_t)scheduler->text.count;

    size_t size = sizeof *header + segments_size + actions_size + header->text_size;
    char *start = ir_alloc(scheduler->context, size, 1);
    char *bytes = put(start, header, sizeof *header);
    bytes = put(bytes, scheduler->segments.items, segments_size);
    bytes = put(bytes, scheduler->actions.items, actions_size);
    put(bytes, scheduler->text.items, header->text_size);
    return (struct byte_span){start, size};
}

static void find_program_id(void *first, struct op *op)
{
    if (op->opcode == OP_PROGRAM_ID && (*(struct op **)first)->opcode != OP_PROGRAM_ID)
        *(struct op **)first = op;
}

static struct place find_grid_place(struct scheduler *scheduler, struct op *kernel)
{
    struct op *first = kernel;

    op_walk(kernel, find_program_id, (void *)&first);
    return place_of(scheduler, first->origin);
}

/* The launcher passes three addresses of its own, the kernel's arguments, and the grid. */
static uint32_t argument_lines(const struct kernel_summary *summary)
{
    uint64_t bytes = 3 * sizeof(uint64_t);

    for (size_t i = 0; i < summary->param_count; i++) {
        const struct kernel_param *param = &summary->params[i];
        uint64_t size = param->is_pointer || dtype_bits(param->dtype) == 64 ? 8 : 4;

        bytes = align_up(bytes, size) + size;
    }
    return (uint32_t)(align_up(bytes + 3 * sizeof(uint32_t), SCALAR_LINE_BYTES) /
                      SCALAR_LINE_BYTES);
}

struct byte_span schedule_kernel(struct context *context, const struct synced_plan *synced)
{
    const struct plan *plan = synced->plan;
    const struct soc *soc = context->target->soc;
    struct sync_settings settings = sync_settings_of(context->target);
    struct scheduler scheduler = {.context = context, .plan = plan, .marks = true, .site_count = 1};
    struct schedule_header header = {
        .timing = soc->timing,
        .core_type = plan->core_type,
        .places = plan->core_type == CORE_AIV ? soc->vector_cores : soc->cube_cores,
        .ai_cores = soc->cube_cores,
        .vector_cores = plan->core_type == CORE_MIX && soc->vector_cores > soc->cube_cores
                            ? 2
                            : plan->core_type != CORE_AIC,
        .loops_on_core = option_flag(context->target, OPTION_ALL_BLOCKS_PARALLEL),
        .has_handshakes = settings.inject_block_all,
        .argument_lines = argument_lines(context->summary),
        .last_axis_is_fastest = soc->family != SOC_950,
        .calls_library = soc->family == SOC_A2,
        .version_count = 1 + (settings.inject_barrier_all || settings.inject_block_all),
        .lock_count = synced->lock_count,
        .ub_needed = plan->needed[MEMORY_UB],
        .ub_capacity = soc->ub_bytes,
    };

    summarise_sync(context, synced, &settings);
    if (option_flag(context->target, OPTION_DUMP_PLAN))
        context->summary->dump = describe_synced_plan(context, synced);
    add_text(&scheduler, "");
    header.grid_place = find_grid_place(&scheduler, plan->root.op);
    header.pipeline_reason = add_text(&scheduler, plan->pipeline_reason);
    header.sharing_reason = add_text(&scheduler, plan->sharing_reason);
    header.pipeline_depth = plan->pipeline_depth;
    if (plan->pipeline_obstacle)
        header.pipeline_obstacle = place_of(&scheduler, *plan->pipeline_obstacle);
    if (plan->sharing_obstacle)
        header.sharing_obstacle = place_of(&scheduler, *plan->sharing_obstacle);
    add_bodies(&scheduler, &synced->root);
    if (header.version_count > 1) {
        struct sync_settings usual = {.omits_block_sync = settings.omits_block_sync,
                                      .unit_flag = settings.unit_flag};
        scheduler.marks = false;
        add_bodies(&scheduler, &insert_sync(context, plan, &usual)->root);
    }
    return encode(&scheduler, &header);
}
