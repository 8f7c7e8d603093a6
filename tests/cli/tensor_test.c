/* Comparing tensors, and filling them at random. */
#include <math.h>

#include "client/npuctl/tensor/compare.h"
#include "client/npuctl/tensor/random.h"
#include "tests/support/workspace.h"

enum {
    SAMPLES = 20001
};

static struct error error;

static void release_arena(void)
{
    arena_release(&test_arena);
}

static struct tensor make_tensor(enum dtype dtype, struct shape shape)
{
    struct tensor tensor;

    ck_assert_int_eq(tensor_describe(dtype, &shape, &tensor, &error), STATUS_OK);
    ck_assert_int_eq(tensor_allocate(&tensor, &test_arena, &error), STATUS_OK);
    return tensor;
}

static double value_at(const struct tensor *tensor, size_t index)
{
    uint64_t bits = dtype_load(tensor->dtype, tensor_element(tensor, index));

    if (dtype_is_float(tensor->dtype))
        return dtype_to_double(tensor->dtype, bits);
    return tensor->is_unsigned ? (double)bits : (double)dtype_to_signed(tensor->dtype, bits);
}

static const struct {
    double got, want;
    struct tolerance tolerance;
    bool passes;
} floats[] = {
    {0.0, -0.0, {0, 0}, true},
    {1 + 0x1p-52, 1, {0, 0}, false},
    {-NAN, NAN, {0, 0}, true},
    {NAN, 1, {1e9, 1e9}, false},
    {1, NAN, {1e9, 1e9}, false},
    {INFINITY, INFINITY, {0, 0}, true},
    {-INFINITY, INFINITY, {1, 1}, false},
    {1e308, INFINITY, {1, 1}, false},
    {INFINITY, 1e308, {1e9, 0}, false},
    {11, 8, {0.25, 1}, true},
    {11.001, 8, {0.25, 1}, false},
    {1, 2, {0.5, 0}, true}, /* rtol scales what was wanted, not what came */
    {2, 1, {0.5, 0}, false},
};

START_TEST(floats_follow_the_tolerance_rule)
{
    struct tensor want = {.dtype = DTYPE_F64, .count = 1, .data = &(double){floats[_i].want}};

    ck_assert_int_eq(tensor_compare(&floats[_i].got, &want, floats[_i].tolerance, &error),
                     floats[_i].passes ? STATUS_OK : STATUS_MISMATCH);
}
END_TEST

START_TEST(wide_integers_are_compared_exactly)
{
    struct tensor want = {.dtype = DTYPE_I64, .count = 1, .data = &(int64_t){INT64_MAX}};
    int64_t near = INT64_MAX - 1, far = INT64_MIN;

    ck_assert_int_eq(tensor_compare(&near, &want, (struct tolerance){0}, &error), STATUS_MISMATCH);
    ASSERT_CONTAINS(error.message, "got 9223372036854775806, want 9223372036854775807");
    ck_assert_int_eq(tensor_compare(&near, &want, (struct tolerance){0, 1}, &error), STATUS_OK);
    ck_assert_int_ne(tensor_compare(&far, &want, (struct tolerance){0, 1}, &error), STATUS_OK);
    ASSERT_CONTAINS(error.message, "got -9223372036854775808");

    want.is_unsigned = true;
    ck_assert_int_eq(tensor_compare(&far, &want, (struct tolerance){0, 1}, &error), STATUS_OK);
}
END_TEST

START_TEST(a_mismatch_names_the_worst_element)
{
    struct tensor want = make_tensor(DTYPE_F32, (struct shape){2, {2, 3}});
    float got[] = {0, 0.5F, 0, 0.001F, 0, -1.0000001F};

    ck_assert_int_ne(tensor_compare(got, &want, (struct tolerance){0, 0.01}, &error), STATUS_OK);
    ck_assert_str_eq(error.message,
                     "2 of 6 elements differ; the worst is at [1, 2]: got -1.0000001, want 0");
}
END_TEST

START_TEST(normal_values_have_the_right_moments)
{
    struct tensor tensor = make_tensor(_i, (struct shape){1, {SAMPLES}});
    double sum = 0, squares = 0;

    random_fill_normal(&tensor, 7);
    for (size_t i = 0; i < SAMPLES; i++) {
        sum += value_at(&tensor, i);
        squares += pow(value_at(&tensor, i), 2);
    }
    ck_assert_double_eq_tol(sum / SAMPLES, 0, 0.03);
    ck_assert_double_eq_tol(squares / SAMPLES, 1, 0.12); /* rounding to integers adds 1/12 */
}
END_TEST

START_TEST(a_range_is_half_open_after_rounding)
{
    struct tensor tensor = make_tensor(_i, (struct shape){1, {SAMPLES}});
    double least = INFINITY, most = -INFINITY;

    ck_assert_int_eq(dtype_is_float(_i) ? random_fill_floats(&tensor, 7, -2, 3, &error)
                                        : random_fill_integers(&tensor, 7, -2, 3, &error),
                     STATUS_OK);
    for (size_t i = 0; i < SAMPLES; i++) {
        least = fmin(least, value_at(&tensor, i));
        most = fmax(most, value_at(&tensor, i));
    }
    ck_assert(least >= -2 && least < -1.99);
    ck_assert(most >= 2 && most < 3);
}
END_TEST

START_TEST(a_range_must_suit_its_type)
{
    struct tensor bytes = make_tensor(DTYPE_I8, (struct shape){1, {9}});
    struct tensor flags = make_tensor(DTYPE_I1, (struct shape){1, {9}});
    struct tensor halves = make_tensor(DTYPE_F16, (struct shape){1, {9}});

    ck_assert_int_eq(random_fill_integers(&bytes, 0, -128, 128, &error), STATUS_OK);
    ck_assert(!bytes.is_unsigned);
    ck_assert_int_eq(random_fill_integers(&bytes, 0, 0, 256, &error), STATUS_OK);
    ck_assert(bytes.is_unsigned);
    ck_assert_int_eq(random_fill_integers(&flags, 0, 0, 2, &error), STATUS_OK);

    ck_assert_int_ne(random_fill_integers(&bytes, 0, -1, 129, &error), STATUS_OK);
    ck_assert_int_ne(random_fill_integers(&bytes, 0, 0, 257, &error), STATUS_OK);
    ck_assert_int_ne(random_fill_integers(&bytes, 0, 5, 5, &error), STATUS_OK);
    ck_assert_int_ne(random_fill_integers(&flags, 0, 0, 3, &error), STATUS_OK);
    ck_assert_int_ne(random_fill_floats(&halves, 0, 0, 1e5, &error), STATUS_OK);
    ck_assert_int_ne(random_fill_floats(&halves, 0, 2048.5, 2050, &error), STATUS_OK);
    ck_assert_int_ne(random_fill_floats(&halves, 0, NAN, 1, &error), STATUS_OK);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("tensor");
    TCase *tensors = add_test_case(suite, "tensors");

    tcase_add_checked_fixture(tensors, NULL, release_arena);
    tcase_add_loop_test(tensors, floats_follow_the_tolerance_rule, 0, COUNT_OF(floats));
    tcase_add_test(tensors, wide_integers_are_compared_exactly);
    tcase_add_test(tensors, a_mismatch_names_the_worst_element);
    tcase_add_loop_test(tensors, normal_values_have_the_right_moments, DTYPE_I8, DTYPE_COUNT);
    tcase_add_loop_test(tensors, a_range_is_half_open_after_rounding, DTYPE_I8, DTYPE_COUNT);
    tcase_add_test(tensors, a_range_must_suit_its_type);
    return suite;
}
