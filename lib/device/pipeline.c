/*
 * The cube-vector pipeline, after the compiler's CVPipelining. A loop's body is cut into stages
 * that alternate between the halves, and each stage does several trips before the next begins, so
 * what a stage hands on needs that many copies.
 */
#include "device/graph.h"

enum {
    BOTH_HALVES = 1U << HALF_CUBE | 1U << HALF_VECTOR,
    MAX_STAGES = 16,
    NO_STAGE = MAX_STAGES,
};

/* A node of the loop's own body. */
struct member {
    struct node *node;
    struct {
        VECTOR_OF(struct member *);
    } producers, next_values; /* of what it reads from this trip, and from the last */
    bool is_blocked;          /* it needs what has yet to cross to this half */
    bool is_ready;
};

struct staging {
    struct context *context;
    struct body *body;
    struct member *members;
};

#define FOR_EACH_MEMBER(each, staging)             \
    for (struct member *each = (staging)->members; \
         each < (staging)->members + (staging)->body->nodes.count; each++)

/* The member that `node` is, or is in; NULL if it is outside. */
static struct member *member_of(const struct staging *staging, const struct node *node)
{
    while (node->body && node->body->depth > staging->body->depth)
        node = node->body->owner;
    return node->body == staging->body && node->is_live ? &staging->members[node->position] : NULL;
}

static bool sends_out(const struct node *node)
{
    return node->step.kind == STEP_WORK &&
           (node->step.pipe == PIPE_FIX || node->step.pipe == PIPE_MTE3);
}

/* Loads, views and copies start no stage. They go with the first instruction that needs them. */
static bool is_instruction(const struct node *node)
{
    if (node->starts_stage)
        return true;
    const struct operand *result = node_operand(node, ROLE_WRITE);

    if (node->step.kind != STEP_WORK)
        return node->halves;
    return node->halves && node->step.pipe != PIPE_MTE1 && node->reuse <= REUSE_LANEWISE &&
           (!result ||
            (result->tile->takes_space && !result->tile->is_loaded && !node->step.work.access &&
             node->layout != LAYOUT_TRANSFER) ||
            node->step.work.writes_memory || sends_out(node));
}

static bool is_gather(const struct node *node)
{
    return node->step.work.access == ACCESS_DISCRETE && !node->step.work.writes_memory;
}

/* What makes the value that a loop's tile has in the next trip, or NULL. */
static struct member *next_value_of(const struct staging *staging, const struct tile *carried)
{
    const struct node *last = carried->writers.items[carried->writers.count - 1];
    const struct operand *source = last->reuse == REUSE_JOIN ? node_operand(last, ROLE_READ) : NULL;

    if (!source || !source->tile->writers.count || source->tile == carried)
        return NULL;
    return member_of(staging, source->tile->writers.items[source->tile->writers.count - 1]);
}

static void find_producers(const struct staging *staging, struct member *reader,
                           const struct node *node)
{
    FOR_EACH_OPERAND(operand, node)
    {
        const struct tile *tile = carried_or_own(operand->tile);
        bool is_carried = tile->is_carried && tile->body == staging->body && tile->writers.count;
        struct member *next = is_carried && is_read(operand) ? next_value_of(staging, tile) : NULL;

        if (next && next != reader && tile->buffer.space == MEMORY_UB)
            PUSH(staging->context, reader->next_values, next);
        for (size_t i = 0; i < MIN_OF(tile->writers.count, MAX_STAGES); i++) {
            struct member *writer = member_of(staging, tile->writers.items[i]);

            if (!writer || writer >= reader)
                continue;
            PUSH(staging->context, reader->producers, writer);
            /* What waits for the next value is not a gather's loop, but its first user. */
            for (size_t j = 0; is_gather(writer->node) && j < writer->next_values.count; j++)
                PUSH(staging->context, reader->next_values, writer->next_values.items[j]);
        }
    }
    for (size_t i = 0; i < node->step.body_count; i++) {
        for (size_t j = 0; j < node->bodies[i].nodes.count; j++)
            find_producers(staging, reader, node->bodies[i].nodes.items[j]);
    }
}

static void find_ready(const struct staging *staging, unsigned halves)
{
    FOR_EACH_MEMBER(member, staging)
    {
        const struct node *node = member->node;

        member->is_blocked = false;
        for (size_t i = 0; i < member->producers.count; i++) {
            const struct member *producer = member->producers.items[i];

            member->is_blocked |= producer->is_blocked ||
                                  (sends_out(producer->node) && producer->node->stage == NO_STAGE);
        }
        member->is_ready = node->stage == NO_STAGE && is_instruction(node) &&
                           node->halves == halves && !member->is_blocked;
    }
}

