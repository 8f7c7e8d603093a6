/* Placement: the order in which buffers get their offsets, and the bytes that they then need. */
#include <stdlib.h>

#include "device/memory/placement.h"

enum {
    PLAN_ATTEMPTS = 20, /* kPlanRetryCount in PlanMemory */

    /* These two keep npud's time in proportion to the kernel. The compiler has no such limits. */
    MAX_SEARCHED = 512,
    SEARCH_BUDGET = 65536,
};

/* In L1 and L0C the passes are instead the first halves of double buffers, and the second. */
enum pass {
    PASS_UNIQUE,
    PASS_TRANSFERRED,
    PASS_OTHER,
    PASS_SCALAR,
    PASS_COUNT
};

uint64_t memory_capacity(const struct soc *soc, enum memory_space space)
{
    switch (space) {
    case MEMORY_UB:
        return soc->ub_bytes;
    case MEMORY_L1:
        return soc->l1_bytes;
    case MEMORY_L0C:
        return soc->l0c_bytes;
    default:
        return UINT64_MAX;
    }
}

struct peak find_peak(struct context *context, const struct plan_buffers *buffers,
                      enum memory_space space)
{
    uint32_t end = 0;
    struct peak peak = {0}, now = {0};

    for (size_t i = 0; i < buffers->count; i++)
        end = MAX_OF(end, buffers->items[i]->last);

    struct peak *ended = NEW_ARRAY(context, struct peak, end + 1);
    for (size_t i = 0; i < buffers->count; i++) {
        const struct plan_buffer *buffer = buffers->items[i];

        if (buffer->space != space)
            continue;
        for (; now.time < buffer->first; now.time++) {
            now.bytes -= ended[now.time].bytes;
            now.count -= ended[now.time].count;
        }
        now.bytes += buffer_bytes(buffer);
        now.count++;
        ended[buffer->last].bytes += buffer_bytes(buffer);
        ended[buffer->last].count++;
        if (now.bytes > peak.bytes)
            peak = now;
    }
    return peak;
}

static enum pass pass_of(const struct tile *tile)
{
    if (tile->is_unique || tile->buffer.space != MEMORY_UB)
        return PASS_UNIQUE;
    return tile->last_pipes & USED_BY_TRANSFERS     ? PASS_TRANSFERRED
           : tile->last_pipes & USED_BY_SCALAR_UNIT ? PASS_SCALAR
                                                    : PASS_OTHER;
}

static int compare_turns(const void *a, const void *b)
{
    const struct claim *one = *(struct claim *const *)a, *other = *(struct claim *const *)b;
    uint32_t one_turn = tile_of(one->buffer)->turn, other_turn = tile_of(other->buffer)->turn;

    if (one->pass != other->pass)
        return one->pass < other->pass ? -1 : 1;
    if (one_turn != other_turn)
        return one_turn < other_turn ? -1 : 1;
    return one->index < other->index ? -1 : 1;
}

static struct claim *add_claim(struct context *context, struct claims *claims, struct claim claim)
{
    struct claim *added = NEW(context, struct claim);

    *added = claim;
    added->index = (uint32_t)claims->count;
    PUSH(context, *claims, added);
    return added;
}

/* The result is in order of first use. */
static struct claims list_claims(struct context *context, const struct plan_buffers *buffers,
                                 enum memory_space space)
{
    struct claims claims = {0};

    for (size_t i = 0; i < buffers->count; i++) {
        struct plan_buffer *buffer = buffers->items[i];
        enum pass pass = pass_of(tile_of(buffer));

        if (buffer->space != space)
            continue;
        buffer->has_second_offset = tile_of(buffer)->is_double;
        buffer->extent = buffer_bytes(buffer) >> buffer->has_second_offset;
        add_claim(context, &claims, (struct claim){buffer, &buffer->offset, .pass = pass});
        if (buffer->has_second_offset)
            add_claim(context, &claims,
                      (struct claim){buffer, &buffer->second_offset,
                                     .pass = pass + (space != MEMORY_UB)});
    }
    return claims;
}

static struct claims in_turn(struct context *context, const struct claims *claims)
{
    struct claims sorted = {0};

