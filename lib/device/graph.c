/* Building the graph, and dropping what it does not need. */
#include "device/graph.h"

#include "ir/cores.h"

struct tile *tile_new(struct graph *graph, struct body *body, enum memory_space space,
                      enum dtype dtype, const struct shape *shape)
{
    struct tile *tile = NEW(graph->context, struct tile);

    tile->buffer = (struct plan_buffer){.space = space,
                                        .half = space == MEMORY_UB ? HALF_VECTOR : HALF_CUBE,
                                        .dtype = dtype,
                                        .shape = *shape,
                                        .copies = 1,
                                        .first = UINT32_MAX};
    tile->body = body;
    tile->storage = tile;
    PUSH(graph->context, graph->tiles, tile);
    return tile;
}

/* Of a tile that is seen in another shape, only the outermost and innermost axes are followed. */
static void map_axes(const struct node *node, struct operand *operand)
{
    const struct shape *own = &operand->tile->buffer.shape;
    struct shape seen = shape_select(&node->shape, operand->axes);
    bool is_same = shape_equal(own, &seen);
    unsigned position = 0;

    memset(operand->tile_axis, NO_AXIS, sizeof operand->tile_axis);
    if (own->rank == 0)
        return;
    FOR_EACH_AXIS(axis, operand->axes) {
        bool ends_alike =
            position == seen.rank - 1 && seen.extent[position] == own->extent[own->rank - 1];

        if (is_same)
            operand->tile_axis[axis] = (int8_t)position;
        else if (ends_alike)
            operand->tile_axis[axis] = (int8_t)(own->rank - 1);
        else if (position == 0)
            operand->tile_axis[axis] = 0;
        position++;
    }
}

struct operand *node_add(struct graph *graph, struct node *node, struct view view, enum role role)
{
    if (!view.tile)
        return NULL;

    struct operand operand = {view.tile, view.axes & shape_axes(&node->shape), role, {0}};
    map_axes(node, &operand);
    PUSH(graph->context, node->operands, operand);
    if (role >= ROLE_WRITE) {
        struct plan_buffer *buffer = &view.tile->buffer;

        PUSH(graph->context, view.tile->writers, node);
        if (!buffer->is_explicit && !view.tile->joined) {
            buffer->purpose = node->step.name;
            buffer->origin = node->step.op->origin;
            buffer->is_temporary = role == ROLE_SCRATCH;
        }
    }
    return &node->operands.items[node->operands.count - 1];
}

struct operand *node_operand(const struct node *node, enum role role)
{
    FOR_EACH_OPERAND(operand, node)
    {
        if (operand->role == role)
            return operand;
    }
    return NULL;
}

bool node_reads(const struct node *node, const struct tile *tile)
{
    FOR_EACH_OPERAND(operand, node)
    {
        if (operand->tile == tile && is_read(operand))
            return true;
    }
    return false;
}

static void keep_node(struct graph *graph, struct nodes *pending, struct node *node)
{
    if (!node->is_live)
        PUSH(graph->context, *pending, node);
    node->is_live = true;
}

static void keep_tile(struct graph *graph, struct nodes *pending, struct tile *tile,
                      bool takes_space)
{
    for (; tile && !tile->is_live; tile = tile->carried) {
        tile->is_live = true;
        tile->takes_space = takes_space;
        for (size_t i = 0; i < tile->writers.count; i++)
            keep_node(graph, pending, tile->writers.items[i]);
    }
}

static void keep_operands(struct graph *graph, struct nodes *pending, bool takes_space)
{
    while (pending->count) {
        const struct node *node = pending->items[--pending->count];

        FOR_EACH_OPERAND(operand, node)
        {
            if (!takes_space || operand->role != ROLE_NOTIONAL)
                keep_tile(graph, pending, operand->tile, takes_space);
        }
    }
}

static unsigned halves_of(const struct node *node)
{
    if (node->step.kind == STEP_WORK)
        return node->is_untimed ? 0 : 1U << node->step.half;
    if (node->step.kind != STEP_SIGNAL || !op_is(node->step.op, SIGNAL))
        return 0;

    enum core_kind core = signal_core(node->step.op);
    return core == ON_CUBE ? 1U << HALF_CUBE : core == ON_VECTOR ? 1U << HALF_VECTOR : 0;
}

static void collect(struct graph *graph, struct node *node)
{
    PUSH(graph->context, graph->nodes, node);
    node->halves = halves_of(node);
    for (size_t i = 0; i < node->step.body_count; i++) {
        struct body *body = &node->bodies[i];

        for (size_t j = 0; j < body->slots.count; j++) {
            const struct nodes *nodes = &body->slots.items[j]->nodes;

            for (size_t k = 0; k < nodes->count; k++) {
                if (!nodes->items[k]->is_live)
                    continue;
                PUSH(graph->context, body->nodes, nodes->items[k]);
                collect(graph, nodes->items[k]);
                node->halves |= nodes->items[k]->halves;
            }
        }
    }
}

void prune(struct graph *graph)
{
    struct nodes pending = {0};
    size_t kept = 0;

    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (graph->nodes.items[i]->is_root)
            keep_node(graph, &pending, graph->nodes.items[i]);
    }
    keep_operands(graph, &pending, true);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (graph->nodes.items[i]->is_live && node_operand(graph->nodes.items[i], ROLE_NOTIONAL))
            PUSH(graph->context, pending, graph->nodes.items[i]);
    }
    keep_operands(graph, &pending, false);

    for (size_t i = 0; i < graph->tiles.count; i++) {
        if (graph->tiles.items[i]->is_live)
            graph->tiles.items[kept++] = graph->tiles.items[i];
    }
    graph->tiles.count = kept;
    graph->nodes.count = 0;
    collect(graph, graph->root);

    unsigned halves = graph->root->halves;
    graph->core_type = !(halves & 1U << HALF_CUBE)  ? CORE_AIV
                       : halves & 1U << HALF_VECTOR ? CORE_MIX
                                                    : CORE_AIC;
}
