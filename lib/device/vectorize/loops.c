/*
 * As in the compiler's AutoVectorizeV2. Leaves, the ops whose results have to be in UB, share a
 * loop with others of their shape. Every other op joins the loop of its users, if they all have the
 * same one. No loop reaches across control flow or a flag.
 */
#include "device/vectorize/vectorize.h"

enum {
    MAX_LOOP_OPS = 16,     /* one more than maxFusedOps, which is tested before an op is added */
    MAX_STRETCH_OPS = 128, /* keeps npud's time in proportion. The compiler has no such limit. */
};

/* A bit for each op of a stretch. */
typedef unsigned __int128 op_set;

#define OP_BIT(position) ((op_set)1 << (position))

struct member {
    struct node *node;
    op_set ancestors; /* all that it depends on */
    op_set users;     /* those that are vectorizable */
    op_set rivals;    /* that it cannot share a loop with */
    bool has_other_user;
    struct loop *loop;
};

struct loop {
    const struct member *first_leaf, *last_leaf; /* it stands in the place of the last */
    op_set ops, leaves, inner_reductions, rivals;
    unsigned op_count;
};

/* The ops between two barriers. */
struct stretch {
    struct graph *graph;
    struct member members[MAX_STRETCH_OPS];
    struct loop loops[MAX_STRETCH_OPS];
    unsigned count, loop_count;
};

#define FOR_EACH_MEMBER(each, stretch)                                                           \
    for (struct member *each = (stretch)->members; each < (stretch)->members + (stretch)->count; \
         each++)

static struct member *member_of(struct stretch *stretch, struct node *node)
{
    node = host_of(node);
    return node->position < stretch->count && stretch->members[node->position].node == node
               ? &stretch->members[node->position]
               : NULL;
}

static op_set bit_of(const struct member *member)
{
    return OP_BIT(member->node->position);
}

/* What reads a loaded tile stays apart from all that comes before the load. */
static void find_ancestors(struct stretch *stretch, struct member *member)
{
    FOR_EACH_OPERAND(operand, member->node)
    {
        for (size_t i = 0; i < MIN_OF(operand->tile->writers.count, MAX_STRETCH_OPS); i++) {
            const struct member *writer = member_of(stretch, operand->tile->writers.items[i]);

            if (!writer || writer >= member)
                continue;
            member->ancestors |= bit_of(writer) | writer->ancestors;
            if (writer->node->step.pipe == PIPE_MTE2 && stretch->graph->core_type != CORE_MIX)
                member->rivals |= bit_of(writer) - 1;
        }
    }
}

/* Whether the node reads a tile that was loaded, without a mask, from just where `store` writes. */
static bool reads_destination(const struct node *node, const struct node *store)
{
    FOR_EACH_OPERAND(operand, node)
    {
        const struct nodes *writers = &operand->tile->writers;
        const struct op *load = writers->count ? writers->items[0]->step.op : NULL;

        if (is_read(operand) && operand->tile->is_loaded && load && load->opcode == OP_LOAD &&
            load->block == store->step.op->block && load->operands.count == 1 &&
            op_operand(load, 0) == op_operand(store->step.op, 0))
            return true;
    }
    return false;
}

/* Where a tile is updated in memory, what follows its load stays apart from what feeds its store.
 */
static void separate_update(struct stretch *stretch, const struct member *store)
{
    op_set followers = 0;

    FOR_EACH_MEMBER(member, stretch)
    {
        if (member->ancestors & followers || reads_destination(member->node, store->node)) {
            followers |= bit_of(member);
            member->rivals |= store->ancestors;
        }
    }
}

static void find_users(struct stretch *stretch, struct member *member)
{
    const struct nodes *users = &result_of(member->node)->users;

    for (size_t i = 0; i < users->count; i++) {
        const struct member *user = member_of(stretch, users->items[i]);

        if (user && is_vectorizable(user->node))
            member->users |= bit_of(user);
        else
            member->has_other_user = true;
    }
}

static bool have_common_axis(const struct node *one, const struct node *other)
{
    return shape_equal(&one->shape, &other->shape) ||
           (one->shape.rank > 1 && other->shape.rank > 1 &&
            one->shape.extent[0] == other->shape.extent[0]);
}

