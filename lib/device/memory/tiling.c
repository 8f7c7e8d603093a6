/* 1:2 tiling between the two vector cores, and the cutting of pipeline stages into pieces. */
#include "device/memory/memory.h"

/* With a cure; or NULL. Only cut_vector_stage() both keeps a node whole and gives it pieces. */
static const char *why_not_halved(const struct graph *graph, const struct node *node)
{
    if (node->keeps_whole && node->pieces)
        return "it ends a stage of a pipelined loop that hands nothing on in UB; launch a program "
               "for each tile, in place of the loop";
    if (is_register_based(graph) && node->step.op->opcode == OP_ATOMIC_RMW)
        return "this chip's compiler halves no atomic; move it to a kernel of its own";
    if (node->keeps_whole || (node->fails_if_cut && node->split_axis >= 0))
        return "the compiler cannot halve it; store tiles of even size at a base plus strides, or "
               "move the line to a kernel of its own";
    return NULL;
}

/* One core could otherwise read what the other has already replaced. */
static bool allows_sharing(struct graph *graph)
{
    bool is_cautious = traits_of(graph)->splits_cautiously;
    uint64_t read = 0, written = 0;

    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *node = graph->nodes.items[i];

        if (is_cautious && node->step.work.kind == WORK_MATRIX && node->shape.rank > 2)
            return false;
        if (!is_vector_work(node))
            continue;
        *(node->step.work.writes_memory ? &written : &read) |= node->step.work.parameters;

        const char *reason = why_not_halved(graph, node);
        if (!reason && read & written && is_cautious && !is_register_based(graph))
            reason =
                "the kernel both reads and writes this tensor; store to one that it does not read";
        if (reason) {
            graph->sharing_obstacle = node;
            graph->sharing_reason = reason;
            return false;
        }
    }
    return true;
}

static void cut(struct shape *shape, int axis, unsigned pieces)
{
    if (axis >= 0)
        shape->extent[axis] = (shape->extent[axis] + pieces - 1) / pieces;
}

static void cut_tile(struct tile *tile, int axis, unsigned pieces)
{
    cut(&tile->buffer.shape, axis, pieces);
    if (tile->buffer.padded_shape.rank)
        cut(&tile->buffer.padded_shape, axis, pieces);
}

/* Calls `visit` on the nodes of each stage of each pipelined loop. */
static void for_each_stage(const struct graph *graph,
                           void (*visit)(const struct graph *graph, struct node **nodes,
                                         size_t count))
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const struct node *loop = graph->nodes.items[i];

        for (size_t first = 0, end; loop->step.pipeline_depth && first < loop->staged.count;
             first = end) {
            struct node **nodes = loop->staged.items;

            for (end = first; end < loop->staged.count && nodes[end]->stage == nodes[first]->stage;)
                end++;
            visit(graph, nodes + first, end - first);
        }
    }
}

static bool is_local(const struct tile *tile, const struct node *writer)
{
    return !tile->crosses_stages && !tile->joined && tile->body == writer->body &&
           tile->writers.items[0] == writer;
}

static bool prevents_pieces(const struct node *node)
{
    if (node->trimmed && (node->step.pipe != PIPE_MTE2 || node->split_axis >= 0))
        return true;
    return node->keeps_whole || node->is_stepped || node->step.work.access == ACCESS_DISCRETE ||
           node->step.body_count || node->step.half != HALF_VECTOR;
}

/* The stage's stores become one loop, so they have to be equally long. */
static bool can_make_pieces(struct node **nodes, size_t count)
{
    uint32_t length = 0;

    for (size_t i = 0; i < count; i++) {
        if (prevents_pieces(nodes[i]))
            return false;
        if (!is_outlet(nodes[i]) || nodes[i]->split_axis < 0)
            continue;
        if (length && length != nodes[i]->shape.extent[nodes[i]->split_axis])
            return false;
        length = nodes[i]->shape.extent[nodes[i]->split_axis];
    }
    return length;
}

/* Whether it leaves anything in UB, for a later stage or the next trip. */
static bool has_results(struct node **nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct operand *result = node_operand(nodes[i], ROLE_WRITE);

        if (result && result->tile->buffer.space == MEMORY_UB &&
            (result->tile->crosses_stages || result->tile->joined))
            return true;
    }
    return false;
}

/*
 * A stage that sends a tile out does so in pieces, and what lives only within it shrinks. The cut
 * between the vector cores enters the loop over the pieces by its results, and fails without any.
 */
static void cut_vector_stage(const struct graph *graph, struct node **nodes, size_t count)
{
    unsigned pieces = graph->choices->vector_pieces;

    if (pieces == 1 || !can_make_pieces(nodes, count))
        return;

    bool is_closed = !has_results(nodes, count);
    for (size_t i = 0; i < count; i++) {
        nodes[i]->pieces = nodes[i]->split_axis >= 0 ? pieces : 1;
        nodes[i]->keeps_whole = is_closed && is_outlet(nodes[i]);
        cut(&nodes[i]->shape, nodes[i]->split_axis, pieces);
        FOR_EACH_OPERAND(operand, nodes[i])
        {
            if (!is_read(operand) && operand->tile->buffer.space == MEMORY_UB &&
                is_local(operand->tile, nodes[i]))
                cut_tile(operand->tile, operand->tile->split_axis, pieces);
        }
    }
}

/* Products that do not fit L0C, or that a hint names, are made a band of rows at a time. */
static void cut_cube_stage(const struct graph *graph, struct node **nodes, size_t count)
{
    unsigned pieces = graph->choices->hinted_cube_pieces;
    uint64_t bytes = 0;

    for (size_t i = 0; i < count; i++) {
        if (nodes[i]->step.work.kind != WORK_MATRIX || nodes[i]->step.kind != STEP_WORK)
            continue;
        if (node_operand(nodes[i], ROLE_READ))
            return;
        bytes += shape_count(&nodes[i]->shape) * sizeof(float);
        pieces = MAX_OF(pieces, nodes[i]->pieces);
    }
    if (!pieces && bytes > graph->choices->soc->l0c_bytes)
        pieces = graph->choices->cube_pieces;
    for (size_t i = 0; pieces > 1 && i < count; i++) {
        bool is_move = nodes[i]->step.pipe == PIPE_MTE1;
        const struct operand *operand = node_operand(nodes[i], is_move ? ROLE_READ : ROLE_WRITE);
        struct tile *tile = operand ? operand->tile : NULL;

        if (tile && (is_move || nodes[i]->step.pipe == PIPE_M) && tile->writers.count &&
            tile->body == nodes[i]->body && !tile->crosses_stages && !tile->is_cut) {
            cut_tile(tile, (int)tile->buffer.shape.rank - 2, pieces);
            tile->is_cut = true;
        }
    }
}

static void share_between_cores(struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct node *node = graph->nodes.items[i];

        if (node->split_axis >= 0)
            node->step.work.vector_share = 2;
        cut(&node->shape, node->split_axis, 2);
    }
    for (size_t i = 0; i < graph->tiles.count; i++)
        cut_tile(graph->tiles.items[i], graph->tiles.items[i]->split_axis, 2);
    graph->shares_vector_work = true;
}

void split_tiles(struct graph *graph)
{
    if (graph->core_type != CORE_MIX)
        return;

    bool can_split = find_split_axes(graph);

    for_each_stage(graph, cut_vector_stage);
    for_each_stage(graph, cut_cube_stage);
    if (graph->choices->shares_vector_work && allows_sharing(graph) && can_split)
        share_between_cores(graph);
}
