check_PROGRAMS += tests/soc/soc_test
TESTS += tests/soc/soc_test
tests_soc_soc_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_soc_soc_test_LDADD = lib/libsoc.la lib/libbaseyaml.la $(TEST_LIBS)
