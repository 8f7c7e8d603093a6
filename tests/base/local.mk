check_PROGRAMS += tests/base/dtype_test
TESTS += tests/base/dtype_test
tests_base_dtype_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_base_dtype_test_LDADD = lib/libbase.la $(TEST_LIBS)

check_PROGRAMS += tests/base/yaml_test
TESTS += tests/base/yaml_test
tests_base_yaml_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_base_yaml_test_LDADD = lib/libbaseyaml.la lib/libbase.la $(TEST_LIBS)

check_PROGRAMS += tests/base/hash_test
TESTS += tests/base/hash_test
tests_base_hash_test_CPPFLAGS = $(TEST_CPPFLAGS) $(SODIUM_CFLAGS)
tests_base_hash_test_LDADD = lib/libbasehash.la $(TEST_LIBS)
