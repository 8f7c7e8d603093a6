/*
 * Memory that a thread expects to need soon. Whatever computes asks for a few lines of it now and
 * then, so that the wait for the next tile overlaps the arithmetic on this one.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/macros.h"

enum {
    CACHE_LINE = 64,
    LOOKAHEAD_PATCHES = 8,
};

/* Rows of neighbouring bytes. These are only hints, so they need not be mapped. */
struct patch {
    uintptr_t start;
    size_t row_size, rows;
    ptrdiff_t row_step;
};

struct lookahead {
    unsigned wanted;  /* a bit for each patch that has lines left */
    unsigned current; /* the one that `next` and `row_end` are in, if it is wanted */
    uintptr_t next, row_end;
    struct patch patches[LOOKAHEAD_PATCHES];
};

static inline void fetch_line(uintptr_t address)
{
    __builtin_prefetch((const void *)address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
}

/* Takes the place of whatever was left of patch `number`. */
static inline void lookahead_want(struct lookahead *lookahead, unsigned number, struct patch patch)
{
    lookahead->patches[number] = patch;
    lookahead->wanted |= 1U << number;
    if (number == lookahead->current)
        lookahead->next = lookahead->row_end = 0;
}

/* Goes on to the next row, which may be in the next patch. */
static inline void lookahead_turn(struct lookahead *lookahead)
{
    struct patch *patch = &lookahead->patches[lookahead->current];

    if (patch->rows == 0 || !(lookahead->wanted >> lookahead->current & 1)) {
        unsigned wanted = lookahead->wanted &= ~(1U << lookahead->current);
        unsigned later = wanted >> lookahead->current << lookahead->current;
        lookahead->current = wanted ? (unsigned)__builtin_ctz(later ? later : wanted) : 0;
        return;
    }
    lookahead->next = patch->start & -(uintptr_t)CACHE_LINE;
    lookahead->row_end = patch->start + patch->row_size;
    patch->start += (uintptr_t)patch->row_step;
    patch->rows--;
}

static inline void lookahead_fetch(struct lookahead *lookahead, size_t lines)
{
    while (lines && lookahead->wanted) {
        uintptr_t next = lookahead->next, end = lookahead->row_end;
#pragma GCC unroll 1
        for (; lines && next < end; lines--, next += CACHE_LINE)
            fetch_line(next);
        lookahead->next = next;
        if (lines)
            lookahead_turn(lookahead);
    }
}
