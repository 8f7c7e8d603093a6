/*
 * A chain is loads, then elementwise ops, then stores, all over one domain. It runs strip by strip,
 * so that what is in between stays in the first cache, and loads are used where they lie. Each of
 * its instructions can also run alone, with the same results.
 */
#pragma once

#include "exec/machine/map.h"
#include "exec/machine/window.h"

enum {
    STRIP_LANES = 512,
    STRIP_MEMORY = 32 << 10, /* results that find no room here go to the frame */
    MAX_PORTS = (1 + KERNEL_OPERANDS) * MAX_CHAIN_LENGTH,
};

/* Where the elements of a value are while the chain runs. */
struct port {
    bool is_strip;   /* only the strip in hand is kept, in strip memory */
    uint32_t offset; /* in that, or in the frame */
    /* Bytes to the next lane and the next row; 0 if it is the same there. */
    uint32_t lane_step, row_step;
};

struct map_link {
    map_kernel *kernel;
    unsigned fixed, effort;
    bool goes_by_rows; /* as an operand is broadcast along some axes */
    uint8_t out, in[KERNEL_OPERANDS];
};

struct access_link {
    struct window_plan window;
    uint8_t memory; /* its window; or if it has none, its tile in the frame */
    uint8_t tile;   /* of a store, the values; of a load, what its users read */
};

struct chain {
    /* Those before `body` are the loads and anything among them, and run in order. */
    const struct instruction *body, *end;
    size_t rows, length;             /* of the domain, whose last axis makes a row */
    size_t strip_rows, strip_length; /* whole rows, or a part of one */
    size_t port_count, load_count, map_count, store_count;
    struct port *ports;
    struct map_link *maps;
    struct access_link *loads, *stores;
};

/* Finds the chains among the decoded instructions. Fails for want of memory. */
MUST_USE bool plan_chains(struct executable *executable);

handler run_chain;
