/* Writes random TTIR on tiles of integers, for property tests. */
#pragma once

#include "tests/engine/harness.h"

struct generator {
    uint64_t state;
    struct buffer ir;
    struct shape shape;
    int next_value;
};

/* A tile of the generator's shape. */
struct term {
    int id, bits;
};

int64_t pick(struct generator *generator, int64_t lowest, int64_t highest);
int random_width(struct generator *generator);

/* Names of types. Each lasts for the next fifteen calls. */
const char *tile_of(const struct shape *shape, const char *element);
const char *integers(const struct generator *generator, int bits);

/* Writes one op, and gives it a result. */
PRINTF_LIKE(3, 4)
struct term write_op(struct generator *generator, int bits, const char *format, ...);

struct term resize(struct generator *generator, struct term term, int bits);
struct term range_along(struct generator *generator, unsigned axis);
struct term binary(struct generator *generator, const char *op, struct term a, struct term b);

/* Fails, and prints the kernel, unless two paths gave the same messages and the same memory. */
void assert_paths_agree(struct generator *generator, uint64_t seed, const char *fast_messages,
                        const char *general_messages, bool has_same_memory);
