/*
 * Along which axis each tile of a mix kernel's vector half can be cut in two. As in the compiler's
 * DimensionAnalyzer, stores that share data pick an axis that they all have and nothing reduces.
 * As in its BubbleUpExtractSlice, the cut then moves back from each store to the loads.
 */
#include "device/memory/memory.h"

enum {
    UNASKED = -2, /* a split axis that no reader has asked for yet */
    /* BubbleUpExtractSlice moves a cut past one instruction in a round, and fails after 50 rounds.
       The first and the last move none. */
    MAX_CUT_DEPTH = 48,
};

/* A member of a union-find set. What is said of the set is kept in its root. */
struct set {
    struct set *parent;
    bool is_reduced;
    bool is_square;  /* one store has it twice, as when a range serves for rows and columns */
    unsigned stores; /* that have it */
    unsigned depth;  /* the sum of its positions in them */
    unsigned origin; /* one more than its position before a transpose, or 0 */
};

/* A broadcast joins axes only in the wider sense. */
struct axis_sets {
    struct set narrow, wide;
};

struct tile_sets {
    struct set group;
    unsigned depth;      /* of the longest chain of halved instructions that leads to it */
    bool is_reduced_row; /* to the compiler it still has the first axis, along which it was reduced
                          */
    struct axis_sets axes[];
};

static struct set *root_of(struct set *set)
{
    while (set->parent) {
        if (set->parent->parent)
            set->parent = set->parent->parent;
        set = set->parent;
    }
    return set;
}

static void unite(struct set *one, struct set *other)
{
    if (root_of(one) != root_of(other))
        root_of(other)->parent = root_of(one);
}

static struct tile_sets *sets_of(const struct tile *tile)
{
    return (tile->carried ? tile->carried : tile)->sets;
}

static bool is_in_ub(const struct operand *operand)
{
    return operand->tile->buffer.space == MEMORY_UB && operand->role != ROLE_NOTIONAL;
}

/* NULL if the operand lacks the node's `axis`. */
static struct axis_sets *sets_along(const struct operand *operand, unsigned axis)
{
    int own = (int)operand->tile_axis[axis];

    return own == NO_AXIS || !is_in_ub(operand) ? NULL : &sets_of(operand->tile)->axes[own];
}

static bool is_broadcast(const struct node *node, const struct operand *operand)
{
    return is_read(operand) && operand->axes != shape_axes(&node->shape);
}

static void link_operands(const struct node *node)
{
    const struct operand *result = node_operand(node, ROLE_WRITE);

    FOR_EACH_OPERAND(operand, node)
    {
        if (!result || !is_in_ub(result) || !is_in_ub(operand) || !operand->axes)
            continue;
        unite(&sets_of(result->tile)->group, &sets_of(operand->tile)->group);
        FOR_EACH_AXIS(axis, operand->axes) {
            struct axis_sets *one = sets_along(result, axis), *other = sets_along(operand, axis);

            if (one && other)
                unite(&one->wide, &other->wide);
            if (one && other && !is_broadcast(node, operand) && node->layout != LAYOUT_TRANSPOSE)
                unite(&one->narrow, &other->narrow);
        }
    }
}

/* All stores then have to agree on one axis. */
static void join_groups(const struct nodes *work)
{
    struct set *first = NULL;

    for (size_t i = 0; i < work->count; i++) {
        if (!is_outlet(work->items[i]))
            continue;

        struct set *group = &sets_of(node_operand(work->items[i], ROLE_READ)->tile)->group;
        first = first ? first : group;
        unite(first, group);
    }
}

static void mark_reduced(const struct node *node)
{
    bool reduces = node->layout == LAYOUT_REDUCE || node->layout == LAYOUT_REDUCE_INDEX;
    struct axis_sets *sets = reduces ? sets_along(node_operand(node, ROLE_READ), node->axis) : NULL;

    if (sets)
        root_of(&sets->narrow)->is_reduced = root_of(&sets->wide)->is_reduced = true;
}

/* A broadcast of a reduced row stretches the axis that was reduced. */
static void follow_reduced_row(const struct node *node)
{
    const struct operand *result = node_operand(node, ROLE_WRITE);
    bool is_reduced_row = node->layout == LAYOUT_REDUCE && node->shape.rank == 2 && node->axis == 0;

    if (!result || !is_in_ub(result))
        return;
    FOR_EACH_OPERAND(operand, node)
    {
        if (operand->role != ROLE_READ || !is_in_ub(operand) ||
            !sets_of(operand->tile)->is_reduced_row)
            continue;
        is_reduced_row |= node->shape.rank == 1 && node->reuse == REUSE_LANEWISE;
        if (node->shape.rank == 2 && operand->axes == AXIS(1) && sets_along(result, 0))
            root_of(&sets_along(result, 0)->wide)->is_reduced = true;
    }
    sets_of(result->tile)->is_reduced_row = is_reduced_row;
}

static void mark_transposed(const struct node *node)
{
    if (node->layout != LAYOUT_TRANSPOSE)
        return;
    FOR_EACH_AXIS(axis, shape_axes(&node->shape)) {
        struct axis_sets *sets = sets_along(node_operand(node, ROLE_WRITE), axis);

        if (sets)
            root_of(&sets->narrow)->origin =
                1 + MAX_OF(node_operand(node, ROLE_READ)->tile_axis[axis], 0);
    }
}

/* A store's axis counts by where it stood before any transpose. */
static unsigned depth_of(const struct operand *source, unsigned axis)
{
    unsigned origin = root_of(&sets_along(source, axis)->narrow)->origin;

    return origin ? origin - 1 : axis;
}

