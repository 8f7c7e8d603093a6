/*
 * Along which axis each tile of a mix kernel's vector half is cut in two. As in the compiler's
 * BubbleUpExtractSlice, the cut moves back from each store to the loads.
 */
#include "device/memory/memory.h"

enum {
    UNASKED = -2, /* a split axis that no reader has asked for yet */
    /* BubbleUpExtractSlice moves a cut past one instruction in a round, and fails after 50 rounds.
       The first and the last move none. */
    MAX_CUT_DEPTH = 48,
};

struct bubbling {
    const struct toolchain *traits;
    bool remakes_ranges, slices_gathered;
    bool has_changed;
    bool is_stuck; /* some cut cannot move further back */
};

static bool is_gather(const struct node *node)
{
    return node->step.work.access == ACCESS_DISCRETE && node->step.op->opcode == OP_LOAD;
}

/*
 * Each core makes its own part of a range. On 950 it may also gather a whole tile by elements, to
 * use half, or load its half of a row again.
 */
static bool may_stay_whole(const struct bubbling *bubbling, const struct tile *tile)
{
    const struct node *writer = tile->writers.count ? tile->writers.items[0] : NULL;

    if (!writer)
        return false;
    if (writer->is_range)
        return bubbling->remakes_ranges;
    if (writer->step.work.access == ACCESS_DISCRETE)
        return bubbling->slices_gathered && writer->step.pipe == PIPE_S && is_gather(writer) &&
               !tile->crosses_stages;
    return bubbling->slices_gathered && tile->is_loaded && tile->buffer.shape.rank == 1;
}

/* Readers that disagree leave a tile whole. */
static void ask(struct bubbling *bubbling, struct tile *tile, int axis)
{
    int before = tile->split_axis;

    tile->split_axis = before == UNASKED || before == axis ? axis : NO_AXIS;
    bubbling->has_changed |= tile->split_axis != before;
    bubbling->is_stuck |= before != UNASKED && before != axis && !may_stay_whole(bubbling, tile);
}

/* The node's axis along which its results are wanted in halves. */
static int wanted_axis(const struct node *node)
{
    int wanted = UNASKED;

    if (is_outlet(node))
        return node->split_axis;
    FOR_EACH_OPERAND(operand, node)
    {
        int own = operand->tile->split_axis, axis = (int)node->shape.rank - 1;

        if (operand->role != ROLE_WRITE || own == UNASKED)
            continue;
        while (axis >= 0 && (own == NO_AXIS || operand->tile_axis[axis] != own))
            axis--;
        wanted = wanted == UNASKED || wanted == axis ? axis : NO_AXIS;
    }
    return wanted == UNASKED && node->is_root ? NO_AXIS : wanted;
}

/* The copy under a mask is halved, but what it copies from stays whole. */
static bool stops_at_insert(const struct toolchain *traits, const struct node *node)
{
    return !traits->splits_masked_selects && !node->step.work.access && node->trimmed;
}

/* Of a select by a scalar. A cut does not pass one whose own branch stores what it picks. */
static bool stops_at_choice(const struct toolchain *traits, const struct node *node)
{
    const struct operand *arm = node->reuse == REUSE_EITHER ? node_operand(node, ROLE_READ) : NULL;

    return arm && arm->tile->is_pinned &&
           (!traits->splits_choices || (arm->tile->is_stored && node->step.op->opcode == OP_YIELD));
}

static bool can_be_cut(const struct bubbling *bubbling, const struct node *node, int axis)
{
    const struct toolchain *traits = bubbling->traits;
    bool is_load = node->step.work.access && !is_outlet(node);

    /* On 950, each core gathers its own half of the rows, unless a mask makes that a slice. */
    if (bubbling->slices_gathered && is_gather(node) && node->step.pipe == PIPE_MTE2)
        return axis == 0 && !result_of(node)->is_trimmed;
    if (!traits->splits_loads &&
        (is_load || node->layout == LAYOUT_TRANSPOSE || node->reuse == REUSE_EITHER ||
         node->step.op->opcode == OP_MAKE_RANGE))
        return false;
    if ((node->has_dynamic_shape && !is_outlet(node)) || stops_at_choice(traits, node) ||
        (stops_at_insert(traits, node) && !(node->trimmed & AXIS(axis))))
        return false;
    return node->step.work.access != ACCESS_DISCRETE && node->layout != LAYOUT_SCAN &&
           node->layout != LAYOUT_REDUCE_INDEX && node->layout != LAYOUT_GATHER &&
           node->layout != LAYOUT_SORT && node->step.cause != CAUSE_COMBINER &&
           node->step.op->opcode != OP_SPLIT;
}