/* A reader of what the last trip left waits for the stage that makes the next value. */
static bool has_to_wait(const struct member *member)
{
    for (size_t i = 0; i < member->next_values.count; i++) {
        if (!member->next_values.items[i]->is_ready)
            return true;
    }
    return false;
}

/* Returns how many instructions it took. None are, if one of them needs another that has to wait.
 */
static size_t fill_stage(const struct staging *staging, unsigned stage, unsigned halves)
{
    size_t count = 0;

    find_ready(staging, halves);
    for (size_t i = staging->body->nodes.count; i-- > 0;) {
        const struct member *member = &staging->members[i];

        if (member->is_ready && !has_to_wait(member)) {
            member->node->stage = stage;
            count++;
        } else if (member->node->stage == stage && is_instruction(member->node)) {
            return 0;
        }
        for (size_t j = 0; member->node->stage == stage && j < member->producers.count; j++) {
            struct node *producer = member->producers.items[j]->node;

            producer->stage = MIN_OF(producer->stage, stage);
        }
    }
    return count;
}

static bool gathers_strided_rows(const struct node *node)
{
    return is_gather(node) && node->step.pipe == PIPE_MTE2 && node->is_transposing;
}

static bool fits_no_stage(const struct node *node)
{
    return gathers_strided_rows(node) || node->halves == BOTH_HALVES || node->has_dynamic_shape ||
           node->step.kind == STEP_SIGNAL;
}

static bool find_stages(const struct staging *staging)
{
    unsigned halves = 0, stage = 0;
    size_t left = 0;

    FOR_EACH_MEMBER(member, staging)
    {
        const struct node *node = member->node;

        if (fits_no_stage(node))
            return false;
        left += is_instruction(node);
        if (!halves && is_instruction(node))
            halves = node->halves;
    }
    for (size_t taken; left; left -= taken, halves ^= BOTH_HALVES) {
        if (stage == MAX_STAGES || !(taken = fill_stage(staging, stage++, halves)))
            return false;
    }

    /* What is left only hands values on to the next trip. */
    FOR_EACH_MEMBER(member, staging)
    {
        if (member->node->stage != NO_STAGE)
            continue;
        member->node->stage = 0;
        for (size_t i = 0; i < member->producers.count; i++)
            member->node->stage =
                MAX_OF(member->node->stage, member->producers.items[i]->node->stage);
    }
    return stage > 1;
}

/* Its bit among the parameters, or 0 if the node could be using any of several. */
static uint64_t known_tensor(const struct node *node)
{
    const struct work *work = &node->step.work;

    return work->access == ACCESS_STRUCTURED && node->step.pipe != PIPE_S &&
                   __builtin_popcountll(work->parameters) == 1
               ? work->parameters
               : 0;
}

/* No stage may use a tensor that another writes. */
static bool passes_through_memory(const struct nodes *nodes)
{
    uint64_t written[MAX_STAGES] = {0}, used[MAX_STAGES] = {0};

    for (size_t i = 0; i < nodes->count; i++) {
        const struct work *work = &nodes->items[i]->step.work;

        used[nodes->items[i]->stage] |= work->parameters;
        written[nodes->items[i]->stage] |= work->writes_memory ? work->parameters : 0;
    }
    for (size_t i = 0; i < COUNT_OF(used); i++) {
        for (size_t j = 0; j < COUNT_OF(written); j++) {
            if (i != j && used[i] & written[j])
                return true;
        }
    }
    return false;
}

/* Nor, on A2, may the loop use one that is written elsewhere: a stage takes in all users of a
 * tensor. */
static bool has_outside_writer(const struct nodes *stores, const struct body *body)
{
    uint64_t used = 0, written = 0;

    for (size_t i = 0; i < body->nodes.count; i++)
        used |= known_tensor(body->nodes.items[i]);
    for (size_t i = 0; i < stores->count; i++)
        written |= stores->items[i]->body == body ? 0 : known_tensor(stores->items[i]);
    return used & written;
}

