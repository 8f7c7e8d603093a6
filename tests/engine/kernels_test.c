/* Every vector kernel of every instruction set that this CPU has, against a plain reference. */
#include <math.h>
#include <stdlib.h>

#include "exec/isa.h"
#include "ir/mathlib.h"
#include "tests/engine/harness.h"

enum {
    MAX_LIBRARY_ULPS = 4
};

static const char *const isas[] = {"portable", "avx2", "avx512"};
static uint64_t state = 1;

static const struct kernels *kernels_named(const char *isa)
{
    const struct kernels *kernels;
    struct error error;

    return kernels_select(isa, &kernels, &error) == STATUS_OK ? kernels : NULL;
}

/* Edge cases, ordinary numbers and arbitrary bits, in equal parts. */
static uint64_t random_element(enum dtype dtype)
{
    static const double edges[] = {0.0,     -0.0,   1,        -1,        0.5,   2.5,
                                   -3.5,    NAN,    INFINITY, -INFINITY, 65520, 0x1p31,
                                   -0x1p31, 0x1p63, 1e-40,    464,       -104,  -1e6};
    uint64_t all_ones = dtype_wrap(dtype, UINT64_MAX);
    uint64_t integer_edges[] = {0, 1, all_ones, all_ones / 2, all_ones / 2 + 1, dtype_bits(dtype)};
    bool is_float = dtype_is_float(dtype);

    switch (next_random(&state) % 3) {
    case 0:
        return is_float ? dtype_from_double(dtype, edges[next_random(&state) % COUNT_OF(edges)])
                        : integer_edges[next_random(&state) % COUNT_OF(integer_edges)] & all_ones;
    case 1:
        return is_float
                   ? dtype_from_double(dtype, (double)random_between(&state, -90000, 90000) / 8191)
                   : (uint64_t)random_between(&state, -9, 70) & all_ones;
    default:
        return next_random(&state) & all_ones;
    }
}

/* Of exactly the right size, so that ASan sees a kernel that strays. */
static char *new_tile(enum dtype dtype, size_t count, uint64_t (*element)(enum dtype))
{
    char *tile = malloc(count * dtype_size(dtype));

    for (size_t i = 0; i < count; i++)
        dtype_store(dtype, tile + i * dtype_size(dtype), element(dtype));
    return tile;
}

static uint64_t element_of(enum dtype dtype, const char *tile, size_t index)
{
    return dtype_load(dtype, tile + index * dtype_size(dtype));
}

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
                                               {2, 128, 1}, {1, 301, 1}, {2, 5, 3},  {1, 4, 70}};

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

    dot(out, a, b, c, m, k, n);
    for (size_t at = 0; at < m * n; at++) {
        uint64_t sum = element_of(dtype, c, at);
        for (size_t step = 0; step < k; step++)
            sum = multiply_add(dtype, element_of(dtype, a, at / n * k + step),
                               element_of(dtype, b, step * n + at % n), sum);
        if (element_of(dtype, out, at) != sum)
            ck_abort_msg("%s dot of %zu x %zu x %zu", dtype_name(dtype), m, k, n);
    }
    dot(c, a, b, c, m, k, n);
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

START_TEST(transposes_match_the_reference)
{
    for (enum dtype dtype = DTYPE_I8; dtype <= DTYPE_I64; dtype++) {
        ptrdiff_t size = (ptrdiff_t)dtype_size(dtype);
        for (size_t trial = 0; trial < 40; trial++) {
            ptrdiff_t rows = random_between(&state, 1, 35), columns = random_between(&state, 1, 35);
            struct plane plane = {rows, columns, columns * size, size, size, rows * size};
            char *in = new_tile(dtype, rows * columns, random_element);
            char *out = new_tile(dtype, rows * columns, random_element);
            moves_for(kernels_named(isas[_i]), size)->transpose(out, in, &plane);
            for (ptrdiff_t at = 0; at < rows * columns; at++) {
                if (element_of(dtype, out, at) !=
                    element_of(dtype, in, at % columns * rows + at / columns))
                    ck_abort_msg("%s, %td x %td", dtype_name(dtype), rows, columns);
            }
            free(in);
            free(out);
        }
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
    int supported = 0;

    while (supported < (int)COUNT_OF(isas) && kernels_named(isas[supported]))
        supported++;
    tcase_add_loop_test(variants, maps_match_the_reference, 0, supported);
    tcase_add_loop_test(variants, reductions_and_scans_match_the_reference, 0, supported);
    tcase_add_loop_test(variants, sums_round_alike_in_every_variant, 1, supported);
    tcase_add_loop_test(variants, dots_match_a_chain_of_fused_multiply_adds, 0, supported);
    tcase_add_loop_test(variants, transposes_match_the_reference, 0, supported);
    tcase_add_test(variants, an_unknown_instruction_set_is_refused);
    return suite;
}
