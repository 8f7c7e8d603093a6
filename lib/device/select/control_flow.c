/* The walk over the kernel, and the tiles that control flow hands on. */
#include "device/select/select.h"
#include "ir/accessors.h"

static void select_regions(struct selector *selector, struct node *node);

static void open_slot(struct selector *selector, struct body *body, struct op *op)
{
    struct context *context = selector->graph->context;

    selector->slot = NEW(context, struct slot);
    *selector->slot = (struct slot){.op = op, .body = body};
    PUSH(context, body->slots, selector->slot);
}

static bool is_tile(const struct selector *selector, const struct value *value)
{
    return is_handed_on_as_tile(selector->facts, value);
}

/* Gives a block argument, or a result of control flow, a tile for its sources to be copied to. */
static void make_join(struct selector *selector, struct value *value, struct body *body,
                      const char *purpose)
{
    struct form *form = form_of(selector, value);
    struct shape shape = tile_shape(value);
    bool is_product = stays_in_l0c(selector->facts, value);

    if (!is_tile(selector, value))
        return;

    struct tile *tile = tile_new(selector->graph, body, is_product ? MEMORY_L0C : MEMORY_UB,
                                 type_is_number(value->type) ? value->type->dtype : DTYPE_I64,
                                 is_product ? &value->type->shape : &shape);
    tile->joined = fact_of(selector, value);
    if (tile->joined->loses_strides && !is_product)
        tile->aligned = AXIS(shape.rank - 1);
    tile->buffer.purpose = purpose;
    tile->buffer.origin = selector->op->origin;
    if (is_product)
        form->product = tile;
    else
        form->view = view_of(tile);
}

static struct tile *joined_tile(const struct selector *selector, const struct value *value)
{
    const struct form *form = form_of(selector, value);

    return form->product ? form->product : form->view.tile;
}

static void hand_on(struct selector *selector, struct value *from, const struct value *to)
{
    struct tile *tile = joined_tile(selector, to), *product = form_of(selector, from)->product;
    struct shape shape = tile_shape(to);
    enum reuse reuse = tile && tile->is_carried ? REUSE_JOIN : REUSE_EITHER;

    if (type_is_buffer(to->type) && !tile)
        form_of(selector, to)->view = form_of(selector, from)->view;
    if (!tile || !is_tile(selector, to))
        return;
    if (tile->buffer.space == MEMORY_UB) {
        struct view source =
            type_is_number(from->type) ? whole(selector, from) : offsets_of(selector, from);

        emit_tile_copy(selector, &shape, source, tile, reuse);
        if (source.tile && tile->joined->is_choice)
            source.tile->is_pinned = true;
    } else if (product) {
        struct node *copy = emit_tile_copy(selector, &shape, view_of(product), tile, reuse);

        copy->step.half = HALF_CUBE;
        if (selector->op->opcode == OP_FOR && from->op && fact_of(selector, from)->uses > 1)
            copy->construct = CONSTRUCT_SHARED_START;
    }
}

static bool is_constant(const struct value *value, uint64_t expected)
{
    uint64_t bits;

    return value_is_uniform_constant(value, &bits) && bits == expected;
}

/* Whether the loop's counter steps through `axis` of the tile by the slices that `insert` writes.
 */
static bool covers_axis(const struct op *loop, const struct op *insert, unsigned axis)
{
    struct value *offset = slice_number(insert, SLICE_OFFSETS, axis).value;

    while (offset && offset->op && offset->op->opcode == OP_INDEX_CAST)
        offset = op_operand(offset->op, 0);
    return offset == op_body(loop)->args.items[0] && is_constant(op_operand(loop, 0), 0) &&
           is_constant(op_operand(loop, 1), op_result(insert)->type->shape.extent[axis]) &&
           is_constant(op_operand(loop, 2), slice_number(insert, SLICE_SIZES, axis).constant);
}

