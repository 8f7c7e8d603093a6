/* The rules about work that runs one element or one row at a time. */
#include <inttypes.h>

#include "advice/cost_groups.h"

#define CONTIGUOUS_ROW \
    "make the last axis a contiguous row, with a mask in place of a % that wraps round an edge"

enum {
    BINS_AS_SLOW_AS_SCALAR = 128 /* when each has a compare, a select and a sum */
};

static const struct remedy {
    enum rule_id rule;
    const char *rewrite;          /* NULL if the cause is for another rule to weigh */
    const char *rewrite_of_write; /* where a store or an atomic has another */
} remedies[CAUSE_COUNT] = {
    [CAUSE_INTEGER_COMPARE] =
        {RULE_SCALAR_COMPARE,
         "compare as floats, as in i.to(tl.float32) < n, which is exact below 2**24, but keep the "
         "integer compare in the masks of loads and stores"},
    [CAUSE_WIDE_INTEGER] = {RULE_SCALAR_OP, "keep tiles in int32, and add any 64-bit base to the "
                                            "pointer as a scalar"},
    [CAUSE_SHIFT_BY_TILE] = {RULE_SCALAR_OP, "shift by a scalar, or multiply by a tile of powers "
                                             "of two"},
    [CAUSE_INTEGER_ROUTINE] = {RULE_SCALAR_OP, "write a % b as a - a // b * b, or as a & (b - 1) "
                                               "for a power of two; give each index an axis"},
    [CAUSE_HIGH_MULTIPLY] = {RULE_SCALAR_OP,
                             "load the random numbers from a tensor, or for three quarters of the "
                             "gain draw four tiles at once with tl.rand4x"},
    [CAUSE_INTEGER_ARGMAX] = {RULE_SCALAR_OP,
                              "search x.to(tl.float32), which is exact below 2**24"},
    [CAUSE_LAST_AXIS_SCAN] = {RULE_SCALAR_OP, "scan several rows at once along the first axis, as "
                                              "in tl.trans(tl.cumsum(tl.trans(x), 0))"},
    [CAUSE_COMBINER] = {RULE_SCALAR_OP, "build it from tl.sum, tl.max and tl.min"},
    [CAUSE_HISTOGRAM] =
        {RULE_SCALAR_OP,
         "for a few bins, compare the values with each bin as floats, and sum the matches"},
    [CAUSE_OUTER_GATHER] = {RULE_SCALAR_OP, "narrow the tile, or gather from its transpose, as in "
                                            "tl.trans(tl.gather(tl.trans(x), tl.trans(i), 1))"},
    [CAUSE_IRREGULAR_OFFSETS] = {RULE_DISCRETE_ACCESS,
                                 CONTIGUOUS_ROW
                                 "; or load the range and pick from it with tl.gather, whose "
                                 "indexes should be int32, and have no % either",
                                 CONTIGUOUS_ROW},
    [CAUSE_SHORT_ROWS] = {RULE_DISCRETE_ACCESS, "widen the tile's rows to a multiple of 32 bytes, "
                                                "and mask the rest"},
    [CAUSE_DISCRETE_HINT] = {RULE_DISCRETE_ACCESS, "drop the hint if the kernel fits without it"},
};

/* A loop of transfers still has to move its rows. */
static double needless_cycles(const struct cost_group *group)
{
    const struct action *action = &group->first->action;
    double bytes =
        action->work == WORK_TRANSFER ? (double)(action->elements * dtype_size(action->dtype)) : 0;

    return group->cycles *
           (1 - bytes * group->first->cycles_per_byte / MAX_OF(group->first->cycles, 1));
}

/* The part of its cycles that work is left with after the rewrite. */
static double kept_part(const struct action *action)
{
    if (action->cause == CAUSE_LAST_AXIS_SCAN)
        return 1.0 / MAX_OF(action->instructions, 1); /* all rows then take as long as one did */
    return action->cause == CAUSE_HISTOGRAM ? (double)action->extent / BINS_AS_SLOW_AS_SCALAR : 0;
}

/* Where the rewrite needs another tile or fewer bins to gain, the line is named without a gain. */
static void name_fallback(struct adviser *adviser, const struct cost_group *group, double cycles,
                          const char *others)
{
    const struct action *action = &group->first->action;
    const struct remedy *remedy = &remedies[action->cause];
    const bool is_access = remedy->rule == RULE_DISCRETE_ACCESS;
    const bool is_write = action->control.traits & WRITES_MEMORY && remedy->rewrite_of_write;
    struct buffer text = {0};

    if (!is_worth_saying(adviser, saving_of_cycles(adviser, cycles)))
        return;
    buffer_printf(&text, "%s %" PRIu64 " %s, one at a time%s, because %s; %s",
                  is_access ? "this access moves" : "the scalar unit computes",
                  is_access ? action->instructions : action->elements,
                  action->work == WORK_TRANSFER ? "rows" : "elements", others,
                  cause_text(action->cause), is_write ? remedy->rewrite_of_write : remedy->rewrite);
    if (kept_part(action) < 1)
        advise(adviser, action->place, saving_of_cycles(adviser, cycles * (1 - kept_part(action))),
               "%s", buffer_text(&text));
    else
        advise_without_gain(adviser, action->place, "%s", buffer_text(&text));
    buffer_release(&text);
}

/*
 * Lines that cost too little to be named one by one may still cost much together. A hint passes
 * from a load to the stores of its value, so its lines always count together.
 */
void advise_on_fallbacks(struct adviser *adviser)
{
    const struct cost_groups *costs = cost_groups_of(adviser);
    struct rest {
        const struct cost_group *costliest;
        double cycles;
        unsigned lines;
    } rests[CAUSE_COUNT] = {0};

    for (size_t i = 0; i < costs->group_count; i++) {
        const struct cost_group *group = &costs->groups[i];
        enum cause cause = group->first->action.cause;

        if (!remedies[cause].rewrite || remedies[cause].rule != adviser->rule)
            continue;

        double saving_us = saving_of_cycles(adviser, needless_cycles(group));
        struct rest *rest = &rests[cause];
        if (cause != CAUSE_DISCRETE_HINT && is_worth_saying(adviser, saving_us)) {
            name_fallback(adviser, group, needless_cycles(group), "");
            continue;
        }
        rest->lines++;
        rest->cycles += needless_cycles(group);
        if (!rest->costliest || group->cycles > rest->costliest->cycles)
            rest->costliest = group;
    }
    for (const struct rest *rest = rests; rest < rests + CAUSE_COUNT; rest++) {
        if (rest->costliest)
            name_fallback(adviser, rest->costliest, rest->cycles,
                          rest->lines > 1 ? ", here and on other lines" : "");
    }
}
