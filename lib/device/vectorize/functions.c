/*
 * Loops that follow each other directly are one function, as in the compiler's
 * OutlineVectorFunction. As in its MergeVecScope, a function that no other one depends on then
 * takes in the next.
 */
#include "device/vectorize/vectorize.h"

enum {
    MAX_MERGED = 4, /* mergeVFNumLimit */

    /* These two keep npud's time in proportion to the kernel. The compiler has no such limits. */
    MAX_FUNCTION_RESULTS = 64,
    MAX_MERGE_DISTANCE = 64,
};

static bool has_node(const struct unit *unit, bool (*is_wanted)(const struct node *))
{
    for (size_t i = 0; i < unit->nodes.count; i++) {
        if (is_wanted(unit->nodes.items[i]))
            return true;
    }
    return false;
}

static const struct node *last_node(const struct unit *unit)
{
    return unit->nodes.items[unit->nodes.count - 1];
}

static void append(struct graph *graph, struct unit *unit, const struct unit *other)
{
    for (size_t i = 0; i < other->nodes.count; i++)
        PUSH(graph->context, unit->nodes, other->nodes.items[i]);
}

/* The scalar unit gives it its first value, just before. */
static bool reduces_to_scalar(const struct node *node)
{
    return node->layout == LAYOUT_REDUCE && node->shape.rank == 1;
}

/* A fill gives it its first values, just before. */
static bool reduces_outer_axis(const struct node *node)
{
    return node->layout == LAYOUT_REDUCE && node->axis != (int)node->shape.rank - 1;
}

static bool is_extracted(const struct node *node)
{
    const struct nodes *users = &result_of(node)->users;

    for (size_t i = 0; !node->shape.rank && i < users->count; i++) {
        if (users->items[i]->step.pipe == PIPE_S)
            return true;
    }
    return reduces_to_scalar(node);
}

static bool stands_alone(const struct node *node)
{
    return is_fill(node) || node->is_outlined;
}

static bool follows_directly(const struct unit *before, const struct unit *unit)
{
    return before->is_function && unit->is_function && before->nodes.count < MAX_FUNCTION_RESULTS &&
           last_node(before)->scalar_ops_before >= last_node(unit)->scalar_ops_before &&
           !has_node(before, stands_alone) && !has_node(unit, stands_alone) &&
           !has_node(unit, reduces_to_scalar) && !has_node(unit, reduces_outer_axis);
}

static void join_neighbours(struct graph *graph, struct units *units)
{
    for (size_t i = 1, first = 0; i < units->count; i++) {
        if (!follows_directly(&units->items[first], &units->items[i])) {
            first = i;
            continue;
        }
        append(graph, &units->items[first], &units->items[i]);
        units->items[i] = (struct unit){0};
    }
}

static void name_functions(const struct units *units)
{
    for (size_t i = 0; i < units->count; i++) {
        const struct unit *unit = &units->items[i];

        for (size_t j = 0; unit->is_function && j < unit->nodes.count; j++)
            unit->nodes.items[j]->function = unit->nodes.items[0];
    }
}

static bool feeds_function(const struct node *node)
{
    return node->feeds_function;
}

/* Marks the node if a later function of its own block depends on it. */
static void check_feeder(struct node *node)
{
    const struct tile *result = result_of(node);

    for (size_t i = 0; result && i < result->users.count; i++) {
        const struct node *user = host_of(result->users.items[i]);

        if (user->body == node->body && user->stage == node->stage &&
            user->step.half == HALF_VECTOR)
            node->feeds_function |=
                user->function ? user->function != node->function : user->feeds_function;
    }
}

static bool needs(const struct node *node, const struct node *earlier)
{
    const struct work *work = &earlier->step.work;

    return node_reads(node, result_of(earlier)) ||
           (result_of(node) && result_of(node) == result_of(earlier)) ||
           (work->writes_memory && work->parameters & node->step.work.parameters);
}

static bool depends_on(const struct unit *unit, const struct unit *earlier)
{
    for (size_t i = 0; i < unit->nodes.count; i++) {
        for (size_t j = 0; j < earlier->nodes.count; j++) {
            if (needs(unit->nodes.items[i], earlier->nodes.items[j]))
                return true;
        }
    }
    return false;
}

static bool reads_a_tile_of(const struct unit *unit, const struct node *node)
{
    FOR_EACH_OPERAND(operand, node)
    {
        for (size_t i = 0; i < unit->nodes.count; i++) {
            if (operand->role == ROLE_READ && operand->tile->takes_space &&
                node_reads(unit->nodes.items[i], operand->tile))
                return true;
        }
    }
    return false;
}

/* Control flow and conditional fills hold functions of their own, which are in another block. */
static bool ends_merging(const struct node *node)
{
    return exchanges_flags(node) || is_conditional_fill(node) ||
           (node->step.body_count && node->halves);
}

/* The position of the next function after the one at `first`, or 0 if it is out of reach. */
static size_t next_function(const struct units *units, size_t first)
{
    const struct unit *unit = &units->items[first];

    for (size_t i = first + 1; i < MIN_OF(units->count, first + MAX_MERGE_DISTANCE); i++) {
        const struct unit *next = &units->items[i];

        if (!next->nodes.count)
            continue;
        if (last_node(next)->stage != last_node(unit)->stage || has_node(next, ends_merging))
            return 0;
        if (next->is_function)
            return has_node(unit, is_extracted) == has_node(next, is_extracted) ? i : 0;
    }
    return 0;
}

/*
 * Merges the function at `*position` with the next, unless that depends on it. What lies between
 * them goes after both. If the second needs any of it, only what depends on the first does.
 */
static bool merge_next(struct graph *graph, struct units *units, size_t *position)
{
    size_t first = *position, second = next_function(units, first);
    struct unit *items = units->items, merged = items[first], before = {0}, after = {0};
    bool needs_any = false;

    for (size_t i = first + 1; i < second; i++)
        needs_any |= depends_on(&items[second], &items[i]);
    for (size_t i = first + 1; i < second; i++) {
        bool waits = !needs_any || depends_on(&items[i], &merged) || depends_on(&items[i], &after);

        append(graph, waits ? &after : &before, &items[i]);
    }
    if (!second || depends_on(&items[second], &merged) || depends_on(&items[second], &after))
        return false;
    for (size_t i = 0; i < items[second].nodes.count; i++)
        merged.nodes.items[0]->repeats_argument |=
            reads_a_tile_of(&merged, items[second].nodes.items[i]);
    append(graph, &merged, &items[second]);
    memset(&items[first], 0, (second + 1 - first) * sizeof *items);
    *position = first + (before.nodes.count > 0);
    items[first] = before;
    items[second] = after;
    items[*position] = merged;
    return true;
}

static void merge_functions(struct graph *graph, struct units *units)
{
    for (size_t i = units->count; i-- > 0;) {
        for (size_t j = units->items[i].nodes.count; j-- > 0;)
            check_feeder(units->items[i].nodes.items[j]);
    }
    for (size_t i = 0; i < units->count; i++) {
        if (!units->items[i].is_function || has_node(&units->items[i], feeds_function))
            continue;
        for (size_t count = 1; count < MAX_MERGED && merge_next(graph, units, &i);)
            count++;
    }
}

void form_functions(struct graph *graph, struct units *units)
{
    /* A mix kernel has an anchor for its flags between any two ops. */
    if (graph->core_type != CORE_MIX)
        join_neighbours(graph, units);
    name_functions(units);
    merge_functions(graph, units);
    name_functions(units);
}
