/*
 * Along which axis each store of a mix kernel's vector half can be cut in two. As in the compiler's
 * DimensionAnalyzer, stores that share data pick an axis that they all have and nothing reduces.
 */
#include "device/memory/memory.h"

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
    /* Of a vector: the axis of length 1 that it has as a row, and as a column. */
    struct set unit[2];
    axis_set reduced; /* of a vector: where the axis along which it was reduced stood */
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

static struct tile_sets *sets_of(struct tile *tile)
{
    return carried_or_own(tile)->sets;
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

/* A row straight from a masked load, which has the fill of its buffer as a first writer. */
static bool is_masked_row(const struct node *node, const struct operand *operand)
{
    const struct nodes *writers = &operand->tile->writers;

    return is_broadcast(node, operand) && !(operand->axes & AXIS(0)) && writers->count > 1 &&
           writers->items[0]->step.op->opcode == OP_LOAD;
}

/* A vector that is stretched along several axes links them. */
static void link_unit_axis(const struct node *node, const struct operand *result,
                           const struct operand *operand)
{
    if (node->shape.rank != 2 || !is_broadcast(node, operand))
        return;

    unsigned axis = operand->axes == AXIS(0);
    if (sets_along(result, axis))
        unite(&sets_along(result, axis)->wide, &sets_of(operand->tile)->unit[axis]);
}

static void link_operands(const struct toolchain *traits, const struct node *node)
{
    const struct operand *result = node_operand(node, ROLE_WRITE);

    FOR_EACH_OPERAND(operand, node)
    {
        if (!result || !is_in_ub(result) || !is_in_ub(operand) || !operand->axes)
            continue;
        unite(&sets_of(result->tile)->group, &sets_of(operand->tile)->group);
        if (!traits->links_masked_rows && is_masked_row(node, operand))
            continue;
        link_unit_axis(node, result, operand);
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

/* The compiler keeps a reduced axis, with length 1. A broadcast of the result stretches that one.
 */
static void follow_reduced_axis(const struct node *node)
{
    const struct operand *result = node_operand(node, ROLE_WRITE);
    axis_set reduced =
        node->layout == LAYOUT_REDUCE && node->shape.rank == 2 ? AXIS(node->axis) : 0;
    bool is_carried = false;

    if (!result || !is_in_ub(result))
        return;
    FOR_EACH_OPERAND(operand, node)
    {
        axis_set own =
            operand->role == ROLE_READ && is_in_ub(operand) ? sets_of(operand->tile)->reduced : 0;
        struct axis_sets *stretched = own ? sets_along(result, highest_axis(own)) : NULL;

        if (node->shape.rank == 1 && node->reuse == REUSE_LANEWISE)
            reduced |= own;
        is_carried |= operand->role == ROLE_READ && operand->tile->joined;
        if (node->shape.rank == 2 && operand->axes == (shape_axes(&node->shape) & ~own) &&
            stretched)
            root_of(&stretched->wide)->is_reduced = true;
    }
    /* A loop's variable keeps its own shape. */
    sets_of(result->tile)->reduced = is_carried && node->shape.rank == 1 ? 0 : reduced;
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

    FOR_EACH_AXIS(axis, source->axes) {
        if (sets_along(source, axis) && !root_of(&sets_along(source, axis)->wide)->is_reduced)
            return (int)axis;
    }
    return NO_AXIS;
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

bool choose_store_axes(const struct graph *graph, const struct nodes *work, bool *out_is_strict)
{
    const struct toolchain *traits = traits_of(graph);
    bool is_alone = traits->splits_stores_alone && !is_register_based(graph);
    bool has_split = false, is_square = false, has_discrete = false;

    for (size_t i = 0; i < graph->tiles.count; i++) {
        struct tile *tile = graph->tiles.items[i];

        tile->sets =
            ir_alloc(graph->context, 1,
                     sizeof *tile->sets + tile->buffer.shape.rank * sizeof(struct axis_sets));
    }
    for (size_t i = 0; i < work->count; i++)
        link_operands(traits, work->items[i]);
    if (!traits->splits_loads)
        join_groups(work);
    for (size_t i = 0; i < work->count; i++) {
        mark_reduced(work->items[i]);
        mark_transposed(work->items[i]);
        follow_reduced_axis(work->items[i]);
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
