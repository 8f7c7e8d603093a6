/*
 * Finds a state that comes round again, by Brent's method: at ever longer intervals it takes a
 * snapshot, and compares the states that follow with it for a while. Memory is watched only for one
 * more period once the rest has repeated, so a loop that is getting somewhere pays next to nothing.
 */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

enum repeats_phase {
    REPEATS_IDLE,
    REPEATS_COMPARING,
    REPEATS_CONFIRMING, /* stores must keep the hash of memory up to date */
};

/* Time is counted in work. */
struct repeats {
    enum repeats_phase phase;
    uint64_t start, due, until; /* of the watch, of the next snapshot, and of the comparing */
    uint64_t memory_hash;       /* when the confirming began */
    struct buffer snapshot;
    size_t compared;
    bool differs;
};

enum {
    FIRST_SNAPSHOT_WORK = 1 << 18
};

/* Forgets all: what came before `now` cannot come again. */
static inline void repeats_restart(struct repeats *repeats, uint64_t now)
{
    repeats->phase = REPEATS_IDLE;
    repeats->start = now;
    repeats->due = now + FIRST_SNAPSHOT_WORK;
}

/* If this returns true, give each part of the state to repeats_add(), and then conclude. */
bool repeats_wants_state(struct repeats *repeats, uint64_t now, size_t size);
void repeats_add(struct repeats *repeats, const void *part, size_t size);

/* Whether the state, and memory too, has been the same before. */
bool repeats_conclude(struct repeats *repeats, uint64_t now, uint64_t memory_hash);