static void join(struct member *member, struct loop *loop)
{
    member->loop = loop;
    loop->ops |= bit_of(member);
    loop->rivals |= member->rivals;
    loop->op_count++;
}

static bool has_room_for(const struct loop *loop, const struct member *member)
{
    return loop->op_count < MAX_LOOP_OPS && !(loop->rivals & bit_of(member)) &&
           !(member->rivals & loop->ops);
}

static bool can_be_sibling(const struct member *member, const struct loop *loop)
{
    const struct member *first = loop->first_leaf;

    return has_room_for(loop, member) && have_common_axis(member->node, first->node) &&
           !(member->ancestors & loop->ops) && !(first->ancestors & bit_of(member)) &&
           !member->node->is_outlined && !first->node->is_outlined;
}

/* Whatever needs one of a loop's results waits for all that the loop needs. */
static void share_ancestors(struct stretch *stretch, const struct member *leaf)
{
    const struct loop *loop = leaf->loop;
    op_set needed = loop->first_leaf->ancestors | leaf->ancestors;

    FOR_EACH_MEMBER(member, stretch)
    {
        if (member->ancestors & loop->leaves)
            member->ancestors |= needed | loop->leaves;
        else if (loop->leaves & bit_of(member))
            member->ancestors = needed;
    }
}

static void add_leaf(struct stretch *stretch, struct member *member)
{
    struct loop *loop = stretch->loops, *end = loop + stretch->loop_count;

    while (loop < end && !can_be_sibling(member, loop))
        loop++;
    if (loop == end)
        stretch->loops[stretch->loop_count++] = (struct loop){member, .last_leaf = member};
    join(member, loop);
    loop->leaves |= bit_of(member);
    loop->last_leaf = MAX_OF(loop->last_leaf, member);
    share_ancestors(stretch, member);
}

static bool reduces_last_axis(const struct node *node)
{
    return node->axis == (int)node->shape.rank - 1;
}

/* A loop takes its operand a register at a time, and only one reduction of rows can follow that. */
static bool needs_whole_operand(const struct node *reduction, unsigned *count)
{
    if (!reduces_last_axis(reduction))
        return true;

    uint64_t row = reduction->shape.extent[reduction->axis];
    return row * dtype_size(reduction->step.work.dtype) > REPEAT_BYTES &&
           (reduction->shape.rank == 1 || ++*count > 1);
}

static bool can_join_users(const struct member *producer)
{
    const struct node *node = producer->node;

    return !producer->has_other_user && !is_fill(node) && !node->is_outlined &&
           (node->layout != LAYOUT_REDUCE || reduces_last_axis(node));
}

/* NULL if the producer has to be a leaf. */
static struct loop *loop_of_users(struct stretch *stretch, const struct member *producer)
{
    struct loop *loop = NULL;
    unsigned reductions = 0;

    if (!can_join_users(producer))
        return NULL;
    FOR_EACH_MEMBER(user, stretch)
    {
        const struct node *node = user->node;

        if (!(producer->users & bit_of(user)))
            continue;
        if ((loop && user->loop != loop) || node->layout == LAYOUT_TRANSPOSE ||
            !have_common_axis(producer->node, node) ||
            (node->layout == LAYOUT_REDUCE && needs_whole_operand(node, &reductions)))
            return NULL;
        loop = user->loop;
    }
    return loop && has_room_for(loop, producer) ? loop : NULL;
}

static void group_members(struct stretch *stretch)
{
    FOR_EACH_MEMBER(member, stretch)
    {
        find_ancestors(stretch, member);
        if (is_vectorizable(member->node))
            find_users(stretch, member);
    }
    FOR_EACH_MEMBER(member, stretch)
    {
        if (member->node->step.op->opcode == OP_STORE && member->node->step.pipe == PIPE_MTE3 &&
            stretch->graph->core_type != CORE_MIX)
            separate_update(stretch, member);
    }
    FOR_EACH_MEMBER(member, stretch)
    {
        if (is_vectorizable(member->node) && !member->users)
            add_leaf(stretch, member);
    }
    for (unsigned i = stretch->count; i-- > 0;) {
        struct member *member = &stretch->members[i];
        struct loop *loop = member->users ? loop_of_users(stretch, member) : NULL;

        if (loop) {
            join(member, loop);
            loop->inner_reductions |= member->node->layout == LAYOUT_REDUCE ? bit_of(member) : 0;
        } else if (member->users) {
            add_leaf(stretch, member);
        }
    }
}

