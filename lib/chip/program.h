/* A schedule, verified and with the cost of each action worked out as far as it is fixed. */
#pragma once

#include "base/arena.h"
#include "format/schedule.h"
#include "format/trace.h"

struct operation {
    struct action action;
    uint32_t cycles;  /* for which it holds its pipe; of a transfer, with its tile at full size */
    uint32_t latency; /* after which its result is there */
    uint32_t scalar_cycles; /* that it takes to issue */
    bool follows_vector; /* the scalar unit waits for earlier vector work before it issues this */
    double cycles_per_byte; /* of a transfer */
};

struct program {
    struct schedule_header header;
    const struct segment *segments;
    const struct operation *operations;
    const struct operation **transfers; /* one of each site; NULL where the scalar unit goes */
    const char *text;
    struct {
        uint32_t event, barrier, flag, lock, block;
    } cycles;
};

/* Everything that it needs is copied to `arena`. A damaged schedule is STATUS_BAD_INPUT. */
MUST_USE enum status program_load(struct arena *arena, const void *schedule, size_t size,
                                  struct program *out_program, struct error *error);

/* Writes "kernel.py:9". `ir_name` stands for the file where the IR had no locations. */
void program_describe_place(const struct program *program, struct place place, const char *ir_name,
                            char source[ERROR_SOURCE_SIZE]);
