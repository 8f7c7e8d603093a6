check_PROGRAMS += tests/client/endpoint_test
TESTS += tests/client/endpoint_test
tests_client_endpoint_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_client_endpoint_test_LDADD = client/libinternal.la $(TEST_LIBS)

check_PROGRAMS += tests/client/memory_test
TESTS += tests/client/memory_test
tests_client_memory_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_client_memory_test_LDADD = client/libinternal.la $(TEST_LIBS)
