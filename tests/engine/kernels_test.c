/* Every arithmetic kernel of every instruction set that this CPU has, against a plain reference. */
#include <math.h>
#include <stdlib.h>

#include "ir/mathlib.h"
#include "tests/engine/variants.h"

enum {
    MAX_LIBRARY_ULPS = 4
};

static uint64_t state = 2;

static bool agrees(enum dtype dtype, uint64_t got, uint64_t want, uint64_t ulps)
{
    if (dtype_is_float(dtype) && isnan(dtype_to_double(dtype, want)))
        return isnan(dtype_to_double(dtype, got));
    return (got > want ? got - want : want - got) <= ulps;
}

static size_t arity_of(const struct map_row *row)
{
    return strcspn(row->opcode == OP_HOST_MATH ? mathlib_signature(row->variant)
                                               : op_table[row->opcode].signature,
                   ">");
}

static bool is_from_libm(const struct map_row *row)
{
    return row->opcode == OP_HOST_MATH &&
           (row->variant == MATH_CBRT || (row->variant >= MATH_EXP && row->variant <= MATH_ERFC) ||
            row->variant == MATH_POW || row->variant == MATH_ATAN2 || row->variant == MATH_HYPOT);
}

static void check_map(const char *isa, const struct map_row *row, size_t count, unsigned fixed)
{
    struct lane_op op = {row->opcode, row->variant, {row->from, row->from, row->from}, row->to};
    char *in[3], *out = new_tile(row->to, count, random_element);

    if (row->opcode == OP_SELECT)
        op.operands[0] = DTYPE_I1;
    for (size_t k = 0; k < 3; k++)
        in[k] = new_tile(op.operands[k], fixed >> k & 1 ? 1 : count, random_element);
    row->run(out, in[0], in[1], in[2], count, fixed);

    for (size_t i = 0; i < count; i++) {
        uint64_t operands[MAX_LANE_OPERANDS] = {0}, got = element_of(row->to, out, i);
        for (size_t k = 0; k < 3; k++)
            operands[k] = element_of(op.operands[k], in[k], fixed >> k & 1 ? 0 : i);
        uint64_t want = eval_lane(&op, operands);
        if (!agrees(row->to, got, want, is_from_libm(row) ? MAX_LIBRARY_ULPS : 0))
            ck_abort_msg("%s: %s (%d) from %s to %s of %#lx, %#lx gave %#lx, not %#lx", isa,
                         op_table[row->opcode].name, row->variant, dtype_name(row->from),
                         dtype_name(row->to), operands[0], operands[1], got, want);
    }
    for (size_t k = 0; k < 3; k++)
        free(in[k]);
    free(out);
}

START_TEST(maps_match_the_reference)
{
    static const size_t counts[] = {1, 2, 7, 16, 31, 65, 1003};
    const struct kernels *kernels = kernels_named(isas[_i]);

    for (size_t list = 0; list < COUNT_OF(kernels->maps); list++) {
        ck_assert(kernels->maps[list]->run);
        for (const struct map_row *row = kernels->maps[list]; row->run; row++) {
            for (unsigned fixed = 0; fixed + 1 < 1U << arity_of(row); fixed++) {
                for (size_t i = 0; i < COUNT_OF(counts); i++)
                    check_map(isas[_i], row, counts[i], fixed);
            }
        }
    }
}
END_TEST

/* Floats whose sums and products are exact in any order. */
static uint64_t exact_element(enum dtype dtype)
{
    static const double values[] = {1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 1, -1, 2, 0.5};

    return dtype_is_float(dtype)
               ? dtype_from_double(dtype, values[next_random(&state) % COUNT_OF(values)])
               : random_element(dtype);
}

