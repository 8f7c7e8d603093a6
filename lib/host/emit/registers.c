/* Register allocation, by linear scan: a frame that is reused stays in the cache. */
#include "base/checked.h"
#include "host/emit/listing.h"

enum {
    PAGE_BYTES = 4096
};

/* The registers that a step mentions: its result first, if it has one. */
struct mentions {
    struct reg *regs[1 + MAX_OPERANDS];
    size_t count;
};

/* Shortens the chain of merges on the way, which one loop after another can make very long. */
static struct reg *survivor_of(struct reg *reg)
{
    for (; reg->merged_into; reg = reg->merged_into) {
        if (reg->merged_into->merged_into)
            reg->merged_into = reg->merged_into->merged_into;
    }
    return reg;
}

/* Also brings the step up to date with merges. */
static struct mentions mentions_of(struct host_step *step)
{
    struct mentions mentions = {0};

    for (size_t i = 0; i <= MAX_OPERANDS; i++) {
        struct reg **reg = i ? &step->operands[i - 1].reg : &step->result.reg;
        if (*reg)
            mentions.regs[mentions.count++] = *reg = survivor_of(*reg);
    }
    return mentions;
}

static size_t size_of(const struct reg *reg)
{
    return reg->count * storage_lane_size(reg->storage, reg->dtype);
}

static bool is_plain_copy(const struct host_step *step)
{
    return step->kind == CODE_CONVERT && step->operands[0].axes == step->result.axes &&
           step->operands[0].reg->storage == step->result.reg->storage;
}

/* Whether the step's result may take the place of `reg`, which the step reads. */
static bool can_overwrite(struct host_step *step, const struct reg *reg)
{
    const struct reg *result = mentions_of(step).regs[0];

    for (size_t i = 0; i < MAX_OPERANDS; i++) {
        bool is_read_lane_by_lane =
            step->kind == CODE_MAP || is_plain_copy(step) || (step->kind == CODE_DOT && i == 2);
        if (step->operands[i].reg == reg && !is_read_lane_by_lane)
            return false;
    }
    return reg->storage == result->storage && reg->count == result->count &&
           size_of(reg) == size_of(result);
}

static void find_first_and_last(struct listing *listing)
{
    uint32_t position = 0;

    for (struct host_step *step = listing->first; step; step = step->next) {
        struct mentions mentions = mentions_of(step);
        step->position = position++;
        for (size_t i = 0; i < mentions.count; i++) {
            if (!mentions.regs[i]->first)
                mentions.regs[i]->first = step;
            mentions.regs[i]->last = step;
        }
    }
}

static struct host_step *earlier(struct host_step *a, struct host_step *b)
{
    return a->position < b->position ? a : b;
}

static struct host_step *later(struct host_step *a, struct host_step *b)
{
    return a->position > b->position ? a : b;
}

/*
 * The source of a copy can be computed straight into its target, if it is born in the same stretch
 * and dies in the copy, and the target is left alone in between.
 */
static bool can_merge(struct host_step *copy, const struct reg *source, const struct reg *target)
{
    if (source->last != copy || source->first->stretch != copy->stretch)
        return false;
    if (!target->latest || target->latest->position < source->first->position)
        return true;
    return target->latest == source->first && can_overwrite(source->first, target);
}

static void merge_copies(struct listing *listing)
{
    for (struct host_step *step = listing->first; step; step = step->next) {
        struct mentions mentions = mentions_of(step);
        struct reg *source = step->operands[0].reg, *target = step->result.reg;
        if (is_plain_copy(step) && source != target && can_merge(step, source, target)) {
            source->merged_into = target;
            target->first = earlier(target->first, source->first);
        }
        for (size_t i = 0; i < mentions.count; i++)
            mentions.regs[i]->latest = step;
    }
}

/* What a loop finds there when it starts must last until it ends. */
static void extend_over_loops(struct listing *listing)
{
    for (struct host_step *step = listing->first; step; step = step->next) {
        struct mentions mentions = mentions_of(step);
        for (size_t i = 0; i < mentions.count; i++) {
            struct reg *reg = mentions.regs[i];
            for (const struct listing_loop *loop = step->loop; loop; loop = loop->outer) {
                if (loop->is_tangled)
                    reg->first = earlier(reg->first, loop->start);
                if (reg->first->position <= loop->start->position)
                    reg->last = later(reg->last, loop->end);
            }
        }
    }
}

static bool is_stored_after_another_store(const struct host_step *load)
{
    bool has_stored = false;

    for (const struct host_step *step = load; step != load->chain_end->next; step = step->next) {
        if (step->kind == CODE_STORE && has_stored && step->operands[3].reg == load->result.reg)
            return true;
        has_stored |= step->kind == CODE_STORE;
    }
    return false;
}

