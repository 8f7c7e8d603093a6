/* From nodes to steps: their sizes and buffers, and the scalar work that each half does between. */
#include "device/memory/memory.h"
#include "device/select/facts.h"
#include "ir/cores.h"

enum {
    VISIT_INSTRUCTIONS = 60, /* as long as a write to UB, two events, a vector op and a read */
    BOUND_INSTRUCTIONS = 3,  /* a rectangular mask's compare becomes a clamped length */
    AXIS_INSTRUCTIONS = 2,   /* for each axis of a transfer */
};

struct finisher {
    struct graph *graph;
    const struct fact *facts;
    uint8_t *needs; /* by value id: a bit for each half that computes it on its scalar unit */
    bool has_changed;
};

static unsigned all_halves(const struct graph *graph)
{
    return graph->root->halves ? graph->root->halves : 1U << HALF_VECTOR;
}

static unsigned working_halves(const struct slot *slot)
{
    unsigned halves = 0;

    for (size_t i = 0; i < slot->nodes.count; i++) {
        if (slot->nodes.items[i]->is_live && slot->nodes.items[i]->step.op == slot->op)
            halves |= slot->nodes.items[i]->halves;
    }
    return halves;
}

static bool is_scalar_load(const struct slot *slot)
{
    if (slot->op->opcode != OP_LOAD)
        return false;
    for (size_t i = 0; i < slot->nodes.count; i++) {
        if (slot->nodes.items[i]->step.work.access)
            return false;
    }
    return true;
}

/* The halves whose scalar units run the op, or prepare its instructions. */
static unsigned scalar_halves(const struct finisher *finisher, const struct slot *slot)
{
    const struct op *op = slot->op;
    unsigned halves = working_halves(slot);

    if (op_is(op, PURE | ELEMENTWISE) || is_scalar_load(slot)) {
        for (size_t i = 0; i < op->results.count; i++)
            halves |= finisher->needs[op->results.items[i]->id];
    }
    if (!halves && op->opcode != OP_MARK && !op_is(op, PURE | ELEMENTWISE | BUFFER))
        halves = is_scalar_load(slot) && all_halves(finisher->graph) >> HALF_VECTOR
                     ? 1U << HALF_VECTOR
                     : all_halves(finisher->graph);
    if (halves && scope_core(op) != ON_EITHER)
        return 1U << (scope_core(op) == ON_CUBE ? HALF_CUBE : HALF_VECTOR);
    return halves;
}

static void need(struct finisher *finisher, const struct value *value, unsigned halves)
{
    if (type_is_float(value->type) && finisher->facts[value->id].pattern.varying)
        return;
    finisher->has_changed |= (halves & ~finisher->needs[value->id]) != 0;
    finisher->needs[value->id] |= halves;
}

static void find_needs(struct finisher *finisher, const struct node *control)
{
    for (size_t i = control->step.body_count; i-- > 0;) {
        const struct body *body = &control->bodies[i];

        for (size_t j = body->slots.count; j-- > 0 && body->slots.items[j]->op;) {
            const struct slot *slot = body->slots.items[j];
            struct flow flows[2];
            size_t flow_count = op_flows(slot->op, flows);
            unsigned halves = scalar_halves(finisher, slot);

            for (size_t k = 0; k < slot->nodes.count; k++)
                find_needs(finisher, slot->nodes.items[k]);
            for (size_t k = 0; k < (flow_count ? flows[0].first : slot->op->operands.count); k++)
                need(finisher, op_operand(slot->op, k), halves);
            for (size_t k = 0; k < flow_count; k++) {
                for (size_t n = 0; n < flows[k].count; n++)
                    need(finisher, op_operand(slot->op, flows[k].first + n),
                         finisher->needs[flows[k].to[n]->id]);
            }
        }
    }
}

static bool visits_vector_unit(const struct slot *slot)
{
    for (size_t i = 0; i < slot->nodes.count; i++) {
        if (slot->nodes.items[i]->is_untimed && slot->nodes.items[i]->step.pipe == PIPE_V)
            return true;
    }
    return false;
}