static void check_lines(const struct line_row *row, struct line_shape shape, bool backwards)
{
    enum dtype dtype = row->dtype;
    struct lane_op op = {row->opcode, 0, {dtype, dtype}, dtype};
    size_t lines = shape.outer * shape.inner;
    bool rounds = row->opcode == OP_ADDF || row->opcode == OP_MULF;
    char *in = new_tile(dtype, lines * shape.length, rounds ? exact_element : random_element);
    char *scanned = new_tile(dtype, lines * shape.length, random_element);
    char *reduced = new_tile(dtype, lines, random_element);

    row->reduce(reduced, in, shape);
    row->scan(scanned, in, shape, backwards);
    for (size_t line = 0; line < lines; line++) {
        uint64_t total = 0;
        for (size_t k = 0; k < shape.length; k++) {
            size_t step = backwards ? shape.length - 1 - k : k;
            size_t at =
                (line / shape.inner * shape.length + step) * shape.inner + line % shape.inner;
            uint64_t next = element_of(dtype, in, at);
            total = k ? eval_lane(&op, (uint64_t[MAX_LANE_OPERANDS]){total, next}) : next;
            if (!agrees(dtype, element_of(dtype, scanned, at), total, 0))
                ck_abort_msg("scan with %s of %s", op_table[row->opcode].name, dtype_name(dtype));
        }
        if (!agrees(dtype, element_of(dtype, reduced, line), total, 0))
            ck_abort_msg("reduce with %s of %s", op_table[row->opcode].name, dtype_name(dtype));
    }
    free(in);
    free(scanned);
    free(reduced);
}

START_TEST(reductions_and_scans_match_the_reference)
{
    static const struct line_shape shapes[] = {{1, 1, 1},   {3, 15, 1},  {2, 16, 1}, {2, 77, 1},
                                               {2, 128, 1}, {1, 301, 1}, {2, 5, 3},  {1, 4, 70},
                                               {19, 8, 1},  {35, 64, 1}, {9, 32, 1}, {40, 2, 1},
                                               {9, 2, 4},   {2, 5, 83},  {3, 1, 16}};

    for (const struct line_row *row = kernels_named(isas[_i])->lines; row->reduce; row++) {
        for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++)
            check_lines(row, shapes[i / 2], i % 2);
    }
}
END_TEST

static uint64_t ordinary_element(enum dtype dtype)
{
    return dtype_is_float(dtype)
               ? dtype_from_double(dtype, (double)random_between(&state, -9999, 9999) / 997)
               : random_element(dtype);
}

START_TEST(sums_round_alike_in_every_variant)
{
    for (size_t length = 1; length < 400; length += 7) {
        char *in = new_tile(DTYPE_F32, length, ordinary_element);
        uint32_t got, want;
        struct line_shape shape = {1, length, 1};
        find_line_kernels(kernels_named(isas[_i]), OP_ADDF, DTYPE_F32)->reduce(&got, in, shape);
        find_line_kernels(&kernels_portable, OP_ADDF, DTYPE_F32)->reduce(&want, in, shape);
        ck_assert_uint_eq(got, want);
        free(in);
    }
}
END_TEST

static uint64_t multiply_add(enum dtype dtype, uint64_t a, uint64_t b, uint64_t c)
{
    struct lane_op op = {OP_FMA, 0, {dtype, dtype, dtype}, dtype};

    return dtype_is_float(dtype) ? eval_lane(&op, (uint64_t[MAX_LANE_OPERANDS]){a, b, c})
                                 : dtype_wrap(dtype, a * b + c);
}

static void check_dot(dot_kernel *dot, enum dtype dtype, size_t m, size_t k, size_t n)
{
    char *a = new_tile(dtype, m * k, ordinary_element),
         *b = new_tile(dtype, k * n, ordinary_element);
    char *c = new_tile(dtype, m * n, ordinary_element),
         *out = new_tile(dtype, m * n, ordinary_element);

    dot(out, a, b, c, m, k, n, &(struct lookahead){0});
    for (size_t at = 0; at < m * n; at++) {
        uint64_t sum = element_of(dtype, c, at);
        for (size_t step = 0; step < k; step++)
            sum = multiply_add(dtype, element_of(dtype, a, at / n * k + step),
                               element_of(dtype, b, step * n + at % n), sum);
        if (element_of(dtype, out, at) != sum)
            ck_abort_msg("%s dot of %zu x %zu x %zu", dtype_name(dtype), m, k, n);
    }
    dot(c, a, b, c, m, k, n, &(struct lookahead){0});
    ck_assert_mem_eq(c, out, m * n * dtype_size(dtype));
    free(a);
    free(b);
    free(c);
    free(out);
}

