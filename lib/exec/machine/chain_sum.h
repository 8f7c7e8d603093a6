/*
 * A sum of f32 that comes straight after a chain is taken from the chain's registers. The terms are
 * added in the same order as by the instruction alone.
 */
#pragma once

#include "exec/machine/machine.h"

enum {
    MAX_SUM_TOTALS = 4096
};

struct chain_sum {
    const struct instruction *instruction; /* NULL if the chain has none */
    stage_function *stage;
    size_t width, period; /* as in struct running_sum */
};

/* For the instruction after a chain whose domain has `lanes`, if it is such a sum and is fit. */
struct chain_sum plan_sum(const struct kernels *kernels, const struct instruction *instruction,
                          size_t lanes);

/* Gives the instruction its result, from all the totals that its stage has left. */
void finish_sum(const struct machine *machine, const struct chain_sum *sum, const float *totals);
