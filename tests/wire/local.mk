check_PROGRAMS += tests/wire/channel_test
TESTS += tests/wire/channel_test
tests_wire_channel_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_wire_channel_test_LDADD = lib/libwire.la $(TEST_LIBS)
