check_PROGRAMS += tests/base/dtype_test
TESTS += tests/base/dtype_test
tests_base_dtype_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_base_dtype_test_LDADD = lib/libbase.la $(TEST_LIBS)