START_TEST(dots_match_a_chain_of_fused_multiply_adds)
{
    static const enum dtype dtypes[] = {DTYPE_F32, DTYPE_F64, DTYPE_I32, DTYPE_I64};
    static const size_t widths[] = {1, 7, 8, 16, 17, 32, 48, 64, 119};

    for (size_t t = 0; t < COUNT_OF(dtypes); t++) {
        for (size_t m = 1; m <= 17; m++) {
            for (size_t w = 0; w < COUNT_OF(widths); w++)
                check_dot(kernels_named(isas[_i])->dots[dtypes[t]], dtypes[t], m, 1 + m % 5,
                          widths[w]);
        }
    }
}
END_TEST

static void check_dot_of_i8(const struct kernels *kernels, size_t m, size_t k, size_t n)
{
    int8_t *a = (int8_t *)new_tile(DTYPE_I8, m * k, random_element);
    int8_t *b = (int8_t *)new_tile(DTYPE_I8, k * n, random_element);
    uint32_t *c = (uint32_t *)new_tile(DTYPE_I32, m * n, random_element);
    uint32_t *out = (uint32_t *)new_tile(DTYPE_I32, m * n, random_element);

    memset(a, INT8_MIN, k); /* the row with the lowest sum */
    kernels->dot_of_i8(out, a, b, c, m, k, n, &(struct lookahead){0});
    for (size_t at = 0; at < m * n; at++) {
        uint32_t sum = c[at];
        for (size_t step = 0; step < k; step++)
            sum += (uint32_t)(a[at / n * k + step] * b[step * n + at % n]);
        if (out[at] != sum)
            ck_abort_msg("%s: %zu x %zu x %zu", kernels->name, m, k, n);
    }
    kernels->dot_of_i8(c, a, b, c, m, k, n, &(struct lookahead){0});
    ck_assert_mem_eq(c, out, m * n * sizeof *c);
    free(a);
    free(b);
    free(c);
    free(out);
}

START_TEST(dots_of_i8_wrap_round_in_i32)
{
    static const size_t depths[] = {1, 2, 7, 32, 256, 258, 600};

    for (size_t trial = 0; trial < 10 * COUNT_OF(depths); trial++)
        check_dot_of_i8(kernels_named(isas[_i]), random_between(&state, 1, trial % 5 ? 15 : 300),
                        depths[trial % COUNT_OF(depths)], random_between(&state, 1, 140));
}
END_TEST

static map_kernel *math_of_f32(const struct kernels *kernels, int function)
{
    for (size_t list = 0; list < COUNT_OF(kernels->maps); list++) {
        for (const struct map_row *row = kernels->maps[list]; row->run; row++) {
            if (row->opcode == OP_HOST_MATH && row->variant == function && row->from == DTYPE_F32)
                return row->run;
        }
    }
    return NULL;
}

