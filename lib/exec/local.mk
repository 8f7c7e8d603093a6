# The frame's memory holds elements of one type after another.
EXEC_CFLAGS = $(AM_CFLAGS) -fno-strict-aliasing

noinst_LTLIBRARIES += lib/libexec.la
lib_libexec_la_CFLAGS = $(EXEC_CFLAGS)
lib_libexec_la_LIBADD = lib/libportable.la
lib_libexec_la_SOURCES = \
	lib/exec/absent.c lib/exec/absent.h \
	lib/exec/blob.c lib/exec/blob.h \
	lib/exec/exec.h \
	lib/exec/executable.c \
	lib/exec/executor.c lib/exec/executor.h \
	lib/exec/hang.c lib/exec/hang.h \
	lib/exec/isa.c lib/exec/isa.h \
	lib/exec/schedule_parallel.c \
	lib/exec/schedule_resident.c \
	lib/exec/thread_pool.c lib/exec/thread_pool.h \
	lib/exec/batch/batch.c lib/exec/batch/batch.h \
	lib/exec/batch/batch_log.c \
	lib/exec/checks/accesses.c lib/exec/checks/accesses.h \
	lib/exec/checks/extents.c \
	lib/exec/checks/extremes.c lib/exec/checks/extremes.h \
	lib/exec/checks/histories.c lib/exec/checks/histories.h \
	lib/exec/checks/layout.c lib/exec/checks/layout.h \
	lib/exec/checks/overlaps.c lib/exec/checks/overlaps.h \
	lib/exec/checks/patches.c lib/exec/checks/patches.h \
	lib/exec/checks/propagate.c \
	lib/exec/checks/quotients.c lib/exec/checks/quotients.h \
	lib/exec/checks/races.c lib/exec/checks/races.h \
	lib/exec/checks/replay.c \
	lib/exec/checks/report.c lib/exec/checks/report.h \
	lib/exec/checks/shadow_memory.c lib/exec/checks/shadow_memory.h \
	lib/exec/checks/sinks.c \
	lib/exec/checks/taint.c lib/exec/checks/taint.h \
	lib/exec/checks/tiles.c lib/exec/checks/tiles.h \
	lib/exec/checks/unwritten.c lib/exec/checks/unwritten.h \
	lib/exec/checks/usage.c lib/exec/checks/usage.h \
	lib/exec/checks/vector_clock.c lib/exec/checks/vector_clock.h \
	lib/exec/checks/watches.c lib/exec/checks/watches.h \
	lib/exec/machine/access.c lib/exec/machine/access.h \
	lib/exec/machine/access_rows.c \
	lib/exec/machine/access_runs.c \
	lib/exec/machine/bounds.c lib/exec/machine/bounds.h \
	lib/exec/machine/chain.c lib/exec/machine/chain.h \
	lib/exec/machine/chain_plan.c \
	lib/exec/machine/chain_stages.c lib/exec/machine/chain_stages.h \
	lib/exec/machine/chain_strips.c \
	lib/exec/machine/chain_sum.c lib/exec/machine/chain_sum.h \
	lib/exec/machine/checks.c \
	lib/exec/machine/copy.c lib/exec/machine/copy.h \
	lib/exec/machine/index.c \
	lib/exec/machine/index_divide.c \
	lib/exec/machine/lane_walk.c lib/exec/machine/lane_walk.h \
	lib/exec/machine/machine.c lib/exec/machine/machine.h \
	lib/exec/machine/map.c lib/exec/machine/map.h \
	lib/exec/machine/mask.c \
	lib/exec/machine/messages.c \
	lib/exec/machine/meter.c lib/exec/machine/meter.h \
	lib/exec/machine/prefetcher.h \
	lib/exec/machine/readers.c lib/exec/machine/readers.h \
	lib/exec/machine/repeats.c lib/exec/machine/repeats.h \
	lib/exec/machine/runs.c lib/exec/machine/runs.h \
	lib/exec/machine/shortcuts.c \
	lib/exec/machine/tiles.c \
	lib/exec/machine/tracing.c lib/exec/machine/tracing.h \
	lib/exec/machine/views.h \
	lib/exec/machine/window.c lib/exec/machine/window.h \
	lib/exec/machine/wraps.c lib/exec/machine/wraps.h \
	lib/exec/order/journal.c lib/exec/order/journal.h \
	lib/exec/order/turns.c lib/exec/order/turns.h \
	lib/exec/order/undo.c lib/exec/order/undo.h \
	lib/exec/order/update.c lib/exec/order/update.h \
	lib/exec/tasks/blocked.c \
	lib/exec/tasks/flag_ops.c \
	lib/exec/tasks/handover.c \
	lib/exec/tasks/residents.c \
	lib/exec/tasks/scratch.c \
	lib/exec/tasks/tasks.h \
	lib/exec/tracer/event_log.c lib/exec/tracer/event_log.h \
	lib/exec/tracer/explain.c \
	lib/exec/tracer/explanation.c lib/exec/tracer/explanation.h \
	lib/exec/tracer/lane_sources.c lib/exec/tracer/lane_sources.h \
	lib/exec/tracer/nonfinite.c \
	lib/exec/tracer/number_map.c lib/exec/tracer/number_map.h \
	lib/exec/tracer/rerun.c lib/exec/tracer/rerun.h \
	lib/exec/tracer/samples.c lib/exec/tracer/samples.h \
	lib/exec/tracer/tracer.h \
	lib/exec/tracer/variables.c \
	lib/exec/tracer/wanted.c lib/exec/tracer/wanted.h \
	lib/exec/tracer/writers.c