static void add_unit(struct graph *graph, struct units *units, struct node *node)
{
    struct unit unit = {0};

    PUSH(graph->context, unit.nodes, node);
    PUSH(graph->context, *units, unit);
}

/*
 * A reduction keeps its buffer in any loop. If it feeds others there, it has an inner loop of its
 * own, and what it shares with them has a buffer too.
 */
static bool stays_in_registers(const struct member *member)
{
    const struct loop *loop = member->loop;

    if (!loop || (loop->leaves | loop->inner_reductions) & bit_of(member))
        return false;
    return !(member->users & loop->inner_reductions) || !(member->users & ~loop->inner_reductions);
}

static void add_function(struct stretch *stretch, struct units *units, const struct loop *loop)
{
    struct unit unit = {.is_function = true};

    FOR_EACH_MEMBER(member, stretch)
    {
        struct node *node = member->node;

        if (member->loop != loop || stays_in_registers(member))
            continue;
        node->has_own_loop = loop->op_count == 1;
        node->vector_loop = node->layout == LAYOUT_REDUCE || member->users & loop->inner_reductions
                                ? node
                                : loop->first_leaf->node;
        PUSH(stretch->graph->context, unit.nodes, node);
    }
    PUSH(stretch->graph->context, *units, unit);
}

/* Ops keep their order, except that they wait for the loops that they depend on. */
static void put_in_order(struct stretch *stretch, struct units *units)
{
    op_set done = 0;

    for (unsigned next = 0; next < stretch->count;) {
        const struct member *member = &stretch->members[next++];
        const struct loop *loop = member->loop;
        op_set own = loop ? loop->ops : bit_of(member);

        if (done & own || (loop && loop->last_leaf != member) || member->ancestors & ~(done | own))
            continue;
        done |= own;
        if (loop) {
            add_function(stretch, units, loop);
            next = 0;
        } else {
            add_unit(stretch->graph, units, member->node);
        }
    }
}

/* The leaf, or the reduction, in whose inner loop a producer runs. */
static struct node *first_user(const struct member *producer)
{
    const struct member *user = producer;

    while (!(producer->users & bit_of(user)))
        user++;
    return user->node;
}

static void finish_stretch(struct stretch *stretch, struct units *units)
{
    group_members(stretch);
    put_in_order(stretch, units);
    for (unsigned i = stretch->count; i-- > 0;) {
        struct member *member = &stretch->members[i];

        if (stays_in_registers(member))
            fuse_into(stretch->graph, member->node, host_of(first_user(member)));
    }
    stretch->count = stretch->loop_count = 0;
}

/* Unless the vector cores share their work, what leaves UB does so in a branch for the first. */
static bool is_barrier(const struct graph *graph, const struct node *node)
{
    return node->step.body_count || node->step.work.access == ACCESS_DISCRETE ||
           is_conditional_fill(node) || exchanges_flags(node) ||
           (node->step.pipe == PIPE_MTE3 && graph->core_type == CORE_MIX &&
            !graph->shares_vector_work);
}

struct units form_loops(struct graph *graph, const struct nodes *nodes)
{
    struct stretch stretch;
    struct units units = {0};

    stretch.graph = graph;
    stretch.count = stretch.loop_count = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        struct node *node = nodes->items[i];
        bool is_alone = is_barrier(graph, node);

        if (is_alone || stretch.count == MAX_STRETCH_OPS ||
            (i && node->stage != nodes->items[i - 1]->stage))
            finish_stretch(&stretch, &units);
        if (is_absent(node))
            continue;
        if (is_alone) {
            add_unit(graph, &units, node);
        } else {
            node->position = stretch.count;
            stretch.members[stretch.count++] = (struct member){.node = node};
        }
    }
    finish_stretch(&stretch, &units);
    return units;
}
