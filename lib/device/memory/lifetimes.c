/* Multibuffer, lifetimes, and the tiles that control flow makes one. */
#include "device/memory/memory.h"

struct tile *storage_of(struct tile *tile)
{
    while (tile->storage != tile)
        tile = tile->storage = tile->storage->storage;
    return tile;
}

/* Numbers the steps as they run. A vector function is one step. */
static void number_steps(struct graph *graph, struct node *node, struct nodes *in_order)
{
    bool continues = node->function && node->function != node;

    node->start = continues ? node->function->start : (uint32_t)in_order->count;
    PUSH(graph->context, *in_order, node);
    for (size_t i = 0; i < node->step.body_count; i++) {
        const struct nodes *nodes = running_order(node, i);

        for (size_t j = 0; j < nodes->count; j++) {
            struct node *inner = nodes->items[j];

            number_steps(graph, inner, in_order);
            inner->stage_start = j && nodes->items[j - 1]->stage == inner->stage
                                     ? nodes->items[j - 1]->stage_start
                                     : inner->start;
        }
        for (size_t j = nodes->count; j-- > 0;) {
            struct node *inner = nodes->items[j];

            inner->stage_end = j + 1 < nodes->count && nodes->items[j + 1]->stage == inner->stage
                                   ? nodes->items[j + 1]->stage_end
                                   : inner->end;
        }
    }
    if (node->step.body_count)
        PUSH(graph->context, *in_order, node);
    node->end = node->function ? node->start : (uint32_t)in_order->count - 1;
}

static unsigned pipes_using(const struct graph *graph, const struct node *node,
                            const struct operand *operand)
{
    if (is_offered_to_cube(graph, node, operand))
        return USED_BY_TRANSFERS | USED_BY_SCALAR_UNIT;
    if (node->step.work.access == ACCESS_DISCRETE && !operand->axes)
        return operand->role == ROLE_SCRATCH ? USED_BY_TRANSFERS : USED_BY_SCALAR_UNIT;
    if (node->step.pipe == PIPE_MTE2 || node->step.pipe == PIPE_MTE3)
        return USED_BY_TRANSFERS;
    return node->step.pipe == PIPE_S ? USED_BY_SCALAR_UNIT : 0;
}

/* A tile that a loop or a branch uses, and does not allocate, lives until that ends. */
static void note_use(struct graph *graph, struct node *node, const struct operand *operand)
{
    struct tile *tile = operand->tile;
    const struct node *outer = node;
    uint32_t first = node->start, last = node->start;

    while (outer->body->depth > tile->body->depth) {
        outer = outer->body->owner;
        last = outer->end;
        if (outer->step.kind == STEP_LOOP)
            first = outer->start;
    }
    if (tile->crosses_stages) {
        first = outer->stage_start;
        last = outer->stage_end;
    }
    tile->buffer.first = MIN_OF(tile->buffer.first, first);
    tile->buffer.last = MAX_OF(tile->buffer.last, last);
    if (is_read(operand)) {
        tile->last_read = MAX_OF(tile->last_read, last);
        PUSH(graph->context, tile->readers, node);
    }
    tile->pipes |= pipes_using(graph, node, operand);
}

static bool is_doubled(const struct graph *graph, const struct tile *tile)
{
    const struct choices *choices = graph->choices;

    if (tile->wants_two_copies)
        return true;
    if (!choices->multibuffer || tile->is_carried || tile->buffer.is_explicit)
        return false;
    switch (tile->buffer.space) {
    case MEMORY_UB:
        return (tile->is_loaded || tile->is_stored) &&
               (graph->core_type != CORE_MIX || is_register_based(graph));
    case MEMORY_L1:
        return tile->is_loaded;
    default:
        return tile->buffer.space == MEMORY_L0C && tile->is_stored && choices->multibuffer_l0c;
    }
}

static bool is_in_while(const struct node *loop)
{
    while (loop && loop->step.op->opcode == OP_FOR)
        loop = loop->body->loop;
    return loop;
}

static bool is_yield(const struct node *copy, const struct tile *to)
{
    return to->is_carried && copy->body->depth >= to->body->depth;
}

