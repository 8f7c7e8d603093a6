/* The vector kernels of each instruction set, and tiles to try them on. */
#pragma once

#include "exec/isa.h"
#include "tests/engine/harness.h"

/* A CPU has the first few of these. */
extern const char *const isas[3];
int count_supported_isas(void);
const struct kernels *kernels_named(const char *isa);

/* Edge cases, ordinary numbers and arbitrary bits, in equal parts. */
uint64_t random_element(enum dtype dtype);

/* Of exactly the right size, so that ASan sees a kernel that strays. */
char *new_tile(enum dtype dtype, size_t count, uint64_t (*element)(enum dtype));
uint64_t element_of(enum dtype dtype, const char *tile, size_t index);