static void ask_operands(struct bubbling *bubbling, struct node *node)
{
    const struct operand *result = node_operand(node, ROLE_WRITE);
    bool is_notional = result && !result->tile->takes_space;
    int axis = wanted_axis(node);

    if (axis >= 0 && !can_be_cut(bubbling, node, axis)) {
        ask(bubbling, result->tile, NO_AXIS);
        axis = NO_AXIS;
    }
    node->split_axis = axis;
    FOR_EACH_OPERAND(operand, node)
    {
        if (axis == UNASKED || operand->role == ROLE_WRITE ||
            operand->tile->buffer.space != MEMORY_UB ||
            ((is_notional || operand->role == ROLE_NOTIONAL) && operand->tile->takes_space))
            continue;

        struct bubbling unseen = {0};
        bool is_whole = axis == NO_AXIS ||
                        (operand->role == ROLE_READ && stops_at_insert(bubbling->traits, node));
        int own = is_whole ? NO_AXIS : operand->tile_axis[axis];
        for (struct tile *tile = operand->tile; tile; tile = tile->carried)
            ask(operand->tile->takes_space ? bubbling : &unseen, tile, own);
        bubbling->has_changed |= unseen.has_changed;
    }
}

/* The oldest compiler cuts what a loop carries only on its way back from the loop's result. */
static bool enters_loops_by_results(const struct graph *graph)
{
    size_t carried = 0, results = 0;

    for (size_t i = 0; i < graph->tiles.count; i++) {
        const struct tile *tile = graph->tiles.items[i];

        carried += tile->split_axis >= 0 && tile->is_carried;
        results += tile->split_axis >= 0 && tile->carried;
    }
    return results || !carried;
}

/* The most instructions that a cut has to pass, on its way from a store to a load. */
static unsigned deepest_cut(const struct nodes *work)
{
    unsigned deepest = 0;

    for (size_t i = 0; i < work->count; i++) {
        const struct node *node = work->items[i];
        const struct operand *result = node_operand(node, ROLE_WRITE);
        unsigned depth = 0;

        if (node->split_axis < 0 || !result || !is_in_ub(result) || !result->tile->takes_space)
            continue;
        FOR_EACH_OPERAND(operand, node)
        {
            if (operand->role == ROLE_READ)
                depth = MAX_OF(depth, carried_or_own(operand->tile)->cut_depth);
        }
        depth += node->depth;
        carried_or_own(result->tile)->cut_depth =
            MAX_OF(carried_or_own(result->tile)->cut_depth, depth);
        deepest = MAX_OF(deepest, depth);
    }
    return deepest;
}

bool find_split_axes(struct graph *graph)
{
    struct bubbling bubbling = {traits_of(graph), traits_of(graph)->splits_loads,
                                is_register_based(graph), .has_changed = true};
    struct nodes work = {0};
    bool is_strict;

    for (size_t i = 0; i < graph->tiles.count; i++)
        graph->tiles.items[i]->split_axis = UNASKED;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        graph->nodes.items[i]->split_axis = NO_AXIS;
        if (is_vector_work(graph->nodes.items[i]))
            PUSH(graph->context, work, graph->nodes.items[i]);
    }

    bool has_split = choose_store_axes(graph, &work, &is_strict);
    while (bubbling.has_changed) {
        bubbling.has_changed = false;
        for (size_t i = work.count; i-- > 0;)
            ask_operands(&bubbling, work.items[i]);
    }
    bubbling.is_stuck |= !bubbling.traits->splits_loads && !enters_loops_by_results(graph);
    return has_split && !(is_strict && bubbling.is_stuck) &&
           (is_register_based(graph) || deepest_cut(&work) <= MAX_CUT_DEPTH);
}
