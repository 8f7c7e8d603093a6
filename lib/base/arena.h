/* Memory that shares one lifetime and is freed in one call. A zeroed arena is an empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

struct arena {
    struct arena_chunk *chunks;
    size_t reserved; /* bytes taken from the system */
    size_t limit;    /* allocations fail rather than take `reserved` past this; 0 for no limit */
    bool has_run_out;
};

/* These return zeroed memory, aligned for any type, or NULL. */
MUST_USE void *arena_alloc(struct arena *arena, size_t size);
MUST_USE void *arena_array(struct arena *arena, size_t count, size_t size);

/* Copies `length` bytes and adds a terminator. */
MUST_USE char *arena_strndup(struct arena *arena, const char *text, size_t length);

/* Frees everything. The arena can then be used again. */
void arena_release(struct arena *arena);
