#include "client/libnpuclient/endpoint.h"

#include <stdlib.h>

#include "tests/support/workspace.h"

START_TEST(the_order_is_given_then_environment_then_system_then_private)
{
    write_text("system", "");
    setenv("NPUD_SOCKET", "named", 1);
    ck_assert_str_eq(endpoint_choose("given", "system"), "given");
    ck_assert_str_eq(endpoint_choose(NULL, "system"), "named");

    setenv("NPUD_SOCKET", "", 1);
    ck_assert_str_eq(endpoint_choose(NULL, "system"), "system");
    ck_assert_ptr_null(endpoint_choose(NULL, "absent"));
}

START_TEST(a_path_that_would_be_cut_is_refused)
{
    struct error error;
    int fd;

    ck_assert_int_eq(endpoint_connect(format("%0108d", 0), &fd, &error), STATUS_BAD_INPUT);
    ASSERT_CONTAINS(error.message, "too long");
    ck_assert_int_eq(endpoint_connect(format("%0107d", 0), &fd, &error), STATUS_UNAVAILABLE);
    ck_assert_int_eq(endpoint_connect("", &fd, &error), STATUS_BAD_INPUT);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("endpoint");
    TCase *tests = add_test_case(suite, "endpoint");

    use_workspace(tests);
    tcase_add_test(tests, the_order_is_given_then_environment_then_system_then_private);
    tcase_add_test(tests, a_path_that_would_be_cut_is_refused);
    return suite;
}
