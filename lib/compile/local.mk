noinst_LTLIBRARIES += lib/libcompile.la
lib_libcompile_la_SOURCES = \
	lib/compile/compile.c lib/compile/compile.h \
	lib/compile/summary.c lib/compile/summary.h \
	lib/compile/sync/dependences.c \
	lib/compile/sync/describe.c lib/compile/sync/describe.h \
	lib/compile/sync/events.c \
	lib/compile/sync/flags.c \
	lib/compile/sync/hazards.c lib/compile/sync/hazards.h \
	lib/compile/sync/injected.c \
	lib/compile/sync/inserter.h \
	lib/compile/sync/pairs.c \
	lib/compile/sync/schedule.c lib/compile/sync/schedule.h \
	lib/compile/sync/signals.c \
	lib/compile/sync/sync.c lib/compile/sync/sync.h \
	lib/compile/device/attempt.h \
	lib/compile/device/graph.c \
	lib/compile/device/graph.h \
	lib/compile/device/hardware.h \
	lib/compile/device/memory/lifetimes.c \
	lib/compile/device/memory/memory.h \
	lib/compile/device/memory/padding.c \
	lib/compile/device/memory/place.c \
	lib/compile/device/memory/registers.c \
	lib/compile/device/memory/split.c \
	lib/compile/device/memory/temporaries.c \
	lib/compile/device/pipeline.c \
	lib/compile/device/plan.c \
	lib/compile/device/plan.h \
	lib/compile/device/print.c \
	lib/compile/device/print.h \
	lib/compile/device/select/accesses.c \
	lib/compile/device/select/addressing.c \
	lib/compile/device/select/addressing.h \
	lib/compile/device/select/buffers.c \
	lib/compile/device/select/control.c \
	lib/compile/device/select/dots.c \
	lib/compile/device/select/facts.c \
	lib/compile/device/select/facts.h \
	lib/compile/device/select/forms.c \
	lib/compile/device/select/conditions.c \
	lib/compile/device/select/lanes.h \
	lib/compile/device/select/lanewise.c \
	lib/compile/device/select/routines.c \
	lib/compile/device/select/nodes.c \
	lib/compile/device/select/patterns.c \
	lib/compile/device/select/reductions.c \
	lib/compile/device/select/select.h \
	lib/compile/device/select/tile_ops.c \
	lib/compile/device/blame.c lib/compile/device/blame.h \
	lib/compile/device/quirks.c lib/compile/device/quirks.h \
	lib/compile/device/steps.c \
	lib/compile/device/types.c \
	lib/compile/device/verdict.c \
	lib/compile/host/chains.c \
	lib/compile/host/code.h \
	lib/compile/host/emit.c \
	lib/compile/host/emit_messages.c \
	lib/compile/host/emit_ops.c \
	lib/compile/host/emit_tasks.c \
	lib/compile/host/emitter.h \
	lib/compile/host/forms.c lib/compile/host/forms.h \
	lib/compile/host/host.c lib/compile/host/host.h \
	lib/compile/host/listing.h \
	lib/compile/host/registers.c \
	lib/compile/host/steps.c \
	lib/compile/lower/accesses.c \
	lib/compile/lower/arithmetic.c \
	lib/compile/lower/buffers.c \
	lib/compile/lower/combine_elements.c \
	lib/compile/lower/combine_known.c \
	lib/compile/lower/combine_tiles.c \
	lib/compile/lower/combiners.c lib/compile/lower/combiners.h \
	lib/compile/lower/counters.c \
	lib/compile/lower/extensions.c \
	lib/compile/lower/fixpipe.c lib/compile/lower/fixpipe.h \
	lib/compile/lower/halves.c lib/compile/lower/halves.h \
	lib/compile/lower/lower.h \
	lib/compile/lower/pointers.c lib/compile/lower/pointers.h \
	lib/compile/lower/signals.c \
	lib/compile/lower/split.c \
	lib/compile/lower/tasks.c lib/compile/lower/tasks.h \
	lib/compile/lower/departures.c \
	lib/compile/lower/positions.c \
	lib/compile/lower/tile_ops.c \
	lib/compile/lower/window.c lib/compile/lower/window.h \
	lib/compile/passes/blocks.c \
	lib/compile/passes/dead_code.c \
	lib/compile/passes/fold.c \
	lib/compile/passes/hints.c \
	lib/compile/passes/hoist.c \
	lib/compile/passes/inline.c \
	lib/compile/passes/locks.c \
	lib/compile/passes/transfers.c \
	lib/compile/passes/merge.c \
	lib/compile/passes/scopes.c \
	lib/compile/passes/passes.h

# Apart, because the daemon checks options and must not link with the compiler.
noinst_LTLIBRARIES += lib/liboptions.la
lib_liboptions_la_SOURCES = lib/compile/option_table.h lib/compile/options.c lib/compile/options.h