    for (size_t i = 0; i < claims->count; i++)
        PUSH(context, sorted, claims->items[i]);
    if (sorted.count)
        qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_turns);
    for (size_t i = 0; i < sorted.count; i++)
        sorted.items[i]->index = (uint32_t)i;
    return sorted;
}

static int compare_offsets(const void *a, const void *b)
{
    uint64_t one = *(*(struct claim *const *)a)->offset,
             other = *(*(struct claim *const *)b)->offset;

    return (one > other) - (one < other);
}

static uint64_t lowest_gap(struct claims *taken, uint64_t bytes)
{
    uint64_t offset = 0;

    if (taken->count)
        qsort(taken->items, taken->count, sizeof *taken->items, compare_offsets);
    for (size_t i = 0; i < taken->count && *taken->items[i]->offset < offset + bytes; i++)
        offset = MAX_OF(offset, *taken->items[i]->offset + taken->items[i]->buffer->extent);
    return offset;
}

/* For each claim in turn, the earlier ones that it conflicts with. `claims` is in order of use. */
static struct claims *find_conflicts(struct context *context, const struct claims *claims)
{
    struct claims *earlier = NEW_ARRAY(context, struct claims, claims->count);

    for (size_t i = 0; i < claims->count; i++) {
        struct claim *one = claims->items[i];

        for (size_t j = i + 1;
             j < claims->count && claims->items[j]->buffer->first <= one->buffer->last; j++) {
            struct claim *other = claims->items[j];
            struct claim *first = one->index < other->index ? one : other;

            if (claims_conflict(one, other))
                PUSH(context, earlier[MAX_OF(one->index, other->index)], first);
        }
    }
    return earlier;
}

/* Each claim in turn takes the lowest free offset. This is the figure that an overflow reports. */
static uint64_t first_fit(const struct claims *sorted, struct claims *earlier)
{
    uint64_t high = 0;

    for (size_t i = 0; i < sorted->count; i++) {
        const struct claim *claim = sorted->items[i];

        *claim->offset = lowest_gap(&earlier[i], claim->buffer->extent);
        high = MAX_OF(high, *claim->offset + claim->buffer->extent);
    }
    return high;
}

static uint64_t lay_end_to_end(const struct claims *claims)
{
    uint64_t end = 0;

    for (size_t i = 0; i < claims->count; i++) {
        *claims->items[i]->offset = end;
        end += claims->items[i]->buffer->extent;
    }
    return end;
}

static uint64_t high_water_mark(const struct claims *claims)
{
    uint64_t high = 0;

    for (size_t i = 0; i < claims->count; i++)
        high = MAX_OF(high, *claims->items[i]->offset + claims->items[i]->buffer->extent);
    return high;
}

/* No placement needs less: the peak, but for what may overlap. */
static uint64_t least_need(const struct claims *claims, struct peak peak)
{
    uint64_t bytes = peak.bytes;

    for (size_t i = 0; i < claims->count; i++) {
        const struct plan_buffer *buffer = claims->items[i]->buffer;

        if (tile_of(buffer)->heir && buffer->last == peak.time)
            bytes -= buffer->extent;
    }
    return bytes;
}

/*
 * Gives the buffers of one memory their offsets, and returns how many bytes they need. If the
 * search gives up, that is an overflow however few they are.
 */
static uint64_t place_buffers(struct graph *graph, const struct plan_buffers *buffers,
                              enum memory_space space, unsigned *budget, bool *out_gives_up)
{
    uint64_t capacity = memory_capacity(graph->choices->soc, space);
    struct claims claims = list_claims(graph->context, buffers, space);
    uint64_t total = lay_end_to_end(&claims);

    if (!total || space == MEMORY_WORKSPACE)
        return total;

    struct peak peak = find_peak(graph->context, buffers, space);
    if (peak.count > MAX_SEARCHED && (peak.bytes > capacity || total <= capacity))
        return peak.bytes;
    if (graph->choices->is_trial && least_need(&claims, peak) > capacity)
        return peak.bytes;

