/* Numbers as people write them. Each function says whether all of `text` is such a number. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"

/* Holds every value of int64_t and of uint64_t. */
typedef __int128 wide_int;

/*
 * Takes 1000, -1_000, 0x3e8, 0o1750, 0b101, and whole reals such as 1e3. Refuses 010, which is
 * eight to some readers and ten to others, and any magnitude beyond 64 bits.
 */
MUST_USE bool number_parse_integer(const char *text, wide_int *out_value);

/* Takes 0.5, 1e-5, 1_000, inf, .inf and nan, with a point as the decimal mark in any locale. */
MUST_USE bool number_parse_real(const char *text, double *out_value);