/* The loop whose trips could take turns with copies: not one that hands the tile to its next. */
static const struct node *enclosing_loop(const struct tile *tile)
{
    const struct node *loop = (tile->parent ? tile->parent : tile)->body->loop;

    for (size_t i = 0; loop && i < tile->readers.count; i++) {
        const struct node *reader = tile->readers.items[i];

        if (reader->reuse == REUSE_JOIN && reader->body->owner == loop &&
            is_yield(reader, node_operand(reader, ROLE_WRITE)->tile))
            return loop->body->loop;
    }
    return loop;
}

/* As only the 950's halves can. In a pipeline, the writer may be at any point of the loop. */
static bool is_written_by_other_half(const struct tile *tile)
{
    return tile->writers.items[0]->step.half != tile->buffer.half;
}

static void count_copies(const struct graph *graph, struct tile *tile)
{
    const struct node *loop = tile->crosses_stages ? tile->body->loop : enclosing_loop(tile);

    tile->is_double = is_doubled(graph, tile) &&
                      (loop || tile->is_in_own_loop || graph->choices->loops_over_grid) &&
                      !is_in_while(loop);
    tile->buffer.copies = tile->is_double ? 2 : 1;
    if (loop && (tile->crosses_stages || tile->buffer.space == MEMORY_WORKSPACE))
        tile->buffer.copies *= MAX_OF(loop->step.pipeline_depth, 1);
    if (loop)
        tile->buffer.loop = &loop->step;
    if (tile->is_carried || (tile->crosses_stages && is_written_by_other_half(tile))) {
        tile->buffer.first = MIN_OF(tile->buffer.first, tile->body->owner->start);
        tile->buffer.last = tile->body->owner->end;
    }
    tile->own_size = tile->buffer.size;
    tile->turn = tile->buffer.first;
    tile->last_pipes = tile->pipes;
    tile->common_loop = tile->is_carried ? NULL : loop;
}

void merge_tiles(struct tile *one, struct tile *other)
{
    struct tile *kept = storage_of(one), *joined = storage_of(other);

    if (kept == joined)
        return;
    if (joined->buffer.is_explicit || joined->buffer.size > kept->buffer.size ||
        (joined->buffer.size == kept->buffer.size && joined->is_carried)) {
        kept = joined;
        joined = storage_of(one);
    }
    kept->turn = storage_of(one)->turn;
    kept->last_pipes =
        storage_of(other)->last_pipes ? storage_of(other)->last_pipes : storage_of(one)->last_pipes;
    joined->storage = kept;
    kept->buffer.first = MIN_OF(kept->buffer.first, joined->buffer.first);
    kept->buffer.last = MAX_OF(kept->buffer.last, joined->buffer.last);
    if (joined->buffer.copies > kept->buffer.copies) {
        kept->buffer.copies = joined->buffer.copies;
        kept->buffer.loop = joined->buffer.loop;
        kept->is_double = joined->is_double;
    }
    if (kept->common_loop != joined->common_loop)
        kept->common_loop = NULL;
    kept->last_viewed = MAX_OF(kept->last_viewed, joined->last_viewed);
    kept->pipes |= joined->pipes;
    kept->is_pinned |= joined->is_pinned;
    kept->is_loaded |= joined->is_loaded;
    kept->is_stored |= joined->is_stored;
}

/* Whether they are in different arms of one branch. */
static bool are_exclusive(const struct node *one, const struct node *other)
{
    const struct body *a = one->body, *b = other->body;

    while (a->depth != b->depth || a->owner != b->owner) {
        if (a->depth >= b->depth)
            a = a->owner->body;
        else
            b = b->owner->body;
    }
    return a != b && a->owner->step.op->opcode == OP_IF;
}

/* A copy into a loop stands before it. */
static bool is_read_after(const struct tile *tile, const struct node *copy)
{
    for (size_t i = tile->readers.count; i-- > 0 && tile->readers.items[i] != copy;) {
        if (!are_exclusive(tile->readers.items[i], copy))
            return true;
    }
    return false;
}

/* A slice or a bitcast that is still to be read is the same bytes. */
static bool has_later_view(struct tile *tile, const struct node *copy)
{
    return storage_of(tile)->last_viewed > copy->start;
}

/*
 * Whether bufferization lets the copy's result be its source. Code motion takes constants out of
 * the loop over the two vector cores, and what comes from outside a loop is never overwritten in
 * it.
 */
