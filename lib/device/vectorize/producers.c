/* As in PreVectorizationFusion, an elementwise op becomes part of the one op that uses it. */
#include "device/vectorize/vectorize.h"

enum {
    MAX_OUTLINED_RESULT = 4096 /* elements; kLargeTensorMinElements */
};

/* The node that all users of the tile are part of, or NULL. */
static struct node *only_consumer(const struct tile *tile)
{
    struct node *consumer = NULL;

    for (size_t i = 0; i < tile->users.count; i++) {
        if (consumer && host_of(tile->users.items[i]) != consumer)
            return NULL;
        consumer = host_of(tile->users.items[i]);
    }
    return consumer;
}

/* Only masks and broadcasts move into a loop, or past a flag in one. The two vector cores are
 * the trips of a loop. */
static bool can_reach(const struct graph *graph, const struct node *producer,
                      const struct node *consumer, const uint32_t *flags_before)
{
    const struct tile *result = result_of(producer);

    if (result->crosses_stages)
        return false;
    if (result->buffer.dtype == DTYPE_I1 || producer->layout == LAYOUT_BROADCAST ||
        !(consumer->body->loop || graph->shares_vector_work))
        return true;
    return producer->body->loop == consumer->body->loop &&
           flags_before[producer->position] == flags_before[consumer->position];
}

static bool is_elementwise(const struct node *node)
{
    return takes_producers(node) && node->layout != LAYOUT_REDUCE && !is_fill(node);
}

/*
 * VFFusion makes a function of a reduction and the ops that only it needs. That is inlined again if
 * it has a large result, as it does if it takes in an op that has other users.
 */
static bool stays_outlined(const struct node *node)
{
    bool is_several_ops =
        node->shape.rank == 1 || node->combiner == OP_MAXNUMF || node->combiner == OP_MINNUMF;

    FOR_EACH_OPERAND(operand, node)
    {
        const struct node *writer =
            operand->tile->writers.count ? operand->tile->writers.items[0] : NULL;

        if (operand->role != ROLE_READ || !writer)
            continue;
        if (!writer->fused_into && writer->body == node->body && is_elementwise(writer))
            return false;
        is_several_ops |= writer->fused_into != NULL;
    }
    return is_several_ops && shape_count(&result_of(node)->buffer.shape) <= MAX_OUTLINED_RESULT;
}

/* Whether it is made of ranges and scalars alone. */
static bool reads_no_tile(const struct node *node, const bool *is_from_ranges)
{
    FOR_EACH_OPERAND(operand, node)
    {
        const struct tile *tile = operand->tile;

        if (operand->role == ROLE_READ && shape_count(&tile->buffer.shape) > 1 &&
            (tile->writers.count != 1 || !is_from_ranges[tile->writers.items[0]->position]))
            return false;
    }
    return is_elementwise(node) || is_fill(node);
}

static bool is_reduced(const struct tile *tile)
{
    for (size_t i = 0; i < tile->users.count; i++) {
        if (tile->users.items[i]->layout == LAYOUT_REDUCE)
            return true;
    }
    return false;
}

void fuse_producers(struct graph *graph)
{
    const struct nodes *nodes = &graph->nodes;
    uint32_t *flags_before = NEW_ARRAY(graph->context, uint32_t, nodes->count + 1);
    bool *is_from_ranges = NEW_ARRAY(graph->context, bool, nodes->count);

    for (size_t i = 0; i < nodes->count; i++) {
        nodes->items[i]->position = (uint32_t)i;
        flags_before[i + 1] = flags_before[i] + exchanges_flags(nodes->items[i]);
    }
    for (size_t i = 0; i < nodes->count; i++)
        is_from_ranges[i] = reads_no_tile(nodes->items[i], is_from_ranges);
    for (size_t i = nodes->count; i-- > 0;) {
        struct node *node = nodes->items[i];
        struct node *consumer =
            is_elementwise(node) && !is_absent(node) ? only_consumer(result_of(node)) : NULL;

        /* A reduction takes its bounds from a tile, so it has to keep one. */
        if (is_from_ranges[i] && node->shape.rank == 1 && consumer && is_reduced(result_of(node)))
            continue;
        if (consumer && takes_producers(consumer) && can_reach(graph, node, consumer, flags_before))
            fuse_into(graph, node, consumer);
    }
    for (size_t i = 0; graph->choices->outlines_reductions && i < nodes->count; i++)
        nodes->items[i]->is_outlined =
            nodes->items[i]->layout == LAYOUT_REDUCE && stays_outlined(nodes->items[i]);
}