/* A loop that fills a tile slice by slice needs no first value, as in RemoveRedundantLoopInit. */
static bool overwrites(const struct selector *selector, const struct op *loop, size_t index)
{
    const struct value *carried = op_body(loop)->args.items[1 + index];
    const struct op *insert = op_operand(op_body(loop)->last, index)->op;
    unsigned partial = 0;

    if (!insert || insert->opcode != OP_INSERT_SLICE || op_operand(insert, 1) != carried ||
        fact_of(selector, carried)->uses != 1)
        return false;
    FOR_EACH_AXIS(axis, shape_axes(&carried->type->shape)) {
        if (slice_number(insert, SLICE_SIZES, axis).constant != carried->type->shape.extent[axis] &&
            (partial++ || !covers_axis(loop, insert, axis)))
            return false;
    }
    return true;
}

static void follow_flows(struct selector *selector)
{
    const struct op *op = selector->op;
    struct flow flows[2];
    size_t count = op_flows(op, flows);

    /* Only a conditional branch has two flows to different tiles. */
    for (size_t i = 0; i < (op->opcode == OP_COND_BR ? count : MIN_OF(count, 1)); i++) {
        for (size_t j = 0; j < flows[i].count; j++) {
            if (op->opcode != OP_FOR || !overwrites(selector, op, j))
                hand_on(selector, op_operand(op, flows[i].first + j), flows[i].to[j]);
        }
    }
}

static struct node *new_control(struct selector *selector, struct body *parent)
{
    struct context *context = selector->graph->context;
    struct node *node = NEW(context, struct node);
    struct op *op = selector->op;
    size_t count = 0;

    for (unsigned i = 0; i < op->region_count; i++) {
        FOR_EACH_BLOCK(block, &op->regions[i])
            count++;
    }
    node->step = (struct step){
        .kind = op_is(op, LOOP) ? STEP_LOOP : STEP_BRANCH, .name = op_name(op), .op = op};
    node->body = parent;
    node->is_root = true;
    node->bodies = NEW_ARRAY(context, struct body, count);
    for (unsigned i = 0; i < op->region_count; i++) {
        FOR_EACH_BLOCK(block, &op->regions[i]) {
            struct body *body = &node->bodies[node->step.body_count++];

            *body = (struct body){.block = block,
                                  .owner = node,
                                  .loop = op_is(op, LOOP) ? node
                                          : parent        ? parent->loop
                                                          : NULL,
                                  .depth = parent ? parent->depth + 1 : 0};
            for (size_t j = 0; j < block->args.count; j++) {
                make_join(selector, block->args.items[j], body, "carried");
                if (is_tile(selector, block->args.items[j]))
                    joined_tile(selector, block->args.items[j])->is_carried = op_is(op, LOOP);
            }
        }
    }
    PUSH(context, selector->graph->nodes, node);
    return node;
}

/* A loop's results are the last arguments of its last block. */
static void link_results(struct selector *selector, const struct node *loop)
{
    const struct values *results = &loop->step.op->results;
    const struct values *args = &loop->bodies[loop->step.body_count - 1].block->args;

    for (size_t i = 0; i < results->count; i++) {
        const struct value *arg = args->items[args->count - results->count + i];

        if (type_is_buffer(arg->type))
            form_of(selector, results->items[i])->view = form_of(selector, arg)->view;
        else if (is_tile(selector, results->items[i]))
            joined_tile(selector, results->items[i])->carried = joined_tile(selector, arg);
    }
}

/*
 * L0C is only cleared by the first dot. So on 950 the vector half takes what a loop of unknown
 * length has accumulated, and puts zeros in its place if there was no trip. That is a branch,
 * whose result nothing may take over.
 */
static void guard_accumulator(struct selector *selector, struct value *result, struct value *first)
{
    struct form *form = form_of(selector, result);

    if (!form->product || !fact_of(selector, result)->is_guarded)
        return;
    *form = (struct form){.slot = form->slot, .view = in_ub(selector, result)};
    form->view.tile->is_pinned = true;
    if (value_is_zero(first))
        form->view.tile->zeros = constant_tile(selector, first);
}

/*
 * If the kernel has such zeros for another use, the compiler merges the two. The branch is then a
 * select between buffers, which the cut between the vector cores does not pass.
 */
