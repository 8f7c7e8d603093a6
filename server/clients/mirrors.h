/*
 * The copies of a client's space that workers keep. Mapping memory anew costs a fault for each
 * page, so a worker keeps its copy between launches, and is sent only what has changed since its
 * last.
 */
#pragma once

#include "server/schedule/pool.h"
#include "server/space.h"

enum {
    MAX_MIRRORS = 16
};

/* Set the first three members, and zero the rest. */
struct mirrors {
    struct pool *pool;
    const struct space *space;
    uint64_t space_id;

    struct mirror {
        uint64_t worker;
        size_t seen; /* how many of the journal's changes */
    } items[MAX_MIRRORS];
    size_t count;
    uint64_t latest_worker; /* or 0 */
    struct buffer journal;  /* the changes that some mirror lacks */
};

/* Notes changes that the space has taken. */
void mirrors_record(struct mirrors *mirrors, const Wire__MemoryChanges *changes);

/* What would bring a worker up to date, from `arena`; NULL if it is. */
MUST_USE enum status mirrors_catch_up(const struct mirrors *mirrors, uint64_t worker,
                                      struct arena *arena, Wire__MemoryChanges **out_changes,
                                      struct error *error);
void mirrors_note_up_to_date(struct mirrors *mirrors, uint64_t worker);

/* Tells every worker to unmap its copy. */
void mirrors_release(struct mirrors *mirrors);

/* Whether a worker that has the space mapped must finish a task before it can let go. */
bool mirrors_are_held(const struct mirrors *mirrors);
