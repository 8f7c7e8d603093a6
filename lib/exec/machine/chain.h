/*
 * A chain is loads, then elementwise ops, then stores, all over one domain. It runs as a pipeline,
 * so that what is in between stays in registers, and loads are used where they lie. A slice of
 * every second element counts as an elementwise op, and a sum may follow. Each of these
 * instructions can also run alone, with the same results.
 */
#pragma once

#include "exec/machine/chain_sum.h"
#include "exec/machine/map.h"
#include "exec/machine/window.h"

enum {
    CHAIN_MEMORY = 48 << 10, /* for its spilled values, and the strips that need packing */
    MAX_STRIP_LANES = 1024,
};

/* A chain takes its domain for planes of rows of lanes. */
enum level {
    PLANES,
    ROWS,
    LANES,
    LEVEL_COUNT
};

enum port_kind {
    PORT_SPILL, /* one block, in the chain's memory */
    PORT_FIXED, /* in the frame, as are the rest unless they get a window; its stages find the lanes
                 */
    PORT_COLUMN, /* one element for each row, where the chain goes row by row */
    PORT_INPUT,
    PORT_OUTPUT,
};

struct port {
    enum port_kind kind;
    uint32_t size;                /* of an element */
    uint32_t offset, buffer;      /* in the frame; and in the chain's memory */
    ptrdiff_t steps[LEVEL_COUNT]; /* in bytes; 0 where it is the same throughout */
};

struct access_link {
    struct window_plan window;
    uint8_t port;
};

/* A division that is checked as in checks/quotients.h. */
struct checked_division {
    const struct instruction *instruction;
    uint8_t link;
};

struct chain {
    /* Those before `body` are the loads and anything among them, and run in order. */
    const struct instruction *body, *end;
    size_t extent[LEVEL_COUNT];
    size_t strip[LANES]; /* how many short rows are packed together; zeros for long ones */
    bool goes_by_rows;   /* they are long, or whole blocks */
    bool is_flat;        /* each port that moves has an element for every lane */
    unsigned effort;     /* of all its maps */
    size_t port_count, moving_count, load_count, store_count, division_count;
    const struct port *ports;
    const uint8_t *moving; /* the ports that are neither spills nor fixed */
    const struct stage *stages;
    const struct access_link *loads, *stores;
    const struct checked_division *divisions;
    struct chain_sum sum; /* its instruction is the one at `end` */
};

/* Where a port's elements are during one run. */
struct port_location {
    unsigned char *start;
    ptrdiff_t steps[LEVEL_COUNT];
    bool is_streamed;
};

/* Finds the chains among the decoded instructions. Fails for want of memory. */
MUST_USE bool plan_chains(struct executable *executable);

handler run_chain;

/* chain_strips.c. Shares out the chain's memory among its ports, and fails if that is too small. */
bool plan_strips(struct chain *chain, struct port *ports, size_t block_lanes);

/*
 * `places` is by port, and set for those that move. Returns a bit for each link that has divided a
 * wide dividend.
 */
uint64_t run_strips(struct machine *machine, const struct chain *chain,
                    const struct port_location *places, struct running_sum *sum, bool has_gaps);