static void count_store(const struct operand *source)
{
    struct set *seen[MAX_RANK] = {0};

    root_of(&sets_of(source->tile)->group)->stores++;
    FOR_EACH_AXIS(axis, source->axes) {
        bool is_new = true;

        if (!sets_along(source, axis))
            continue;
        seen[axis] = root_of(&sets_along(source, axis)->wide);
        for (unsigned earlier = 0; earlier < axis; earlier++)
            is_new &= seen[earlier] != seen[axis];
        seen[axis]->is_square |= !is_new;
        seen[axis]->stores += is_new;
        seen[axis]->depth += is_new ? depth_of(source, axis) : 0;
    }
}

static int first_unreduced_axis(const struct node *store)
{
    const struct operand *source = node_operand(store, ROLE_READ);
    int first = NO_AXIS;

    FOR_EACH_AXIS(axis, source->axes) {
        if (sets_along(source, axis) && !root_of(&sets_along(source, axis)->wide)->is_reduced &&
            (first == NO_AXIS || depth_of(source, axis) < depth_of(source, first)))
            first = (int)axis;
    }
    return first;
}

static int choose_axis(const struct node *store)
{
    const struct operand *source = node_operand(store, ROLE_READ);
    unsigned stores = root_of(&sets_of(source->tile)->group)->stores, least = UINT32_MAX;
    int chosen = NO_AXIS;

    FOR_EACH_AXIS(axis, source->axes) {
        struct axis_sets *sets = sets_along(source, axis);
        const struct set *wide = sets ? root_of(&sets->wide) : NULL;

        if (!wide || wide->stores != stores || wide->depth >= least ||
            (wide->is_square ? root_of(&sets->narrow) : wide)->is_reduced)
            continue;
        chosen = (int)axis;
        least = wide->depth;
    }
    return chosen;
}

struct bubbling {
    const struct toolchain *traits;
    bool remakes_ranges, slices_gathered;
    bool has_changed;
    bool is_stuck; /* some cut cannot move further back */
};

/* A cut of unknown size neither enters a gather's loop, nor may it stay outside. */
static bool is_whole_gather(const struct node *node)
{
    return node->step.work.access == ACCESS_DISCRETE && node->step.op->opcode == OP_LOAD &&
           !result_of(node)->is_trimmed;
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
        return bubbling->slices_gathered && writer->step.pipe == PIPE_S && is_whole_gather(writer);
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

    /* On 950, each core gathers its own half of the rows. */
    if (bubbling->slices_gathered && is_whole_gather(node) && node->step.pipe == PIPE_MTE2)
        return axis == 0;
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

/* Returns whether any store has an axis, and sets whether the cuts must all reach the loads. */
static bool choose_axes(const struct graph *graph, const struct nodes *work, bool *out_is_strict)
{
    const struct toolchain *traits = traits_of(graph);
    bool is_alone = traits->splits_stores_alone && !is_register_based(graph);
    bool has_split = false, is_square = false, has_discrete = false;

    for (size_t i = 0; i < work->count; i++)
        link_operands(work->items[i]);
    if (!traits->splits_loads)
        join_groups(work);
    for (size_t i = 0; i < work->count; i++) {
        mark_reduced(work->items[i]);
        mark_transposed(work->items[i]);
        follow_reduced_row(work->items[i]);
        if (is_outlet(work->items[i]) || work->items[i]->is_offered)
            count_store(node_operand(work->items[i], ROLE_READ));
    }
    for (size_t i = 0; i < work->count; i++) {
        struct node *node = work->items[i];

        has_discrete |= node->step.work.access == ACCESS_DISCRETE;
        if (!is_outlet(node))
            continue;
        node->split_axis = is_alone ? first_unreduced_axis(node) : choose_axis(node);
        node->keeps_whole |= node->split_axis == NO_AXIS ? node->step.op->opcode == OP_ATOMIC_RMW
                                                         : node->shape.extent[node->split_axis] % 2;
        node->keeps_whole |= node->trimmed && !traits->splits_loads;
        if (node->split_axis == NO_AXIS)
            continue;
        has_split = true;
        is_square |=
            root_of(&sets_along(node_operand(node, ROLE_READ), node->split_axis)->wide)->is_square;
    }
    *out_is_strict =
        !is_square || !traits->splits_loads || (has_discrete && traits->splits_cautiously);
    return has_split;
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
                depth = MAX_OF(depth, sets_of(operand->tile)->depth);
        }
        depth += node->depth;
        sets_of(result->tile)->depth = MAX_OF(sets_of(result->tile)->depth, depth);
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

    for (size_t i = 0; i < graph->tiles.count; i++) {
        struct tile *tile = graph->tiles.items[i];

        tile->split_axis = UNASKED;
        tile->sets =
            ir_alloc(graph->context, 1,
                     sizeof *tile->sets + tile->buffer.shape.rank * sizeof(struct axis_sets));
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        graph->nodes.items[i]->split_axis = NO_AXIS;
        if (is_vector_work(graph->nodes.items[i]))
            PUSH(graph->context, work, graph->nodes.items[i]);
    }

    bool has_split = choose_axes(graph, &work, &is_strict);
    while (bubbling.has_changed) {
        bubbling.has_changed = false;
        for (size_t i = work.count; i-- > 0;)
            ask_operands(&bubbling, work.items[i]);
    }
    bubbling.is_stuck |= !bubbling.traits->splits_loads && !enters_loops_by_results(graph);
    return has_split && !(is_strict && bubbling.is_stuck) &&
           (is_register_based(graph) || deepest_cut(&work) <= MAX_CUT_DEPTH);
}