static bool dies_at(const struct graph *graph, const struct node *copy, struct tile *tile)
{
    const struct tile *storage = storage_of(tile);

    if (storage->buffer.is_explicit || tile->crosses_stages ||
        tile->body->loop != copy->body->loop ||
        (tile->is_constant && graph->shares_vector_work && graph->choices->hoists))
        return false;
    return !is_read_after(tile, copy) && !has_later_view(tile, copy);
}

/* The scalar loop of a discrete access is a body of its own. */
static bool is_read_in_inner_body(const struct tile *tile, const struct node *writer)
{
    for (size_t i = 0; i < tile->readers.count; i++) {
        const struct node *reader = tile->readers.items[i];

        if (reader->body->depth >= tile->body->depth &&
            (reader->body->depth > writer->body->depth ||
             reader->step.work.access == ACCESS_DISCRETE))
            return true;
    }
    return false;
}

/* Whether a vector function goes on to use the old value, once it has written the new. */
static bool is_read_with(const struct tile *old, const struct tile *new)
{
    for (size_t i = 0; i < old->readers.count; i++) {
        if (old->readers.items[i]->function && node_reads(old->readers.items[i], new))
            return true;
    }
    return false;
}

/* Whether a copy into what a loop hands round can be left out, because its source may live there.
 */
static bool can_join(const struct graph *graph, const struct node *copy, struct tile *from,
                     struct tile *to)
{
    if (storage_of(from) == storage_of(to) || from->buffer.space == MEMORY_L0C)
        return true;
    if (!is_yield(copy, to))
        return dies_at(graph, copy, from);

    /* The next trip's value may be written once this trip's has been read for the last time. */
    return !from->buffer.is_explicit && !from->crosses_stages &&
           from->body->depth >= to->body->depth && !from->is_carried &&
           to->last_read <= storage_of(from)->buffer.first && !is_read_with(to, from) &&
           (traits_of(graph)->orders_inner_reads || !from->writers.count || from->joined ||
            !is_read_in_inner_body(to, from->writers.items[0]));
}

/* Each source keeps its buffer, which lasts as long as the result. The first stands for them all.
 */
static void join_branch(const struct node *node, struct tile *from, struct tile *to)
{
    struct plan_buffer *source = &storage_of(from)->buffer;

    source->last = MAX_OF(source->last, storage_of(to)->buffer.last);
    from->last_read = MAX_OF(from->last_read, to->last_read);
    if (to->writers.items[0] == node || from->buffer.space == MEMORY_L0C)
        merge_tiles(from, to);
}

/* On 950 the arms of a branch write one buffer. What is still needed afterwards is copied to it. */
static void join_arm(struct node *node, struct tile *from, struct tile *to)
{
    node->is_elided = from->buffer.space == MEMORY_L0C ||
                      (from->body->loop == node->body->loop && !is_read_after(from, node));
    if (node->is_elided)
        merge_tiles(from, to);
    storage_of(to)->is_pinned = true;
}

/* On A2 a loop hands round whichever buffer its branch chose. */
static bool yields_branch(const struct graph *graph, const struct node *node,
                          const struct tile *from, const struct tile *to)
{
    return node->reuse == REUSE_JOIN && is_yield(node, to) && from->joined && !from->is_carried &&
           !from->carried && from->body->depth >= to->body->depth && !is_register_based(graph);
}

/* Whether an arm of the branch may leave the loop variable as it was. */
static bool may_keep(const struct tile *branch)
{
    for (size_t i = 0; i < branch->writers.count; i++) {
        const struct operand *arm = node_operand(branch->writers.items[i], ROLE_READ);

        if (arm && arm->tile->joined && !arm->tile->carried)
            return true;
    }
    return false;
}

static bool is_choice(const struct tile *tile)
{
    return tile->joined && tile->joined->is_choice;
}

/*
 * Any buffer that a branch may have chosen lasts as long as the loop variable that it becomes. The
 * oldest compiler makes them one buffer, unless the branch chooses between it and that variable.
 */
