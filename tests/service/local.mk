# The real daemon and the real shared library, on sockets of their own.

check_LTLIBRARIES += tests/service/libservice.la
tests_service_libservice_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_libservice_la_SOURCES = tests/service/service.c tests/service/service.h

SERVICE_TEST_LIBS = tests/service/libservice.la client/libnpuclient.la $(TEST_LIBS)
EXTRA_DIST += tests/service/kernels

check_PROGRAMS += tests/service/cache_test
TESTS += tests/service/cache_test
tests_service_cache_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_cache_test_LDADD = $(SERVICE_TEST_LIBS) $(SECCOMP_LIBS)

check_PROGRAMS += tests/service/launch_test
TESTS += tests/service/launch_test
tests_service_launch_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_launch_test_LDADD = $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/lifecycle_test
TESTS += tests/service/lifecycle_test
tests_service_lifecycle_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_lifecycle_test_LDADD = $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/protocol_test
TESTS += tests/service/protocol_test
tests_service_protocol_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_protocol_test_LDADD = lib/libwire.la $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/worker_test
TESTS += tests/service/worker_test
tests_service_worker_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_worker_test_LDADD = $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/access_test
TESTS += tests/service/access_test
tests_service_access_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_access_test_LDADD = $(SERVICE_TEST_LIBS) $(SECCOMP_LIBS)

check_PROGRAMS += tests/service/admin_test
TESTS += tests/service/admin_test
tests_service_admin_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_admin_test_LDADD = tests/cli/libharness.la lib/libbaseyaml.la $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/async_test
TESTS += tests/service/async_test
tests_service_async_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_async_test_LDADD = $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/copy_test
TESTS += tests/service/copy_test
tests_service_copy_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_copy_test_LDADD = tests/cli/libharness.la lib/libbaseyaml.la $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/limits_test
TESTS += tests/service/limits_test
tests_service_limits_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_limits_test_LDADD = $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/load_test
TESTS += tests/service/load_test
tests_service_load_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_load_test_LDADD = $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/operation_test
TESTS += tests/service/operation_test
tests_service_operation_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_operation_test_LDADD = $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/retry_test
TESTS += tests/service/retry_test
tests_service_retry_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_retry_test_LDADD = tests/cli/libharness.la lib/libbaseyaml.la $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/schedule_test
TESTS += tests/service/schedule_test
tests_service_schedule_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_schedule_test_LDADD = $(SERVICE_TEST_LIBS)

check_PROGRAMS += tests/service/allocation_test tests/service/failing_npud
TESTS += tests/service/allocation_test
tests_service_allocation_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_allocation_test_LDADD = $(SERVICE_TEST_LIBS)
tests_service_failing_npud_CPPFLAGS = $(server_npud_CPPFLAGS)
tests_service_failing_npud_LDFLAGS = $(server_npud_LDFLAGS) \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=strdup
tests_service_failing_npud_LDADD = $(server_npud_LDADD)
tests_service_failing_npud_SOURCES = $(server_npud_SOURCES) \
	tests/service/failing_malloc.c tests/service/failing_malloc.h

# For tests/slow/fairness.sh.
check_PROGRAMS += tests/service/fairness
tests_service_fairness_CPPFLAGS = $(TEST_CPPFLAGS)
tests_service_fairness_LDADD = $(SERVICE_TEST_LIBS)

TESTS += tests/service/systemd_test.sh
EXTRA_DIST += tests/service/systemd_test.sh

TESTS += tests/service/install_test.sh
EXTRA_DIST += tests/service/install_test.sh examples/vector_add.c
AM_TESTS_ENVIRONMENT = export MAKE='$(MAKE)' CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' \
	SANITIZER_FLAGS='$(SANITIZER_FLAGS)' \
	bindir='$(bindir)' libdir='$(libdir)' includedir='$(includedir)';
