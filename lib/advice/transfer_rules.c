/* The rules about transfers that fall short of their full rate. */
#include <inttypes.h>
#include <math.h>

#include "advice/cost_groups.h"

enum {
    LONGEST_FRAGMENT_BYTES = 128 /* longer runs are what any tile of a matrix has */
};

/* The mean, rounded up to whole elements, since a mask cuts a few runs short. */
static uint64_t run_bytes(const struct cost_group *group)
{
    uint64_t element = dtype_size(group->first->action.dtype);

    return element * ((group->traffic.bytes - 1) / (group->traffic.runs * element) + 1);
}

static void advise_on_runs(struct adviser *adviser, const struct cost_group *group)
{
    const struct action *action = &group->first->action;
    uint64_t run = run_bytes(group);
    struct load joined = load_without(adviser, group->transfer.fragments);

    /* As many runs as fill a line become one request. */
    joined.line_requests *= fmin((double)run / LINE_BYTES, 1);
    joined.bank_requests *= fmin((double)run / LINE_BYTES, 1);
    if (run <= LONGEST_FRAGMENT_BYTES && group->traffic.runs > group->traffic.transfers)
        advise(
            adviser, action->place, saving_with_load(adviser, &joined),
            "this access breaks into runs of %" PRIu64 " bytes; %s", run,
            run > dtype_size(action->dtype)
                ? "make the tile wider along the axis that is contiguous in memory"
                : "make the last axis contiguous, with a constant stride of 1, or load whole rows "
                  "and pick from them with tl.split or tl.gather");
}

static void advise_on_alignment(struct adviser *adviser, const struct cost_group *group)
{
    const struct action *action = &group->first->action;
    const struct traffic *traffic = &group->traffic;

    if (!traffic->unaligned_runs)
        return;

    struct load aligned = load_without(adviser, group->transfer.unaligned);
    aligned.spilled_bytes -= MIN_OF(aligned.spilled_bytes, traffic->unaligned_runs * LINE_BYTES);
    advise(adviser, action->place, saving_with_load(adviser, &aligned),
           "runs of %" PRIu64 " bytes start off a 32-byte boundary; make the tile's width and the "
           "tensor's row stride multiples of 32 bytes, or move whole rows as one flat run",
           run_bytes(group));
}

static void for_each_transfer(struct adviser *adviser,
                              void (*advise_on)(struct adviser *, const struct cost_group *))
{
    const struct cost_groups *costs = cost_groups_of(adviser);

    for (size_t i = 0; i < costs->group_count; i++) {
        if (costs->groups[i].traffic.transfers)
            advise_on(adviser, &costs->groups[i]);
    }
}

void advise_strided_access(struct adviser *adviser)
{
    for_each_transfer(adviser, advise_on_runs);
}

void advise_unaligned_transfer(struct adviser *adviser)
{
    for_each_transfer(adviser, advise_on_alignment);
}

static bool is_on_line_of(const struct action *action, const struct action *other)
{
    return action->place.line == other->place.line && action->place.file == other->place.file;
}

/* The transpose, and the short rows in which the transfer on its line has to move. */
static double permutation_cycles(const struct adviser *adviser, uint32_t id,
                                 const struct operation *transpose)
{
    const struct program *program = adviser->program;
    const struct operation *operation = program->operations + program->segments[id].first;
    double cycles = transpose->cycles;

    for (uint32_t left = program->segments[id].count; left--; operation++) {
        const struct action *action = &operation->action;

        if (action->site && is_on_line_of(action, &transpose->action))
            cycles += cost_padded_rows(&program->header.timing, operation,
                                       (double)(action->elements * dtype_size(action->dtype)));
    }
    return cycles * (double)adviser->usage->tally->passes[id][HALF_VECTOR];
}

void advise_permuted_access(struct adviser *adviser)
{
    const struct program *program = adviser->program;

    for (uint32_t id = 0; id < program->header.segment_count; id++) {
        const struct operation *operation = program->operations + program->segments[id].first;

        for (uint32_t left = program->segments[id].count; left--; operation++) {
            if (operation->action.cause == CAUSE_PERMUTED)
                advise(adviser, operation->action.place,
                       saving_of_cycles(adviser, permutation_cycles(adviser, id, operation)),
                       "this access is transposed each time, because %s; put the axis of stride 1 "
                       "last, merge axes that are neighbours in memory, and rearrange only the "
                       "result",
                       cause_text(CAUSE_PERMUTED));
        }
    }
}
