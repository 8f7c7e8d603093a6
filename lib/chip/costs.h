/* How long things take. The constants are the chip's; the formulas are here. */
#pragma once

#include "chip/program.h"

/* Fills in all of `operation` but its action. */
void cost_operation(const struct timing *timing, struct operation *operation);

/* For how long an access of the kernel's tensors holds its pipe, with the sizes in `record`. */
uint32_t cost_access(const struct timing *timing, const struct operation *operation,
                     struct trace_record record);

/* The least cycles in which the cube unit could do one pass of a matrix product. */
double cube_steps(const struct action *action);

/* What a whole launch has done. */
struct load {
    uint64_t cycles;       /* of the core that was busy for longest, were all its data in L2 */
    unsigned active_cores; /* of those that count as a block's place */
    uint64_t bytes;        /* to and from global memory */
    uint64_t missed_bytes; /* those that L2 did not have */
};

double cost_launch_us(const struct timing *timing, const struct load *load);
