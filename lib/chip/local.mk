noinst_LTLIBRARIES += lib/libchip.la
lib_libchip_la_SOURCES = \
	lib/chip/chip.c lib/chip/chip.h \
	lib/chip/core.c \
	lib/chip/costs.c lib/chip/costs.h \
	lib/chip/deadlock.c lib/chip/deadlock.h \
	lib/chip/follower.c lib/chip/follower.h \
	lib/chip/l2.c lib/chip/l2.h \
	lib/chip/model.c lib/chip/model.h \
	lib/chip/profile/format.h \
	lib/chip/profile/profile.c lib/chip/profile/profile.h \
	lib/chip/profile/recording.c lib/chip/profile/recording.h \
	lib/chip/profile/replay.c lib/chip/profile/replay.h \
	lib/chip/profile/watch.c lib/chip/profile/watch.h \
	lib/chip/program.c lib/chip/program.h \
	lib/chip/queue.c lib/chip/queue.h \
	lib/chip/reuse.c lib/chip/reuse.h \
	lib/chip/signals.c \
	lib/chip/tally.c lib/chip/tally.h
