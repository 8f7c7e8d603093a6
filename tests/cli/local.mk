EXTRA_DIST += tests/cases

CLI_TEST_CPPFLAGS = $(TEST_CPPFLAGS) -I$(srcdir)/client/libnpuclient
CLI_TEST_LIBS = tests/cli/libharness.la client/npuctl/libparts.la $(TEST_LIBS)

check_LTLIBRARIES += tests/cli/libharness.la
tests_cli_libharness_la_CPPFLAGS = $(CLI_TEST_CPPFLAGS)
tests_cli_libharness_la_SOURCES = tests/cli/programs.c tests/cli/programs.h

CLI_TESTS = tests/cli/cases_test tests/cli/commands_test tests/cli/mistakes_test \
	tests/cli/npy_test tests/cli/report_test tests/cli/tensor_test
check_PROGRAMS += $(CLI_TESTS)
TESTS += $(CLI_TESTS)

tests_cli_cases_test_CPPFLAGS = $(CLI_TEST_CPPFLAGS)
tests_cli_cases_test_LDADD = $(CLI_TEST_LIBS)
tests_cli_commands_test_CPPFLAGS = $(CLI_TEST_CPPFLAGS)
tests_cli_commands_test_LDADD = $(CLI_TEST_LIBS)
tests_cli_mistakes_test_CPPFLAGS = $(CLI_TEST_CPPFLAGS)
tests_cli_mistakes_test_LDADD = $(CLI_TEST_LIBS)
tests_cli_npy_test_CPPFLAGS = $(CLI_TEST_CPPFLAGS)
tests_cli_npy_test_LDADD = $(CLI_TEST_LIBS)
tests_cli_report_test_CPPFLAGS = $(CLI_TEST_CPPFLAGS)
tests_cli_report_test_LDADD = $(CLI_TEST_LIBS)
tests_cli_tensor_test_CPPFLAGS = $(CLI_TEST_CPPFLAGS)
tests_cli_tensor_test_LDADD = $(CLI_TEST_LIBS)
