/* The kernels that move elements, in every instruction set that this CPU has. */
#include <stdlib.h>

#include "tests/engine/variants.h"

enum {
    TRIALS = 200,
    MAX_COUNT = 150,
};

static uint64_t state = 3;

static enum dtype any_size(void)
{
    return (enum dtype)random_between(&state, DTYPE_I8, DTYPE_I64);
}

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

/* The source may repeat or skip elements, or go backwards. What lies between the rows must stay. */
static void check_copy(copy_kernel *kernel, enum dtype dtype, ptrdiff_t from_column)
{
    ptrdiff_t size = (ptrdiff_t)dtype_size(dtype), rows = random_between(&state, 1, 4);
    ptrdiff_t columns = random_between(&state, 0, 1) ? random_between(&state, 1, MAX_COUNT)
                                                     : 1 << random_between(&state, 1, 7);
    ptrdiff_t skip = random_between(&state, 0, 70);
    ptrdiff_t from_row = (columns - 1) * labs(from_column) + 1, to_row = skip + columns;
    ptrdiff_t first = from_column < 0 ? from_row - 1 : 0;
    char *in = new_tile(dtype, rows * from_row, random_element);
    char *out = calloc(rows * to_row, size);

    kernel(
        out + skip * size, in + first * size,
        &(struct plane){rows, columns, to_row * size, size, from_row * size, from_column * size});
    for (ptrdiff_t at = 0; at < rows * to_row; at++) {
        ptrdiff_t column = at % to_row - skip;
        if (element_of(dtype, out, at) !=
            (column < 0
                 ? 0
                 : element_of(dtype, in, at / to_row * from_row + first + column * from_column)))
            ck_abort_msg("%s, %td x %td by %td", dtype_name(dtype), rows, columns, from_column);
    }
    free(in);
    free(out);
}

START_TEST(copies_and_streams_write_their_rows_alone)
{
    const struct kernels *kernels = kernels_named(isas[_i]);

    for (int trial = 0; trial < TRIALS; trial++) {
        enum dtype dtype = any_size();
        check_copy(moves_for(kernels, dtype_size(dtype))->copy, dtype, trial % 5 - 1);
        check_copy(kernels->stream, dtype, 1);
    }
}
END_TEST

START_TEST(masked_copies_and_interleavings_match_the_reference)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        enum dtype dtype = any_size();
        const struct move_kernels *moves = moves_for(kernels_named(isas[_i]), dtype_size(dtype));
        size_t count = random_between(&state, 1, MAX_COUNT);
        char *a = new_tile(dtype, count, random_element),
             *b = new_tile(dtype, count, random_element);
        char *pairs = new_tile(dtype, 2 * count, random_element);
        char *is_on = new_tile(DTYPE_I1, count, random_element);

        moves->interleave(pairs, a, b, count);
        moves->copy_where(a, b, (const uint8_t *)is_on, count);
        for (size_t i = 0; i < count; i++) {
            if (element_of(dtype, pairs, 2 * i + 1) != element_of(dtype, b, i) ||
                element_of(dtype, pairs, 2 * i + is_on[i]) != element_of(dtype, a, i))
                ck_abort_msg("%s, lane %zu of %zu", dtype_name(dtype), i, count);
        }
        free(a);
        free(b);
        free(pairs);
        free(is_on);
    }
}
END_TEST

/* Stretches of numbers that repeat, count up, or follow no rule. */
static uint64_t small_number(enum dtype dtype)
{
    static int64_t number, step;

    if (random_between(&state, 0, 20) == 0)
        step = random_between(&state, 0, 2);
    number = step == 2 || number >= 20 ? random_between(&state, -20, 20) : number + step;
    return dtype_wrap(dtype, number);
}

START_TEST(gathers_and_scatters_go_in_the_order_of_their_lanes)
{
    enum {
        ELEMENTS = 300,
        MIDDLE = 100
    };

    for (int trial = 0; trial < TRIALS; trial++) {
        enum dtype dtype = any_size();
        size_t size = dtype_size(dtype), count = random_between(&state, 1, MAX_COUNT);
        const struct gather_kernels *moves = gathers_for(kernels_named(isas[_i]), size);
        bool is_narrow = trial % 2;
        char *numbers = new_tile(is_narrow ? DTYPE_I32 : DTYPE_I64, count, small_number);
        char *memory = new_tile(dtype, ELEMENTS, random_element);
        char *gathered = new_tile(dtype, count, random_element);
        char *values = new_tile(dtype, count, random_element), wanted[ELEMENTS * sizeof(uint64_t)];
        struct scattered place = {(unsigned char *)memory,
                                  ELEMENTS * size,
                                  MIDDLE * size,
                                  trial % 3 ? 0 : size,
                                  {numbers, (trial % 5 ? 1 : -2) * (int64_t)size, is_narrow}};

        uint8_t *is_on =
            trial % 7 < 3 ? (uint8_t *)new_tile(DTYPE_I1, count, random_element) : NULL;

        memcpy(gathered, values, count * size);
        moves->gather(gathered, &place, is_on, count);
        memcpy(wanted, memory, ELEMENTS * size);
        for (size_t i = 0; i < count; i++) {
            size_t at = place.start + i * place.stride + lane_at(place.lanes, i);
            if (memcmp(gathered + i * size, !is_on || is_on[i] ? memory + at : values + i * size,
                       size) != 0)
                ck_abort_msg("%s, lane %zu of %zu", dtype_name(dtype), i, count);
            if (!is_on || is_on[i])
                memcpy(wanted + at, values + i * size, size);
        }
        moves->scatter(values, &place, is_on, count);
        ck_assert_mem_eq(memory, wanted, ELEMENTS * size);
        free(is_on);
        free(numbers);
        free(memory);
        free(gathered);
        free(values);
    }
}
END_TEST

START_TEST(the_range_of_lanes_does_not_wrap_round)
{
    const struct lane_kernels *lanes = kernels_named(isas[_i])->lanes;
    const int32_t narrow[] = {3, INT32_MIN, 7, INT32_MAX, 0};
    const int64_t wide[] = {INT64_MAX - 1, INT64_MAX, INT64_MIN};
    struct wide_range range = lanes->range((struct lane_row){narrow, -4, true}, COUNT_OF(narrow));

    ck_assert(range.lowest == INT64_C(-4) * INT32_MAX && range.highest == INT64_C(-4) * INT32_MIN);
    range = lanes->range((struct lane_row){wide, 8, false}, COUNT_OF(wide));
    ck_assert(range.lowest == (__int128)INT64_MIN * 8 && range.highest == (__int128)INT64_MAX * 8);
    ck_assert(lanes->is_ramp((struct lane_row){wide, 1, false}, 1, COUNT_OF(wide)));
    ck_assert(!lanes->is_ramp((struct lane_row){narrow, 1, true}, 1, COUNT_OF(narrow)));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("moves");
    TCase *variants = add_test_case(suite, "variants");
    int supported = count_supported_isas();

    tcase_add_loop_test(variants, transposes_match_the_reference, 0, supported);
    tcase_add_loop_test(variants, copies_and_streams_write_their_rows_alone, 0, supported);
    tcase_add_loop_test(variants, masked_copies_and_interleavings_match_the_reference, 0,
                        supported);
    tcase_add_loop_test(variants, gathers_and_scatters_go_in_the_order_of_their_lanes, 0,
                        supported);
    tcase_add_loop_test(variants, the_range_of_lanes_does_not_wrap_round, 0, supported);
    return suite;
}
