/* Finds the name that a misspelt one most likely meant. */
#pragma once

#include <stddef.h>

/* Start with `{.given = name}`, offer each known name, then read `best`. */
struct nearest {
    const char *given;
    const char *best; /* NULL while no name is close enough to suggest */
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *candidate);