START_TEST(exponentials_keep_to_their_errors)
{
    static const struct {
        int function;
        double (*exact)(double), ulps;
    } functions[] = {{MATH_EXP, exp, 1},
                     {MATH_EXP2, exp2, 1},
                     {MATH_TANH, tanh, 2.5},
                     {MATH_ERF, erf, 3.1},
                     {MATH_LOG, log, 1.5}};
    static float in[1 << 18], out[COUNT_OF(in)];

    for (uint32_t i = 0; i < COUNT_OF(in); i++)
        memcpy(&in[i], &(uint32_t){i * (UINT32_MAX / COUNT_OF(in))}, sizeof *in);
    for (size_t f = 0; f < COUNT_OF(functions); f++) {
        math_of_f32(kernels_named(isas[_i]), functions[f].function)(out, in, in, in, COUNT_OF(in),
                                                                    0);
        for (size_t i = 0; i < COUNT_OF(in); i++) {
            double exact = functions[f].exact(in[i]);
            float nearest = fabsf((float)exact);
            double ulp = nextafterf(nearest, INFINITY) - nearest;
            if (isfinite(nearest) && !(fabs(out[i] - exact) <= functions[f].ulps * ulp))
                ck_abort_msg("%s: function %zu of %a gave %a, not %a", isas[_i], f, in[i], out[i],
                             exact);
        }
    }
}
END_TEST

static void check_division(const struct kernels *kernels, enum dtype dtype, const int64_t *numbers,
                           size_t count, int64_t divisor)
{
    uint64_t in[16], out[16], by;

    dtype_store(dtype, &by, divisor);
    for (size_t i = 0; i < count; i++)
        dtype_store(dtype, (char *)in + i * dtype_size(dtype), dtype_wrap(dtype, numbers[i]));
    for (int is_rest = 0; is_rest < 2; is_rest++) {
        struct lane_op op = {is_rest ? OP_REMSI : OP_DIVSI, 0, {dtype, dtype}, dtype};
        find_map_kernel(kernels, &op, 2)(out, in, &by, in, count, 2);
        for (size_t i = 0; i < count; i++) {
            if (element_of(dtype, (char *)out, i) !=
                dtype_wrap(dtype, is_rest ? numbers[i] % divisor : numbers[i] / divisor))
                ck_abort_msg("%s: %ld by %ld", kernels->name, numbers[i], divisor);
        }
    }
}

/* A reciprocal is furthest out at the largest multiples of the divisor, and just below them. */
START_TEST(division_by_one_number_is_exact)
{
    for (int trial = 0; trial < 3000; trial++) {
        int64_t scale = INT64_C(1) << random_between(&state, 1, 31);
        int64_t near = trial % 2 ? scale + trial % 3 - 1 : random_between(&state, 1, scale);
        const int64_t divisor = MIN_OF(near, INT32_MAX), top = INT32_MAX / divisor * divisor;
        const int64_t numbers[16] = {
            top,  top - 1, INT32_MAX, 0,  1,   divisor - 1, divisor,       1234,
            -top, 1 - top, INT32_MIN, -1, -77, -divisor,    INT32_MIN + 1, 5};

        check_division(kernels_named(isas[_i]), DTYPE_I32, numbers, 16, divisor);
        check_division(kernels_named(isas[_i]), DTYPE_I64, numbers, 16, divisor);
        check_division(kernels_named(isas[_i]), DTYPE_I64, numbers, 8, divisor);
    }
}
END_TEST

START_TEST(an_unknown_instruction_set_is_refused)
{
    const struct kernels *kernels;
    struct error error;

    ck_assert_int_eq(kernels_select("sse", &kernels, &error), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "'sse'");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("vector kernels");
    TCase *variants = add_test_case(suite, "variants");
    int supported = count_supported_isas();

    tcase_add_loop_test(variants, maps_match_the_reference, 0, supported);
    tcase_add_loop_test(variants, reductions_and_scans_match_the_reference, 0, supported);
    tcase_add_loop_test(variants, sums_round_alike_in_every_variant, 1, supported);
    tcase_add_loop_test(variants, dots_match_a_chain_of_fused_multiply_adds, 0, supported);
    tcase_add_loop_test(variants, dots_of_i8_wrap_round_in_i32, 0, supported);
    tcase_add_loop_test(variants, exponentials_keep_to_their_errors, 0, supported);
    tcase_add_loop_test(variants, division_by_one_number_is_exact, 0, supported);
    tcase_add_test(variants, an_unknown_instruction_set_is_refused);
    return suite;
}
