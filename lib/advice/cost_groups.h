/* A launch's costs, added up by source line and cause, for the rules to weigh. */
#pragma once

#include "advice/adviser.h"

/* What the operations of one source line have in common, and cost together. */
struct cost_group {
    const struct operation *first;
    double cycles;
    struct traffic traffic;
    struct transfer_cost transfer;
};

enum {
    MAX_GROUPS = 64
};

struct cost_groups {
    bool is_filled;
    struct cost_group groups[MAX_GROUPS];
    size_t group_count;
    double tile_cycles[PIPE_COUNT];  /* that larger tiles would take as well */
    const struct operation *busiest; /* transfer */
};

/* Works them out when the first rule asks. */
const struct cost_groups *cost_groups_of(const struct adviser *adviser);

/* Whether the action runs one element or row at a time. */
static inline bool is_fallback(const struct action *action)
{
    return action->cause != CAUSE_NONE && action->cause != CAUSE_STRIDED &&
           action->cause != CAUSE_PERMUTED && action->cause != CAUSE_RECURRENCE;
}
