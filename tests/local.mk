# A test program is one or more Check files that define test_suite(), linked with the runner.

TEST_CPPFLAGS = $(AM_CPPFLAGS) $(CHECK_CFLAGS) \
	-DSOURCE_DIR='"$(abs_srcdir)"' -DBUILD_DIR='"$(abs_builddir)"'
TEST_LIBS = tests/librunner.la lib/libbase.la $(CHECK_LIBS)

check_LTLIBRARIES += tests/librunner.la
tests_librunner_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_librunner_la_SOURCES = \
	tests/support/daemon.c tests/support/daemon.h \
	tests/support/runner.c tests/support/runner.h \
	tests/support/workspace.c tests/support/workspace.h
EXTRA_DIST += tests/support/script.sh

include tests/base/local.mk
include tests/wire/local.mk
include tests/soc/local.mk
include tests/server/local.mk
include tests/client/local.mk
include tests/service/local.mk
include tests/cli/local.mk
include tests/engine/local.mk
include tests/chip/local.mk
include tests/interface/local.mk
include tests/fuzz/local.mk
