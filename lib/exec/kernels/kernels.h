/*
 * The vector kernels: plain loops over memory that the caller has checked. They never allocate,
 * log or fail. This folder is compiled once for each instruction set, and each time gives one
 * struct kernels. All of them give the same bits, but for the functions that come from libm.
 */
#pragma once

#include <stddef.h>

#include "exec/kernels/pipeline.h"

/* Along the middle axis of (outer, length, inner). */
struct line_shape {
    size_t outer, length, inner;
};

typedef void reduce_kernel(void *out, const void *in, struct line_shape shape);
typedef void scan_kernel(void *out, const void *in, struct line_shape shape, bool backwards);

/* out = c + a b, adding the products in order of k with one rounding each. `out` may be `c`. */
typedef void dot_kernel(void *out, const void *a, const void *b, const void *c, size_t m, size_t k,
                        size_t n, struct lookahead *lookahead);

/* Elements of any alignment. Strides are in bytes. */
struct plane {
    size_t rows, columns;
    ptrdiff_t to_row, to_column, from_row, from_column;
};

/* Each list ends with a row that has no function. The first row that fits an op is taken. */
struct map_row {
    enum opcode opcode;
    int variant;
    enum dtype from, to; /* for a select, `from` is the integer type of the arms' size */
    map_kernel *run;
};

struct line_row {
    enum opcode opcode;
    enum dtype dtype;
    reduce_kernel *reduce;
    scan_kernel *scan;
};

typedef void copy_kernel(void *to, const void *from, const struct plane *plane);

/* Integers that follow no rule. Lane i is `scale` times number i, modulo 2^64. */
struct lane_row {
    const void *numbers;
    int64_t scale;
    bool is_narrow; /* they are i32, not i64 */
};

static inline int64_t lane_at(struct lane_row row, size_t i)
{
    int64_t number =
        row.is_narrow ? ((const int32_t *)row.numbers)[i] : ((const int64_t *)row.numbers)[i];

    return (int64_t)((uint64_t)number * (uint64_t)row.scale);
}

static inline struct lane_row skip_lanes(struct lane_row row, size_t count)
{
    row.numbers =
        (const char *)row.numbers + count * (row.is_narrow ? sizeof(int32_t) : sizeof(int64_t));
    return row;
}

/* Element i lies `start` + i * `stride` + lane i bytes into `memory`, modulo 2^64. */
struct scattered {
    unsigned char *memory;
    uint64_t size; /* of the memory, any of which may be read */
    uint64_t start, stride;
    struct lane_row lanes;
};

struct move_kernels {
    copy_kernel *copy; /* row by row, each from left to right */
    /* The same in any order, where `to_column` and `from_row` are the size of an element. */
    copy_kernel *transpose;
    /* to[i] = from[i] where is_on[i]; the others are not written. */
    void (*copy_where)(void *to, const void *from, const uint8_t *is_on, size_t count);
    /* out = a[0], b[0], a[1], b[1], ... */
    void (*interleave)(void *out, const void *a, const void *b, size_t pairs);
    /* out[i] = start + i * step + lanes[i]; `lanes` may be NULL. */
    void (*iota)(void *out, const int64_t *lanes, int64_t start, int64_t step, size_t count);
    bool (*contains)(const void *elements, size_t count, uint64_t value);
    /* Sign-extends. */
    void (*widen)(int64_t *out, const void *in, size_t count);
};

/* Lane i is not moved where is_on[i] is 0. `is_on` may be NULL. */
struct gather_kernels {
    void (*gather)(void *out, const struct scattered *from, const uint8_t *is_on, size_t count);
    void (*scatter)(const void *values, const struct scattered *to, const uint8_t *is_on,
                    size_t count);
};

struct wide_range {
    __int128 lowest, highest;
};

struct lane_kernels {
    /* sums[i] += lane i */
    void (*add)(int64_t *sums, struct lane_row row, size_t count);
    /* Of narrow rows. A scale that both have is left out. False if a sum does not fit. */
    bool (*add_narrow)(int32_t *sums, struct lane_row a, struct lane_row b, size_t count);
    /* False if one of the numbers does not fit. */
    bool (*narrow)(int32_t *out, const int64_t *numbers, size_t count);
    /* Of the lanes as they would be if their products did not wrap round. */
    struct wide_range (*range)(struct lane_row row, size_t count);
    /* Whether each number is `step` more than the one before, modulo their width. */
    bool (*is_ramp)(struct lane_row row, int64_t step, size_t count);
    map_kernel *intersect; /* the lanes of two masks */
};

struct kernels {
    const char *name;
    const struct map_row *maps[4];
    const struct line_row *lines;
    dot_kernel *const *dots;              /* by dtype; NULL where there is none */
    dot_kernel *dot_of_i8;                /* whose sums are i32 */
    const struct move_kernels *moves;     /* by the logarithm of the element's size */
    const struct gather_kernels *gathers; /* the same */
    /*
     * Copies packed rows past the caches, where the CPU can. Another thread sees them only after
     * this one's next atomic operation or fence.
     */
    copy_kernel *stream;
    const struct lane_kernels *lanes;
    const struct pipeline_kernels *pipeline;
};

extern const struct kernels kernels_portable, kernels_avx2, kernels_avx512;
