#include "device/vectorize/vectorize.h"

static bool is_bitcast(const struct node *node)
{
    return node->reuse == REUSE_ALIAS && !node->is_root && !result_of(node)->parent;
}

bool is_vectorizable(const struct node *node)
{
    if (node->step.kind != STEP_WORK || node->step.pipe != PIPE_V || is_conditional_fill(node))
        return false;
    switch (node->layout) {
    case LAYOUT_FREE:
        return node->is_range || is_bitcast(node);
    case LAYOUT_TRANSPOSE:
        return node->reuse != REUSE_ALIAS;
    case LAYOUT_GATHER:
        return node->shape.rank == 1;
    case LAYOUT_TRANSFER:
    case LAYOUT_SCAN:
    case LAYOUT_SORT:
    case LAYOUT_REDUCE_INDEX:
        return false;
    default:
        return true;
    }
}

bool takes_producers(const struct node *node)
{
    return is_vectorizable(node) && node->layout != LAYOUT_TRANSPOSE && !node->makes_fractals &&
           node->layout != LAYOUT_INTERLEAVE && node->layout != LAYOUT_DEINTERLEAVE;
}

bool exchanges_flags(const struct node *node)
{
    const struct tile *result = result_of(node);

    if (!result || node->body->owner->step.pipeline_depth)
        return node->step.kind == STEP_SIGNAL;
    return result->buffer.space == MEMORY_UB ? node->step.pipe == PIPE_FIX
                                             : node->step.pipe == PIPE_MTE3 && node->body->loop;
}

void fuse_into(struct graph *graph, struct node *producer, struct node *consumer)
{
    bool is_alike =
        shape_equal(&producer->shape, &consumer->shape) && producer->layout != LAYOUT_TRANSPOSE;

    producer->fused_into = consumer;
    result_of(producer)->takes_space = false;
    FOR_EACH_OPERAND(input, producer)
    {
        if (is_read(input) && is_alike)
            PUSH(graph->context, consumer->operands, *input);
        else if (is_read(input))
            node_add(graph, consumer, (struct view){input->tile, 0}, input->role);
    }
}

static void find_users(struct graph *graph, struct node *node)
{
    FOR_EACH_OPERAND(operand, node)
    {
        if (operand->role == ROLE_READ && !is_absent(node))
            PUSH(graph->context, operand->tile->users, node);
    }
}

static void vectorize_body(struct graph *graph, struct nodes *nodes)
{
    struct units units = form_loops(graph, nodes);

    form_functions(graph, &units);
    nodes->count = 0;
    for (size_t i = 0; i < units.count; i++) {
        for (size_t j = 0; j < units.items[i].nodes.count; j++)
            nodes->items[nodes->count++] = units.items[i].nodes.items[j];
    }
}

void vectorize(struct graph *graph)
{
    for (size_t i = 0; i < graph->nodes.count; i++)
        find_users(graph, graph->nodes.items[i]);
    fuse_fills(graph);
    fuse_producers(graph);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        struct node *node = graph->nodes.items[i];

        for (size_t j = 0; j < node->step.body_count; j++)
            vectorize_body(graph, running_order(node, j));
    }
}