void merge_guards_with_zeros(struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct node *node = graph->nodes.items[i];

        for (size_t j = 0, count = node->operands.count; j < count; j++) {
            struct tile *zeros = node->operands.items[j].tile->zeros;

            if (!zeros || !zeros->is_live || node->operands.items[j].role != ROLE_READ)
                continue;
            node->fails_if_cut = true;
            zeros->takes_space = zeros->is_pinned = zeros->is_operand_fill = true;
            node_add(graph, node, (struct view){zeros, 0}, ROLE_READ);
        }
    }
}

static void select_control(struct selector *selector)
{
    struct slot *slot = selector->slot;
    struct op *op = selector->op;
    struct node *node = new_control(selector, slot->body);

    for (size_t i = 0; i < op->results.count; i++)
        make_join(selector, op->results.items[i], slot->body,
                  op_is(op, LOOP) ? "carried" : "merged");
    follow_flows(selector);
    select_regions(selector, node);
    if (op_is(op, LOOP))
        link_results(selector, node);

    /* It goes in last, after whatever has been hoisted out of it. */
    PUSH(selector->graph->context, slot->nodes, node);
    if (op->opcode != OP_FOR)
        return;
    selector->slot = slot;
    selector->op = op;
    for (size_t i = 0; i < op->results.count; i++)
        guard_accumulator(selector, op->results.items[i], op_operand(op, 3 + i));
}

static void select_op(struct selector *selector)
{
    const struct op *op = selector->op;

    if (op->region_count && !op_is(op, COMBINES)) {
        select_control(selector);
    } else if (op_is(op, TERMINATOR)) {
        follow_flows(selector);
    } else if (op_is(op, SIGNAL) || op->opcode == OP_BARRIER) {
        struct node *node =
            emit(selector, op_name(op), PIPE_S, WORK_SCALAR, DTYPE_I32, &(struct shape){0});

        node->step.kind = STEP_SIGNAL;
        node->is_root = true;
    } else {
        (void)(select_buffer_op(selector) || select_access(selector) || select_dot(selector) ||
               select_lanewise(selector) || select_reduction(selector) || select_tile_op(selector));
    }
}

/* Addresses, and single integers with what is made from them. */
static bool is_scalar_work(const struct op *op)
{
    return op->opcode == OP_ADDPTR ||
           (op_is(op, ELEMENTWISE) && op->operands.count && !op_result(op)->type->shape.rank &&
            !type_is_float(op_operand_type(op, 0)));
}

static void select_regions(struct selector *selector, struct node *node)
{
    for (size_t i = 0; i < node->step.body_count; i++) {
        struct body *body = &node->bodies[i];

        body->is_open = true;
        open_slot(selector, body, NULL);
        for (size_t j = 0; j < body->block->args.count; j++)
            form_of(selector, body->block->args.items[j])->slot = selector->slot;
        FOR_EACH_OP(op, body->block) {
            open_slot(selector, body, op);
            selector->op = op;
            for (size_t j = 0; j < op->results.count; j++)
                form_of(selector, op->results.items[j])->slot = selector->slot;
            select_op(selector);
            selector->scalar_ops += is_scalar_work(op);
        }
        body->is_open = false;
    }
}

static void note_op(void *data, struct op *op)
{
    struct selector *selector = data;

    selector->has_dot |= op_is_dot(op);
    selector->has_flags |= op->opcode == OP_SYNC_WAIT || op->opcode == OP_SYNC_ALL;
}

/* MLIR's folder puts each constant that it meets at the very top, so the last comes first. */
static void reverse_constants(struct nodes *fills)
{
    for (size_t i = 0; i < fills->count / 2; i++) {
        struct node *fill = fills->items[i];

        fills->items[i] = fills->items[fills->count - 1 - i];
        fills->items[fills->count - 1 - i] = fill;
    }
}

void select_instructions(struct graph *graph, struct op *kernel, const struct fact *facts)
{
    struct selector selector = {.graph = graph, .facts = facts, .op = kernel};

    selector.forms = NEW_ARRAY(graph->context, struct form, graph->context->value_count);
    selector.made = NEW(graph->context, struct map);
    op_walk(kernel, note_op, &selector);
    graph->root = new_control(&selector, NULL);
    open_slot(&selector, &graph->root->bodies[0], NULL);
    selector.constants = selector.slot;
    select_regions(&selector, graph->root);
    reverse_constants(&selector.constants->nodes);
}
