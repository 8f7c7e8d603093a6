/* Turns what a chain does to each lane into the stages of a pipeline. */
#pragma once

#include "exec/machine/map.h"

enum {
    MAX_LINKS = MAX_CHAIN_LENGTH + 1, /* with a sum */
    MAX_STAGES = 3 * MAX_LINKS + 1,   /* an op may need a load before it and a store after it */
};

/* An operand or a result. Values that are never live together may share a port. */
struct chain_value {
    enum dtype dtype;
    struct stage_operand home;
    enum operand_kind kind;
    const uint32_t *offsets; /* for a row or a column */
    bool is_kept;            /* it must reach its home, whoever reads it in the chain */
};

enum link_kind {
    LINK_NONE, /* its reader does its work */
    LINK_MAP,
    LINK_MOVE,
    LINK_FETCH, /* its stage reads the operand from memory, and leaves the result in the accumulator
                 */
    LINK_SINK,  /* its stage uses up the accumulator, and writes any result to its home */
};

/* Values are given by their numbers. */
struct link {
    enum link_kind kind;
    const struct map_plan *map;
    stage_function *stage; /* of a fetch or a sink */
    uint8_t arity, in[KERNEL_OPERANDS], out;
};

/* Whether an operand of this map may be of that kind. */
bool takes_operand_kind(const struct kernels *kernels, const struct map_plan *map,
                        enum operand_kind kind);

/* Returns the number of stages. It may change the values and the links. */
size_t make_stages(const struct kernels *kernels, struct chain_value *values, struct link *links,
                   size_t link_count, struct stage stages[MAX_STAGES]);
