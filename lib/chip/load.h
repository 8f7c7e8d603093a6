/* The time of a whole launch: its cores' own, held to what the memory that they share can do. */
#pragma once

#include "chip/tally.h"
#include "chip/waves.h"

/* What a whole launch has done. */
struct load {
    uint64_t cycles;       /* of the core that was busy for longest, were all its data in L2 */
    uint64_t total_cycles; /* of all places together */
    unsigned active_cores; /* of those that count as a block's place */
    uint64_t fetched_ops;  /* for whose code a core has to wait */
    uint64_t later_blocks; /* that have to be started after the first wave, counted likewise */
    uint64_t flag_sets;    /* by all cores */

    uint64_t bytes;         /* to and from global memory */
    uint64_t first_bytes;   /* the same, with each byte once for each site */
    uint64_t written_bytes; /* of those */
    uint64_t missed_bytes;  /* those that L2 did not have */
    uint64_t spilled_bytes; /* moved besides, since memory works in whole lines */
    uint64_t round_trips;   /* as in struct tally */
    double line_requests;   /* to the line that gets the most */
    double bank_requests;   /* as in struct sharing, of the site that has the most */

    double l1_cycles;      /* for which loads into L1 hold their pipes */
    double l1_first_loads; /* those of them whose data no earlier wave has fetched */

    /* Of the site that takes the most data into L1, which is the one that L2 loses first. */
    struct largest_operand {
        uint64_t distinct_bytes, reused_bytes;
        double later_stalls; /* as in struct sharing */
    } l1_largest;
};

/* All of a launch's load but its cycles, its flags and its misses. */
struct load load_of(const struct program *program, const struct tally *tally,
                    const struct footprint *footprints, const struct waves *waves);

/* Counts the sets of `version` of the program. */
void load_count_flags(struct load *load, const struct program *program, const struct tally *tally,
                      unsigned version);

/* How many all cores set in that many passes of each half. */
uint64_t flags_of_segment(const struct program *program, const struct segment *segment,
                          const uint64_t passes[HALF_COUNT]);

/* Takes in the cycles of one place, which have the cost of starting a block after each block. */
void load_add_place(struct load *load, const struct program *program, uint64_t cycles);

/* What is left of a load when its cores start, and then do nothing. */
static inline struct load load_when_idle(const struct load *load)
{
    return (struct load){.active_cores = load->active_cores, .fetched_ops = load->fetched_ops};
}

/* Before a core runs its first block. */
double cost_kernel_cycles(const struct schedule_header *header, const struct load *load);

/* How long the busiest core waits for the arguments of its later blocks. */
double cost_queueing_us(const struct schedule_header *header, const struct load *load);
double cost_launch_us(const struct schedule_header *header, const struct load *load);
