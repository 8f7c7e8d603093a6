/*
 * Finds undefined lanes that reach memory. From the first load that leaves any, the program also
 * runs in a second frame, where those lanes hold rubbish instead of zero. If the two would write
 * different things, the lanes mattered. No op needs a rule of its own, and a `where` clears them.
 */
#pragma once

#include "exec/machine/machine.h"

struct twin {
    bool is_live;
    struct frame frame;
    const struct instruction *first, *latest; /* of the loads that have left lanes undefined */
};

/* Runs the instruction, and keeps the twin in step. */
const struct instruction *run_with_twin(struct machine *machine, struct twin *twin,
                                        const struct instruction *instruction);
