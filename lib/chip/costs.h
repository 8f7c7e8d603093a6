/* How long things take. The constants are the chip's; the formulas are here. */
#pragma once

#include "chip/program.h"

enum {
    TRANSFER_BLOCK_BYTES = 32, /* the least that a transfer moves */
};

/* Fills in all of `operation` but its action. */
void cost_operation(const struct schedule_header *header, struct operation *operation);

/* One transfer, or the sum of many. */
struct traffic {
    uint64_t transfers; /* that moved anything */
    uint64_t runs;      /* of bytes that are neighbours in memory */
    uint64_t bytes;
    uint64_t largest;        /* the bytes of one transfer */
    uint64_t block_bytes;    /* with each run rounded up to whole blocks */
    uint64_t short_runs;     /* of under a block, but for a transfer's first */
    uint64_t line_sharers;   /* for each short run, the runs under way that are in its line */
    uint64_t unaligned_runs; /* longer ones that start off a block's boundary */
    uint64_t scalar_lines;   /* that the scalar unit's cache would fetch for the same elements */
};

struct traffic traffic_of(struct trace_record record);

/* The cycles for which transfers hold their pipe, by what they are spent on. */
struct transfer_cost {
    double start_up, bytes, fragments, unaligned;
};

struct transfer_cost cost_traffic(const struct timing *timing, const struct operation *operation,
                                  const struct traffic *traffic);

static inline double transfer_cycles(struct transfer_cost cost)
{
    return cost.start_up + cost.bytes + cost.fragments + cost.unaligned;
}

/* What the scalar unit waits for memory, besides the cost of each element. */
double cost_scalar_misses(const struct timing *timing, const struct action *action,
                          const struct traffic *traffic);

/* Rows that are padded in UB move one by one, even if they are neighbours in memory. */
double cost_padded_rows(const struct timing *timing, const struct operation *operation,
                        double bytes);

/* For how long an access of the kernel's tensors holds its pipe, with the sizes in `record`. */
uint32_t cost_access(const struct timing *timing, const struct operation *operation,
                     struct trace_record record);

/* The least cycles in which the cube unit could do one pass of a matrix product. */
double cube_steps(const struct action *action);

/* Two bounds that nearly tie cost more than the larger, since neither unit is always busy. */
double soft_maximum(double a, double b);
