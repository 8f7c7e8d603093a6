/*
 * Taking a range apart with `//` and `%` gives numbers that are strided between one jump and the
 * next. An index along one axis keeps those as *runs*, with one number for each, so that its
 * arithmetic is by the run and an access through it is a strided copy for each. Where the
 * jumps are all alike, the runs are one more axis, and take no step for each. Whatever has no
 * way with runs sees ordinary lanes, as view_index() spells them out.
 */
#pragma once

#include "exec/machine/views.h"

enum {
    MAX_RUNS = 258
};

/* Lane i is in run (i + phase) / period, and holds that run's offset + i * stride. */
struct runs {
    uint32_t length; /* in lanes */
    uint32_t period, phase;
    size_t count;
    bool is_even; /* each offset is `jump` more than the one before, and only the first is listed */
    int64_t stride, jump, offsets[MAX_RUNS];
};

static inline int64_t offset_of_run(const struct runs *runs, size_t run)
{
    return runs->is_even ? wrapping_multiply_add(runs->jump, (int64_t)run, runs->offsets[0])
                         : runs->offsets[run];
}

static inline struct bounds lanes_of_run(const struct runs *runs, size_t run)
{
    const uint64_t end = (run + 1) * (uint64_t)runs->period - runs->phase;

    return (struct bounds){run ? (uint32_t)(end - runs->period) : 0,
                           run + 1 < runs->count ? (uint32_t)end : runs->length};
}

static inline int64_t runs_lane(const struct runs *runs, uint32_t lane)
{
    const size_t run = MIN_OF((lane + runs->phase) / runs->period, runs->count - 1);

    return wrapping_multiply_add(runs->stride, lane, offset_of_run(runs, run));
}

/* Without lanes, the operand is one run. Fails if it has ordinary lanes, or several axes. */
bool runs_read(const struct machine *machine, const struct instruction *instruction,
               const struct code_operand *operand, struct runs *out_runs);

void runs_write(struct machine *machine, const struct instruction *instruction,
                const struct runs *runs);

/* These fail if the result would not be runs, and may then have changed either operand. */

/* a += b * scale */
bool runs_add(struct runs *a, struct runs *b, int64_t scale);
/* Makes each lane's value the number that its bits in `dtype` stand for, with a sign. */
bool runs_extend(struct runs *runs, enum dtype dtype);
/* For lanes from 0 to `most`, which is below 2^62. */
bool runs_divide(struct runs *runs, int64_t divisor, int64_t most, bool wants_remainder);

void runs_scale(struct runs *runs, int64_t scale);
