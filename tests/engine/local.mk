# The compiler and the executor, in the test's own process.

EXTRA_DIST += tests/engine/rejected
check_LTLIBRARIES += tests/libharness.la
tests_libharness_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libharness_la_SOURCES = \
	tests/engine/generator.c tests/engine/generator.h \
	tests/engine/harness.c tests/engine/harness.h \
	tests/engine/snippets.h \
	tests/engine/statements.c tests/engine/statements.h \
	tests/engine/variants.c tests/engine/variants.h
ENGINE_TEST_LIBS = tests/libharness.la lib/libchip.la lib/libexec.la lib/libcompile.la lib/libhost.la \
	lib/libdevice.la lib/libir.la \
	lib/liboptions.la lib/libfindings.la lib/libsoc.la lib/libbaseyaml.la lib/libbase.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/compiler_test
TESTS += tests/engine/compiler_test
tests_engine_compiler_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_compiler_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/kernels_test
TESTS += tests/engine/kernels_test
tests_engine_kernels_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_kernels_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/float_chains_test
TESTS += tests/engine/float_chains_test
tests_engine_float_chains_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_float_chains_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/stages_test
TESTS += tests/engine/stages_test
tests_engine_stages_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_stages_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/moves_test
TESTS += tests/engine/moves_test
tests_engine_moves_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_moves_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/launch_test
TESTS += tests/engine/launch_test
tests_engine_launch_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_launch_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/paths_test
TESTS += tests/engine/paths_test
tests_engine_paths_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_paths_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/chains_test
TESTS += tests/engine/chains_test
tests_engine_chains_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_chains_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/batches_test
TESTS += tests/engine/batches_test
tests_engine_batches_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_batches_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/runs_test
TESTS += tests/engine/runs_test
tests_engine_runs_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_runs_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/irregular_test
TESTS += tests/engine/irregular_test
tests_engine_irregular_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_irregular_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/reader_test
TESTS += tests/engine/reader_test
tests_engine_reader_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_reader_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/extensions_test
TESTS += tests/engine/extensions_test
tests_engine_extensions_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_extensions_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/hangs_test
TESTS += tests/engine/hangs_test
tests_engine_hangs_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_hangs_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/faults_test
TESTS += tests/engine/faults_test
tests_engine_faults_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_faults_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/buffers_test
TESTS += tests/engine/buffers_test
tests_engine_buffers_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_buffers_test_LDADD = $(ENGINE_TEST_LIBS)

check_PROGRAMS += tests/engine/mistakes_test
TESTS += tests/engine/mistakes_test
tests_engine_mistakes_test_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_mistakes_test_LDADD = $(ENGINE_TEST_LIBS)
