/* Seeded random tensors: the same seed always gives the same elements. */
#pragma once

#include "client/npuctl/tensor/tensor.h"

/* The standard normal distribution, rounded to the tensor's type, be it float or integer. */
void random_fill_normal(struct tensor *tensor, uint64_t seed);

/*
 * Uniform over low <= x < high, which holds after rounding too.
 * These fail if the range is empty, or reaches beyond the type.
 */
MUST_USE enum status random_fill_integers(struct tensor *tensor, uint64_t seed, wide_int low,
                                          wide_int high, struct error *error);
MUST_USE enum status random_fill_floats(struct tensor *tensor, uint64_t seed, double low,
                                        double high, struct error *error);