/* Where a tile op has no instruction in a half, that half works on its base and strides. */
static unsigned scalar_instructions(const struct slot *slot, enum half half)
{
    const struct op *op = slot->op;

    if (visits_vector_unit(slot))
        return VISIT_INSTRUCTIONS;
    if (op->opcode == OP_LOAD || op->opcode == OP_STORE || op->opcode == OP_ATOMIC_RMW)
        return AXIS_INSTRUCTIONS *
               __builtin_popcount(shape_long_axes(value_shape(op_operand(op, 0))));
    if (op->opcode == OP_MAKE_BLOCK_PTR || op->opcode == OP_ADVANCE)
        return AXIS_INSTRUCTIONS * value_shape(op_result(op))->rank;
    if (!op_is(op, ELEMENTWISE) || working_halves(slot) & 1U << half)
        return op_is(op, TERMINATOR) && op_is(op_parent(op), LOOP);
    return op->opcode == OP_CMPI && op_result(op)->type->shape.rank ? BOUND_INSTRUCTIONS : 1;
}

static struct step *add_scalar_step(struct context *context, struct steps *steps, struct op *op,
                                    enum half half, struct work work)
{
    struct step *step = NEW(context, struct step);

    work.instructions = work.passes = work.vector_share = 1;
    *step = (struct step){.kind = STEP_WORK,
                          .name = work.access ? "load" : "scalar",
                          .op = op,
                          .half = half,
                          .pipe = PIPE_S,
                          .work = work};
    PUSH(context, *steps, step);
    return step;
}

/* `runs` holds each half's step for the scalar ops since its last other step. */
static void add_scalar_work(const struct finisher *finisher, const struct slot *slot,
                            struct steps *steps, struct step *runs[HALF_COUNT])
{
    struct context *context = finisher->graph->context;
    unsigned halves = scalar_halves(finisher, slot);
    struct op *op = slot->op;

    for (int half = HALF_COUNT - 1; half >= 0; half--) {
        unsigned count = scalar_instructions(slot, half);

        if (!(halves & 1U << half))
            continue;
        if (is_scalar_load(slot)) {
            uint64_t parameters = finisher->facts[op_operand(op, 0)->id].pattern.parameters;

            add_scalar_step(context, steps, op, half,
                            (struct work){.kind = WORK_SCALAR_ACCESS,
                                          .dtype = op_result(op)->type->dtype,
                                          .elements = 1,
                                          .access = ACCESS_STRUCTURED,
                                          .parameters = parameters});
            runs[half] = NULL;
        } else if (count) {
            if (!runs[half])
                runs[half] =
                    add_scalar_step(context, steps, op, half,
                                    (struct work){.kind = WORK_SCALAR, .dtype = DTYPE_I32});
            runs[half]->work.elements += count;
        }
    }
}

/* A transfer moves no padding, but a vector instruction works on it too. */
static uint64_t count_elements(const struct node *node)
{
    uint64_t count = shape_count(&node->shape);
    const struct operand *operand = node_operand(node, ROLE_READ);

    if (!operand || operand->axes != shape_axes(&node->shape))
        operand = node_operand(node, ROLE_WRITE);
    if (operand && node->step.pipe == PIPE_V && operand->tile->buffer.dtype != DTYPE_I1)
        count = count * padded_count(operand->tile) / shape_count(&operand->tile->buffer.shape);
    return count;
}

static uint32_t padded_row_of(const struct node *node)
{
    const struct operand *end =
        node_operand(node, node->step.work.writes_memory ? ROLE_READ : ROLE_WRITE);
    const struct plan_buffer *buffer = end ? &end->tile->buffer : NULL;

    if (!buffer || buffer->space != MEMORY_UB || buffer->shape.rank < 2)
        return 0;

    unsigned last = buffer->shape.rank - 1;
    return buffer->padded_shape.extent[last] > buffer->shape.extent[last]
               ? buffer->shape.extent[last] * (uint32_t)dtype_size(buffer->dtype)
               : 0;
}

