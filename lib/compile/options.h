/* triton-ascend's launch options. Each is checked and is in the cache key; none changes a value. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

enum {
    OPTIONS_KNOWN = 74
};

/* A zeroed struct has every option at its default. */
struct options {
    struct arena arena;
    const char *values[OPTIONS_KNOWN]; /* by row of the table, in canonical form; NULL if default */
};

/*
 * Takes "name=value", where a value of None restores the default. An unknown name or a value of
 * the wrong type is STATUS_BAD_INPUT.
 */
MUST_USE enum status options_assign(struct options *options, const char *assignment,
                                    struct error *error);

/* Appends a text that is the same whenever the options mean the same, for cache keys. */
void options_describe(const struct options *options, struct buffer *text);

void options_release(struct options *options);