static void extend_arms(const struct graph *graph, const struct nodes *in_order)
{
    for (size_t i = in_order->count; i-- > 0;) {
        const struct node *node = in_order->items[i];
        const struct operand *source = node_operand(node, ROLE_READ);
        struct tile *variable = node->reuse == REUSE_EITHER ? result_of(node)->becomes : NULL;

        if (!source || !variable || !node->is_elided)
            continue;

        struct tile *arm = storage_of(source->tile);
        source->tile->becomes = variable;
        arm->buffer.last = MAX_OF(arm->buffer.last, storage_of(variable)->buffer.last);
        if (!traits_of(graph)->merges_arms_in_loops || is_choice(result_of(node)))
            continue;
        arm->is_pinned = true;
        if (!may_keep(result_of(node)))
            merge_tiles(arm, variable);
    }
}

static void join_copies(const struct graph *graph, struct node *node)
{
    const struct operand *source = node_operand(node, ROLE_READ),
                         *result = node_operand(node, ROLE_WRITE);

    if (!source || !result)
        return;

    struct tile *from = source->tile, *to = result->tile;
    if (yields_branch(graph, node, from, to)) {
        from->becomes = to;
        node->is_elided = storage_of(to)->is_pinned = true;
        return;
    }

    bool pins =
        node->reuse == REUSE_JOIN && is_yield(node, to) && storage_of(from) != storage_of(to);
    node->is_elided =
        node->reuse == REUSE_ALIAS || node->reuse == REUSE_EITHER ||
        (node->reuse == REUSE_JOIN && can_join(graph, node, from, to)) ||
        (node->reuse == REUSE_COPY && dies_at(graph, node, from) && from->own_size >= to->own_size);
    if (node->reuse == REUSE_EITHER && is_register_based(graph) && to->joined) {
        join_arm(node, from, to);
    } else if (node->reuse == REUSE_EITHER) {
        join_branch(node, from, to);
    } else if (node->is_elided) {
        merge_tiles(from, to);
    }
    storage_of(to)->is_pinned |= pins;
    if (node->reuse == REUSE_JOIN && node->is_elided && !is_register_based(graph))
        from->becomes = to;
    if (node->reuse == REUSE_ALIAS) {
        storage_of(to)->last_viewed =
            MAX_OF(storage_of(to)->last_viewed, MAX_OF(from->last_read, to->last_read));
    }
}

/*
 * On 950, all scalars of a type are inserted into one empty tile at the top of the kernel. Each
 * gets that buffer, unless it still holds another. It then lasts through all the loops round them.
 */
static void share_scalar_blocks(const struct nodes *in_order)
{
    struct tile *latest[DTYPE_COUNT] = {0};

    for (size_t i = 0; i < in_order->count; i++) {
        struct tile *tile = result_of(in_order->items[i]);
        struct tile **shared =
            tile && tile->is_inserted && tile->takes_space ? &latest[tile->buffer.dtype] : NULL;

        if (!shared || (*shared && (*shared)->last_read >= tile->buffer.first))
            continue;
        for (const struct node *loop = tile->body->loop; loop; loop = loop->body->loop) {
            tile->buffer.first = loop->start;
            tile->buffer.last = loop->end;
        }
        if (*shared)
            merge_tiles(*shared, tile);
        *shared = tile;
    }
}

struct sharing find_lifetimes(struct graph *graph)
{
    struct sharing sharing = {0};

    number_steps(graph, graph->root, &sharing.in_order);
    for (size_t i = 0; i < sharing.in_order.count; i++) {
        struct node *node = sharing.in_order.items[i];
        const struct operand *result = node_operand(node, ROLE_WRITE);

        FOR_EACH_OPERAND(operand, node)
        {
            if (operand->role != ROLE_NOTIONAL && (!result || result->tile->takes_space))
                note_use(graph, node, operand);
        }
    }
    for (size_t i = 0; i < graph->tiles.count; i++)
        count_copies(graph, graph->tiles.items[i]);
    for (size_t i = 0; i < graph->tiles.count; i++) {
        if (graph->tiles.items[i]->carried)
            merge_tiles(graph->tiles.items[i]->carried, graph->tiles.items[i]);
    }
    for (size_t i = 0; i < sharing.in_order.count; i++)
        join_copies(graph, sharing.in_order.items[i]);
    extend_arms(graph, &sharing.in_order);
    if (is_register_based(graph))
        share_scalar_blocks(&sharing.in_order);
    sharing.unshared = NEW_ARRAY(graph->context, struct tile, graph->tiles.count);
    for (size_t i = 0; i < graph->tiles.count; i++)
        sharing.unshared[i] = *graph->tiles.items[i];
    return sharing;
}
