noinst_LTLIBRARIES += lib/libdevice.la
lib_libdevice_la_SOURCES = \
	lib/device/attempt.h \
	lib/device/graph.c lib/device/graph.h \
	lib/device/overflow.c \
	lib/device/pipeline.c \
	lib/device/plan.c lib/device/plan.h \
	lib/device/plan_text.c lib/device/plan_text.h \
	lib/device/step_origin.c lib/device/step_origin.h \
	lib/device/steps.c \
	lib/device/constructs/addresses.c \
	lib/device/constructs/constructs.h \
	lib/device/constructs/control_flow.c \
	lib/device/constructs/products.c \
	lib/device/constructs/report.c \
	lib/device/constructs/steps.c \
	lib/device/constructs/types.c \
	lib/device/constructs/values.c \
	lib/device/memory/in_place.c \
	lib/device/memory/lifetimes.c \
	lib/device/memory/memory.h \
	lib/device/memory/padding.c \
	lib/device/memory/pairs.c \
	lib/device/memory/place.c lib/device/memory/placement.h \
	lib/device/memory/search.c \
	lib/device/memory/split_axes.c \
	lib/device/memory/store_axes.c \
	lib/device/memory/strides.c \
	lib/device/memory/temporaries.c \
	lib/device/memory/tiling.c \
	lib/device/prepare/arg_indices.c \
	lib/device/prepare/board_differences.c \
	lib/device/prepare/locks.c \
	lib/device/prepare/missing_chip.c \
	lib/device/prepare/prepare.h \
	lib/device/prepare/transfers.c \
	lib/device/select/accesses.c \
	lib/device/select/accumulators.c \
	lib/device/select/addressing.c lib/device/select/addressing.h \
	lib/device/select/atomics.c \
	lib/device/select/buffers.c \
	lib/device/select/compares.c \
	lib/device/select/control_flow.c \
	lib/device/select/discrete.c \
	lib/device/select/dots.c \
	lib/device/select/facts.c lib/device/select/facts.h \
	lib/device/select/interleaved.c \
	lib/device/select/lanewise.c lib/device/select/lanewise.h \
	lib/device/select/materialise.c \
	lib/device/select/nodes.c \
	lib/device/select/patterns.c \
	lib/device/select/reductions.c \
	lib/device/select/routines.c \
	lib/device/select/scalars.c \
	lib/device/select/select.h \
	lib/device/select/selects.c \
	lib/device/select/tile_ops.c \
	lib/device/sync/dependences.c \
	lib/device/sync/describe.c lib/device/sync/describe.h \
	lib/device/sync/events.c \
	lib/device/sync/flags.c \
	lib/device/sync/hazards.c lib/device/sync/hazards.h \
	lib/device/sync/injected.c \
	lib/device/sync/inserter.h \
	lib/device/sync/pairs.c \
	lib/device/sync/schedule.c \
	lib/device/sync/sync.c lib/device/sync/sync.h \
	lib/device/sync/user_sync.c \
	lib/device/vectorize/fills.c \
	lib/device/vectorize/functions.c \
	lib/device/vectorize/loops.c \
	lib/device/vectorize/producers.c \
	lib/device/vectorize/vectorize.c lib/device/vectorize/vectorize.h
