/* The main() of every test program. */
#pragma once

#include <check.h>

/* Each test program defines this. */
Suite *test_suite(void);

/* Adds a test case whose time limit only catches hangs, even under sanitizers on a busy host. */
TCase *add_test_case(Suite *suite, const char *name);
