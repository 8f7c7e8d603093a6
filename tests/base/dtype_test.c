#include <math.h>

#include "base/dtype.h"
#include "base/macros.h"
#include "tests/support/runner.h"

static const struct {
    enum dtype dtype;
    enum rounding rounding;
    double value;
    uint64_t bits;
} roundings[] = {
    {DTYPE_F16, ROUND_NEAREST_EVEN, 1.0, 0x3c00},
    {DTYPE_F16, ROUND_NEAREST_EVEN, 2049.0, 0x6800},
    {DTYPE_F16, ROUND_NEAREST_EVEN, 2051.0, 0x6802},
    {DTYPE_F16, ROUND_NEAREST_EVEN, 65519.9, 0x7bff},
    {DTYPE_F16, ROUND_NEAREST_EVEN, 65520.0, 0x7c00},
    {DTYPE_F16, ROUND_TOWARD_ZERO, 1e9, 0x7bff},
    {DTYPE_F16, ROUND_NEAREST_EVEN, 0x1p-25, 0},
    {DTYPE_F16, ROUND_NEAREST_EVEN, -0x1.1p-25, 0x8001},
    {DTYPE_BF16, ROUND_NEAREST_EVEN, 0x1.010000001p0, 0x3f81},
    {DTYPE_F32, ROUND_TOWARD_ZERO, 0x1.ffffffffp0, 0x3fffffff},
    {DTYPE_F8E4M3FN, ROUND_NEAREST_EVEN, 448.0, 0x7e},
    {DTYPE_F8E4M3FN, ROUND_NEAREST_EVEN, -INFINITY, 0xfe},
    {DTYPE_F8E4M3FN, ROUND_NEAREST_EVEN, NAN, 0x7f},
    {DTYPE_F8E5M2, ROUND_NEAREST_EVEN, 1e9, 0x7b},
    {DTYPE_F8E4M3FNUZ, ROUND_NEAREST_EVEN, 240.0, 0x7f},
    {DTYPE_F8E4M3FNUZ, ROUND_NEAREST_EVEN, -0.0, 0},
    {DTYPE_F8E5M2FNUZ, ROUND_NEAREST_EVEN, NAN, 0x80},
    {DTYPE_F4E2M1FN, ROUND_NEAREST_EVEN, -6.0, 0xf},
};

START_TEST(rounds_to_known_bits)
{
    ck_assert_uint_eq(dtype_round(roundings[_i].dtype, roundings[_i].value, roundings[_i].rounding),
                      roundings[_i].bits);
}
END_TEST

START_TEST(finite_values_survive_a_round_trip)
{
    for (enum dtype dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if (!dtype_is_float(dtype) || dtype_bits(dtype) > 16)
            continue;
        for (uint64_t bits = 0; bits >> dtype_bits(dtype) == 0; bits++) {
            double value = dtype_to_double(dtype, bits);
            if (isfinite(value) && dtype_from_double(dtype, value) != bits)
                ck_abort_msg("%s %#x", dtype_name(dtype), (unsigned)bits);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("dtype");
    TCase *floats = add_test_case(suite, "floats");

    tcase_add_loop_test(floats, rounds_to_known_bits, 0, COUNT_OF(roundings));
    tcase_add_test(floats, finite_values_survive_a_round_trip);
    return suite;
}
