/*
 * The vector kernels: plain loops over memory that the caller has checked. They never allocate,
 * log or fail. This folder is compiled once for each instruction set, and each time gives one
 * struct kernels. All of them give the same bits, but for the functions that come from libm.
 */
#pragma once

#include <stddef.h>

#include "ir/eval.h"

/*
 * out[i] = f(a[i], b[i], c[i]). If bit k of `fixed` is set, operand k has one element for all
 * lanes; at least one operand is not fixed. `out` may be an operand of its own size.
 */
typedef void map_kernel(void *out, const void *a, const void *b, const void *c, size_t count,
                        unsigned fixed);

/* Along the middle axis of (outer, length, inner). */
struct line_shape {
    size_t outer, length, inner;
};

typedef void reduce_kernel(void *out, const void *in, struct line_shape shape);
typedef void scan_kernel(void *out, const void *in, struct line_shape shape, bool backwards);

/* out = c + a b, adding the products in order of k with one rounding each. `out` may be `c`. */
typedef void dot_kernel(void *out, const void *a, const void *b, const void *c, size_t m, size_t k,
                        size_t n);

/* Elements of any alignment. Strides are in bytes. */
struct plane {
    size_t rows, columns;
    ptrdiff_t to_row, to_column, from_row, from_column;
};

/* Each list ends with a row that has no function. */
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

struct move_kernels {
    /* Copies row by row, each from left to right. */
    void (*copy)(void *to, const void *from, const struct plane *plane);
    /* The same in any order, where `to_column` and `from_row` are the size of an element. */
    void (*transpose)(void *to, const void *from, const struct plane *plane);
    /* out[i] = start + i * step + lanes[i]; `lanes` may be NULL. */
    void (*iota)(void *out, const int64_t *lanes, int64_t start, int64_t step, size_t count);
    /* Sign-extends. */
    void (*widen)(int64_t *out, const void *in, size_t count);
};

struct kernels {
    const char *name;
    const struct map_row *maps[4];
    const struct line_row *lines;
    dot_kernel *const *dots;          /* by dtype; NULL where there is none */
    const struct move_kernels *moves; /* by the logarithm of the element's size */
    /* out[i] = a[i] + b[i] * scale, with `fixed` as in a map_kernel. */
    void (*add_scaled)(int64_t *out, const int64_t *a, const int64_t *b, int64_t scale,
                       size_t count, unsigned fixed);
    void (*find_range)(const int64_t *lanes, size_t count, int64_t *out_lowest,
                       int64_t *out_highest);
};

extern const struct kernels kernels_portable, kernels_avx2, kernels_avx512;