/* The result of a branch lies in the buffer of whichever source was taken. */
static void add_other_branches(struct graph *graph, const struct tile *tile,
                               struct plan_buffers *buffers)
{
    for (size_t i = 1; i < tile->writers.count; i++) {
        const struct node *writer = tile->writers.items[i];
        const struct operand *source = node_operand(writer, ROLE_READ);

        if (writer->reuse == REUSE_EITHER && source->tile->storage != tile->storage &&
            source->tile->storage->buffer.size)
            PUSH(graph->context, *buffers, &source->tile->storage->buffer);
    }
}

static void finish_node(const struct finisher *finisher, struct node *node);

static void finish_body(const struct finisher *finisher, const struct body *body,
                        struct steps *steps)
{
    struct step *runs[HALF_COUNT] = {0};

    for (size_t i = 0; i < body->slots.count; i++) {
        const struct slot *slot = body->slots.items[i];

        if (slot->op)
            add_scalar_work(finisher, slot, steps, runs);
        for (size_t j = 0; j < slot->nodes.count; j++) {
            struct node *node = slot->nodes.items[j];

            if (!node->is_live || node->is_elided || node->is_untimed)
                continue;
            finish_node(finisher, node);
            PUSH(finisher->graph->context, *steps, &node->step);
            for (unsigned half = 0; half < HALF_COUNT; half++) {
                if (node->step.kind != STEP_WORK || node->step.half == half)
                    runs[half] = NULL;
            }
        }
    }
}

static void finish_node(const struct finisher *finisher, struct node *node)
{
    struct graph *graph = finisher->graph;
    struct step *step = &node->step;

    if (step->kind == STEP_WORK && !step->work.elements) {
        step->work.elements = count_elements(node) * MAX_OF(node->pieces, 1);
        step->work.instructions *= MAX_OF(node->pieces, 1);
    }
    if (step->work.access == ACCESS_STRUCTURED)
        step->work.padded_row = padded_row_of(node);
    step->first_vector_core_only = graph->core_type == CORE_MIX && step->half == HALF_VECTOR &&
                                   step->work.writes_memory && step->work.vector_share == 1 &&
                                   !graph->choices->names_sub_blocks;
    FOR_EACH_OPERAND(operand, node)
    {
        struct plan_buffers *buffers = is_read(operand) ? &step->reads : &step->writes;

        if (operand->tile->storage->buffer.size)
            PUSH(graph->context, *buffers, &operand->tile->storage->buffer);
        if (!is_read(operand) && operand->tile->buffer.size &&
            operand->tile->writers.items[0] == node)
            step->new_tiles++;
        if (is_read(operand))
            add_other_branches(graph, operand->tile, buffers);
    }
    if (step->body_count)
        step->bodies = NEW_ARRAY(graph->context, struct plan_body, step->body_count);
    for (size_t i = 0; i < step->body_count; i++) {
        step->bodies[i].block = node->bodies[i].block;
        finish_body(finisher, &node->bodies[i], &step->bodies[i].steps);
    }
}

void finish_steps(struct graph *graph, const struct fact *facts, struct plan *plan)
{
    struct finisher finisher = {
        graph, facts, NEW_ARRAY(graph->context, uint8_t, graph->context->value_count), true};

    while (finisher.has_changed) {
        finisher.has_changed = false;
        find_needs(&finisher, graph->root);
    }
    finish_node(&finisher, graph->root);
    plan->root = graph->root->step;
    if (graph->pipeline_obstacle)
        plan->pipeline_obstacle = &graph->pipeline_obstacle->step.op->origin;
    plan->pipeline_reason = graph->pipeline_reason;
    plan->sharing_reason = graph->sharing_reason;
    plan->pipeline_depth = graph->choices->pipeline_depth;
    if (graph->sharing_obstacle)
        plan->sharing_obstacle = &graph->sharing_obstacle->step.op->origin;
}
