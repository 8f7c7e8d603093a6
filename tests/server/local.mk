check_PROGRAMS += tests/server/disk_test
TESTS += tests/server/disk_test
tests_server_disk_test_CPPFLAGS = $(TEST_CPPFLAGS) $(UV_CFLAGS) $(SODIUM_CFLAGS)
tests_server_disk_test_LDADD = $(SERVER_LIBS) $(UV_LIBS) $(TEST_LIBS)

check_PROGRAMS += tests/server/key_test
TESTS += tests/server/key_test
tests_server_key_test_CPPFLAGS = $(TEST_CPPFLAGS) $(SODIUM_CFLAGS)
tests_server_key_test_LDFLAGS = $(AM_LDFLAGS) -Wl,--build-id
tests_server_key_test_LDADD = $(SERVER_LIBS) $(TEST_LIBS)

check_PROGRAMS += tests/server/port_test
TESTS += tests/server/port_test
tests_server_port_test_CPPFLAGS = $(TEST_CPPFLAGS) $(UV_CFLAGS)
tests_server_port_test_LDADD = $(SERVER_LIBS) $(UV_LIBS) $(TEST_LIBS)

check_PROGRAMS += tests/server/settings_test
TESTS += tests/server/settings_test
tests_server_settings_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_server_settings_test_LDADD = $(SERVER_LIBS) $(TEST_LIBS)

check_PROGRAMS += tests/server/space_test
TESTS += tests/server/space_test
tests_server_space_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_server_space_test_LDADD = $(SERVER_LIBS) $(TEST_LIBS)

check_PROGRAMS += tests/server/sandbox_test
TESTS += tests/server/sandbox_test
tests_server_sandbox_test_CPPFLAGS = $(TEST_CPPFLAGS) $(SECCOMP_CFLAGS)
tests_server_sandbox_test_LDADD = $(SECCOMP_LIBS) $(TEST_LIBS)
tests_server_sandbox_test_SOURCES = tests/server/sandbox_test.c server/worker/sandbox.c