/*
 * In a chain, later steps run before an earlier one has got to the end of its tile. That is safe
 * for what they all go through lane by lane, but an operand of another size must last to the end.
 */
static void extend_over_chains(struct listing *listing)
{
    for (struct host_step *step = listing->first; step; step = step->next) {
        struct reg *result = step->result.reg;
        if (step->kind == CODE_REDUCE && step->operands[0].reg->last == step)
            step->traits |= CONSUMES_OPERAND;
        if (!step->chain_end)
            continue;
        for (size_t i = 0; i < MAX_OPERANDS && !step_is_access(step); i++) {
            struct reg *reg = step->operands[i].reg;
            if (reg && reg->count != result->count)
                reg->last = later(reg->last, step->chain_end);
        }
        /* A load that is used where it lies must not be overwritten there before its last use. */
        if (result && result->first == step &&
            result->last->position <= step->chain_end->position &&
            !(step->kind == CODE_LOAD && is_stored_after_another_store(step)))
            step->traits |= IS_TRANSIENT;
    }
}

struct allocator {
    struct context *context;
    struct listing *listing;
    struct map free_cells; /* by storage and size */
    size_t small_size, large_size;
};

static size_t cell_size(const struct reg *reg)
{
    size_t size = size_of(reg);

    return align_up(size, size < FRAME_ALIGNMENT ? sizeof(uint64_t) : FRAME_ALIGNMENT);
}

static void **free_list(struct allocator *allocator, const struct reg *reg)
{
    size_t key[] = {reg->storage, cell_size(reg)};

    return map_slot(allocator->context, &allocator->free_cells, key, sizeof key);
}

static struct cell *new_cell(struct allocator *allocator, const struct reg *reg,
                             struct origin origin)
{
    struct cell *cell = NEW(allocator->context, struct cell);
    size_t size = cell_size(reg);

    cell->is_small = size < FRAME_ALIGNMENT;
    size_t *used = cell->is_small ? &allocator->small_size : &allocator->large_size;
    cell->offset = (uint32_t)*used;
    /* Tiles a whole number of pages apart would fight over the same cache sets. */
    *used += size + (size % PAGE_BYTES ? 0 : FRAME_ALIGNMENT);
    if (reg->storage != STORAGE_DENSE)
        cell->slot = allocator->listing->slot_count++;
    if (allocator->small_size + allocator->large_size > MAX_FRAME_SIZE - FRAME_ALIGNMENT)
        ir_fail(allocator->context, origin, "expected at most %d MiB of tiles to be live at once",
                MAX_FRAME_SIZE >> 20);
    return cell;
}

static struct cell *take_cell(struct allocator *allocator, struct host_step *step, struct reg *reg)
{
    /* A register of a tangled loop needs a cell that nothing else in the loop has had. */
    if (reg->first != step)
        return new_cell(allocator, reg, step->origin);

    for (struct reg **dying = &step->freed; *dying; dying = &(*dying)->next_to_free) {
        struct reg *operand = *dying;
        if (can_overwrite(step, operand)) {
            *dying = operand->next_to_free;
            return operand->cell;
        }
    }

    void **list = free_list(allocator, reg);
    struct cell *cell = *list;
    if (!cell)
        return new_cell(allocator, reg, step->origin);
    *list = cell->next_free;
    return cell;
}

static void assign_cells(struct allocator *allocator)
{
    for (struct host_step *step = allocator->listing->first; step; step = step->next) {
        struct mentions mentions = mentions_of(step);
        for (size_t i = 0; i < mentions.count; i++) {
            struct reg *reg = mentions.regs[i];
            if (reg->cell)
                continue;
            reg->cell = take_cell(allocator, step, reg);
            reg->next_to_free = reg->last->freed;
            reg->last->freed = reg;
        }
        for (const struct reg *reg = step->freed; reg; reg = reg->next_to_free) {
            void **list = free_list(allocator, reg);
            reg->cell->next_free = *list;
            *list = reg->cell;
        }
        if (is_plain_copy(step) && step->result.reg->cell == step->operands[0].reg->cell)
            step->is_label = true;
    }
}

void place_registers(struct context *context, struct listing *listing)
{
    struct allocator allocator = {.context = context, .listing = listing};

    find_first_and_last(listing);
    merge_copies(listing);
    extend_over_loops(listing);
    extend_over_chains(listing);
    assign_cells(&allocator);
    listing->small_size = (uint32_t)align_up(allocator.small_size, FRAME_ALIGNMENT);
    listing->frame_size = listing->small_size + (uint32_t)allocator.large_size;
}