# The vector kernels, once for each instruction set. Nothing reads errno or the FPU's flags.
KERNEL_CFLAGS = $(EXEC_CFLAGS) -fopenmp-simd -ftree-vectorize -funroll-loops -fno-math-errno \
	-fno-trapping-math
KERNEL_FILES = \
	lib/exec/kernels/arithmetic.h \
	lib/exec/kernels/casts.c \
	lib/exec/kernels/dot.c \
	lib/exec/kernels/dot_blocks.h \
	lib/exec/kernels/dot_i8.c \
	lib/exec/kernels/exponentials.h \
	lib/exec/kernels/floats.c \
	lib/exec/kernels/gathers.c \
	lib/exec/kernels/integers.c \
	lib/exec/kernels/kernels.h \
	lib/exec/kernels/index_lanes.c \
	lib/exec/kernels/lines.c \
	lib/exec/kernels/lookahead.h \
	lib/exec/kernels/math.c \
	lib/exec/kernels/moves.c \
	lib/exec/kernels/op_stages.c \
	lib/exec/kernels/pipeline.c lib/exec/kernels/pipeline.h \
	lib/exec/kernels/registers.h \
	lib/exec/kernels/stage.h \
	lib/exec/kernels/variant.c lib/exec/kernels/variant.h

noinst_LTLIBRARIES += lib/libportable.la
lib_libportable_la_CFLAGS = $(KERNEL_CFLAGS)
lib_libportable_la_SOURCES = $(KERNEL_FILES)

if X86_64
noinst_LTLIBRARIES += lib/libavx2.la lib/libavx512.la
lib_libexec_la_LIBADD += lib/libavx2.la lib/libavx512.la $(MVEC_LIBS)

AVX2_CFLAGS = -mavx2 -mfma -mf16c
lib_libavx2_la_CFLAGS = $(KERNEL_CFLAGS) -DKERNELS_AVX2 $(AVX2_CFLAGS)
lib_libavx2_la_SOURCES = $(KERNEL_FILES)

lib_libavx512_la_CFLAGS = $(KERNEL_CFLAGS) -DKERNELS_AVX512 $(AVX2_CFLAGS) \
	-mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512
lib_libavx512_la_SOURCES = $(KERNEL_FILES)
endif