static void mark_crossings(const struct staging *staging, const struct node *node, unsigned stage)
{
    FOR_EACH_OPERAND(operand, node)
    {
        struct tile *tile = operand->tile;

        if (is_read(operand) && tile->body == staging->body && !tile->is_carried &&
            tile->buffer.space != MEMORY_WORKSPACE && tile->writers.count)
            tile->crosses_stages |=
                member_of(staging, tile->writers.items[0])->node->stage != stage;
    }
    for (size_t i = 0; i < node->step.body_count; i++) {
        for (size_t j = 0; j < node->bodies[i].nodes.count; j++)
            mark_crossings(staging, node->bodies[i].nodes.items[j], stage);
    }
}

static bool pipeline(struct graph *graph, struct node *loop, const struct nodes *stores)
{
    const struct nodes *nodes = &loop->bodies[0].nodes;
    struct staging staging = {graph->context, &loop->bodies[0],
                              NEW_ARRAY(graph->context, struct member, nodes->count)};

    for (size_t i = 0; i < nodes->count; i++) {
        staging.members[i].node = nodes->items[i];
        nodes->items[i]->position = (uint32_t)i;
        nodes->items[i]->stage = NO_STAGE;
    }
    FOR_EACH_MEMBER(member, &staging)
    find_producers(&staging, member, member->node);
    if (!find_stages(&staging) || passes_through_memory(nodes) ||
        (!is_register_based(graph) && has_outside_writer(stores, staging.body)))
        return false;
    for (unsigned stage = 0; stage < MAX_STAGES; stage++) {
        for (size_t i = 0; i < nodes->count; i++) {
            if (nodes->items[i]->stage != stage)
                continue;
            mark_crossings(&staging, nodes->items[i], stage);
            PUSH(graph->context, loop->staged, nodes->items[i]);
        }
    }
    loop->step.pipeline_depth = graph->choices->pipeline_depth;
    return true;
}

static const char *why_no_stage_fits(const struct node *node)
{
    if (node->step.kind == STEP_SIGNAL)
        return "it has a flag, a barrier or a lock of its own";
    if (gathers_strided_rows(node))
        return "it gathers a transposed tile; gather its rows as they lie, and use tl.trans";
    if (node->has_dynamic_shape)
        return "it selects from a dot's result under a rectangular mask; scale the result first, "
               "and add the mask as a term";
    return "it has work for both kinds of core; keep the dot out of the branch";
}

/*
 * Blames a node that fits no stage, or vector work ahead of the first dot; else the loop as a
 * whole. An outer loop is never pipelined, so nothing is blamed for it.
 */
static void find_obstacle(struct graph *graph, const struct node *loop)
{
    const struct nodes *nodes = &loop->bodies[0].nodes;
    const struct node *first = NULL;

    for (size_t i = 0; i < nodes->count; i++) {
        const struct node *node = nodes->items[i];

        if (fits_no_stage(node)) {
            if (node->step.kind != STEP_LOOP) {
                graph->pipeline_obstacle = node;
                graph->pipeline_reason = why_no_stage_fits(node);
            }
            return;
        }
        if (!first && is_instruction(node))
            first = node;
    }

    bool starts_on_vector = first && first->halves == 1U << HALF_VECTOR;
    graph->pipeline_obstacle = starts_on_vector ? first : loop;
    graph->pipeline_reason =
        starts_on_vector
            ? "its tile is computed ahead of the first dot; if it is only cast for a compare, "
              "compare the integers, and keep a dot's offsets out of a causal mask, as in `rows[:, "
              "None] - start >= tl.arange(0, BLOCK)[None, :]`"
            : "one kind of core needs what the other made in the last trip, or wrote to a tensor";
}

void pipeline_loops(struct graph *graph)
{
    struct nodes stores = {0};

    for (size_t i = 0; i < graph->nodes.count; i++) {
        if (graph->nodes.items[i]->step.work.writes_memory)
            PUSH(graph->context, stores, graph->nodes.items[i]);
    }
    for (size_t i = 0; i < graph->nodes.count && graph->choices->pipeline_depth > 1; i++) {
        struct node *loop = graph->nodes.items[i];

        if (loop->step.op->opcode != OP_FOR || loop->step.kind != STEP_LOOP ||
            loop->halves != BOTH_HALVES || pipeline(graph, loop, &stores))
            continue;
        if (!graph->pipeline_obstacle)
            find_obstacle(graph, loop);
        for (size_t j = 0; j < loop->bodies[0].nodes.count; j++)
            loop->bodies[0].nodes.items[j]->stage = 0;
    }
}