    struct claims sorted = in_turn(graph->context, &claims);
    struct claims *earlier = find_conflicts(graph->context, &claims);
    uint64_t needed = first_fit(&sorted, earlier);
    if (total <= capacity) {
        lay_end_to_end(&claims);
        return needed;
    }
    if (claims.count > MAX_SEARCHED || least_need(&claims, peak) > capacity)
        return needed;
    if (search_offsets(graph, &sorted, capacity, budget))
        return MIN_OF(needed, high_water_mark(&claims));
    *out_gives_up = *budget;
    return first_fit(&sorted, earlier);
}

static bool starts_in_l0c(const struct plan_buffers *buffers)
{
    for (size_t i = 0; i < buffers->count; i++) {
        if (buffers->items[i]->space == MEMORY_L0C || buffers->items[i]->space == MEMORY_L1)
            return buffers->items[i]->space == MEMORY_L0C;
    }
    return false;
}

/* On 950 the cube half is planned first, with the tiles that it writes to UB and no others. */
static uint64_t required_of_ub(struct graph *graph, const struct plan *plan)
{
    struct plan_buffers products = {0};

    for (size_t i = 0; i < plan->buffers.count; i++) {
        const struct nodes *writers = &tile_of(plan->buffers.items[i])->writers;

        if (writers->count && writers->items[0]->step.pipe == PIPE_FIX)
            PUSH(graph->context, products, plan->buffers.items[i]);
    }

    /* A memory with a single buffer is not checked. */
    bool is_checked = products.count > 1 || (products.count && products.items[0]->copies > 1);
    uint64_t bytes = is_checked ? find_peak(graph->context, &products, MEMORY_UB).bytes : 0;
    return bytes > graph->choices->soc->ub_bytes ? bytes : plan->needed[MEMORY_UB];
}

/* Returns the first memory that is too small. The cube's go first, in the order of their use. */
static enum memory_space place_all(struct graph *graph, struct plan *plan, unsigned *budget)
{
    plan->buffers = list_buffers(graph);

    bool accumulates = traits_of(graph)->redraws_plan && starts_in_l0c(&plan->buffers);
    enum memory_space order[] = {accumulates ? MEMORY_L0C : MEMORY_L1,
                                 accumulates ? MEMORY_L1 : MEMORY_L0C, MEMORY_UB, MEMORY_WORKSPACE};
    enum memory_space overflown = MEMORY_COUNT;
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        bool gives_up = false;

        plan->needed[order[i]] = place_buffers(graph, &plan->buffers, order[i], budget, &gives_up);
        if (overflown == MEMORY_COUNT &&
            (gives_up || plan->needed[order[i]] > memory_capacity(graph->choices->soc, order[i])))
            overflown = order[i];
    }
    if (overflown != MEMORY_COUNT)
        plan->required =
            overflown == MEMORY_UB ? required_of_ub(graph, plan) : plan->needed[overflown];
    return overflown;
}

/*
 * Where a result could take over any of several operands, the compiler draws one at random, and
 * after an overflow draws again. Its draws cannot be reproduced, so npud makes its own, and reports
 * the figure that came up most often.
 */
enum memory_space plan_memory(struct graph *graph, struct plan *plan)
{
    struct sharing sharing = find_lifetimes(graph);
    uint64_t needs[PLAN_ATTEMPTS], outcomes[PLAN_ATTEMPTS];
    unsigned budget = SEARCH_BUDGET, likeliest = 0, most = 0;

    for (unsigned draw = 0; draw < PLAN_ATTEMPTS; draw++) {
        unsigned same = 0, count = 0;

        share_buffers(graph, &sharing, draw);
        outcomes[draw] = sharing.outcome;
        while (outcomes[same] != sharing.outcome)
            same++;
        if (same == draw) {
            enum memory_space overflown = place_all(graph, plan, &budget);

            if (overflown != MEMORY_UB || !sharing.outcome || !traits_of(graph)->redraws_plan)
                return overflown;
        }
        needs[draw] = same == draw ? plan->needed[MEMORY_UB] : needs[same];
        for (unsigned i = 0; i <= draw; i++)
            count += needs[i] == needs[draw];
        if (count > most) {
            most = count;
            likeliest = draw;
        }
    }
    if (graph->choices->is_trial)
        return MEMORY_UB;
    budget = 0;
    share_buffers(graph, &sharing, likeliest);
    place_all(graph, plan, &budget);
    return MEMORY_UB;
}
