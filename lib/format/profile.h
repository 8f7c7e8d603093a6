/*
 * What the model measured of one launch, as it travels from a worker to a client.
 *
 * It is a header and then the lists of PROFILE_LIST_TABLE, in order. Times are in cycles from the
 * start of the first block.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "format/hardware.h"

enum {
    /*
     * Released clients read only this version, so neither the layout here may change, nor a table
     * whose rows are stored by position. A new figure goes in the protocol's Report.
     */
    PROFILE_VERSION = 2,
    PROFILE_MAX_BYTES = 48 << 20,
};

/* One marked "by pipe" is the first of PIPE_COUNT. */
enum counter {
    COUNT_CYCLES,
    COUNT_DISPATCH,                                  /* those that went into starting blocks */
    COUNT_BUSY,                                      /* by pipe */
    COUNT_WAITING = COUNT_BUSY + PIPE_COUNT,         /* by pipe */
    COUNT_INSTRUCTIONS = COUNT_WAITING + PIPE_COUNT, /* by pipe */
    COUNT_BYTES = COUNT_INSTRUCTIONS + PIPE_COUNT,   /* by pipe: to or from global memory */
    COUNT_MOVED = COUNT_BYTES + PIPE_COUNT,          /* by pipe: bytes, within the chip */
    COUNT_READ = COUNT_MOVED + PIPE_COUNT,           /* bytes of global memory, by any pipe */
    COUNT_WRITTEN,

    /* Busy cycles, by the type of the elements. */
    COUNT_VECTOR_F32,
    COUNT_VECTOR_F16,
    COUNT_VECTOR_I32,
    COUNT_VECTOR_I16,
    COUNT_VECTOR_OTHER,
    COUNT_CUBE_F16,
    COUNT_CUBE_I8,

    COUNT_VECTOR_FLOPS,
    COUNT_VECTOR_BYTES,
    COUNT_CUBE_FLOPS,
    COUNT_CUBE_STEPS,
    COUNT_CUBE_FLOAT_INSTRUCTIONS,
    COUNT_CUBE_INTEGER_INSTRUCTIONS,
    COUNTER_COUNT
};

/* An action of the schedule. `name` and `file` are positions in the text. */
struct profile_instruction {
    uint64_t elements;
    uint32_t name, file, line; /* without a file, the line is one of the IR itself */
    uint16_t dtype, id;
    uint8_t kind, half, pipe, other_pipe;
    uint32_t is_discrete;
};

/* All the blocks that one core ran. The cores of a place are neighbours, with the cube core first.
 */
struct profile_core {
    uint32_t place;
    uint8_t half, sub_block; /* 1 for a block's second vector core */
    uint8_t has_tallies;
    uint8_t is_traced_in_full; /* else its spans stop early, or it has none */
    uint64_t blocks;
    uint64_t counters[COUNTER_COUNT];
};

/* The chip's own numbering, in which a cube core and its two vector cores are one core. */
static inline unsigned profile_core_number(const struct profile_core *core, enum half first_half)
{
    return first_half == HALF_CUBE ? core->place : core->place / 2;
}

/* Whether `cores`, which has a bit for each number or is 0 for all, has this one. */
static inline bool profile_core_is_among(const struct profile_core *core, enum half first_half,
                                         uint64_t cores)
{
    unsigned number = profile_core_number(core, first_half);

    return cores == 0 || (number < 64 && cores >> number & 1);
}

/* One core's part of one block. */
struct profile_block {
    uint32_t number, core;
    uint64_t start;
    uint64_t counters[COUNTER_COUNT];
};

/* All the runs of one instruction on one core. */
struct profile_tally {
    uint32_t core, instruction;
    uint64_t calls, bytes;
    uint64_t cycles;       /* on its own pipe: working, or for a wait, waiting */
    uint64_t issue_cycles; /* on the scalar pipe */
};

enum span_kind {
    SPAN_RUN,      /* an instruction on its own pipe */
    SPAN_ISSUE,    /* the scalar pipe's work for it, and for any short ones that follow */
    SPAN_DISPATCH, /* the start of a block; `instruction` is its first */
    SPAN_KIND_COUNT
};

/* The spans of one pipe come in order, and do not overlap. */
struct profile_span {
    uint64_t start, end;
    uint32_t core, instruction;
    uint32_t answers; /* for a wait: 1 more than the position of the set, which is earlier; or 0 */
    uint8_t kind, pipe;
    uint16_t id; /* of the event or flag */
};

/* X(type, name). */
#define PROFILE_LIST_TABLE(X)                   \
    X(struct profile_instruction, instructions) \
    X(struct profile_core, cores)               \
    X(struct profile_block, blocks)             \
    X(struct profile_tally, tallies)            \
    X(struct profile_span, spans)               \
    X(char, text)

struct profile_header {
    uint32_t version;
    uint32_t is_cut_short; /* a block was too long to keep, so that it is measured only in part */
    uint64_t block_count, measured_blocks;
    uint64_t bytes, missed_bytes; /* of global memory; and those that L2 did not have */

    /* The launch lasts as long as its busiest core, and these two. */
    double device_us;
    double launch_us;   /* for starting it */
    double unplaced_us; /* for sharing the memory or the flags, where no pipe has it */
    double stretch;     /* how much slower the transfers were than those of a lone core from L2 */
    uint64_t kernel_cycles; /* of launch_us, those in which each core starts its first block */

    double mhz, hbm_gbps, l2_gbps;
    double path_gbps[HALF_COUNT][PIPE_COUNT]; /* one core's to and from global memory, or 0 */

    struct {
#define X(type, name) uint64_t name;
        PROFILE_LIST_TABLE(X)
#undef X
    } counts;
};

_Static_assert(sizeof(struct profile_header) == 264, "released clients read this layout");
