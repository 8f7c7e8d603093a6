noinst_LTLIBRARIES += lib/libchip.la
lib_libchip_la_SOURCES = \
	lib/chip/chip.c lib/chip/chip.h \
	lib/chip/core.c \
	lib/chip/costs.c lib/chip/costs.h \
	lib/chip/cross_core.c \
	lib/chip/deadlock.c lib/chip/deadlock.h \
	lib/chip/l2.c lib/chip/l2.h \
	lib/chip/load.c lib/chip/load.h \
	lib/chip/model.c lib/chip/model.h \
	lib/chip/program.c lib/chip/program.h \
	lib/chip/queue.c lib/chip/queue.h \
	lib/chip/reuse.c lib/chip/reuse.h \
	lib/chip/sharing.c lib/chip/sharing.h \
	lib/chip/tally.c lib/chip/tally.h \
	lib/chip/trace_consumer.c lib/chip/trace_consumer.h \
	lib/chip/waves.c lib/chip/waves.h \
	lib/chip/profiler/core_monitor.c lib/chip/profiler/core_monitor.h \
	lib/chip/profiler/profiler.c lib/chip/profiler/profiler.h \
	lib/chip/profiler/replay.c lib/chip/profiler/replay.h \
	lib/chip/profiler/saved_traces.c lib/chip/profiler/saved_traces.h
