noinst_LTLIBRARIES += lib/libbase.la
lib_libbase_la_LIBADD = -lm
lib_libbase_la_SOURCES = \
	lib/base/arena.c lib/base/arena.h \
	lib/base/buffer.c lib/base/buffer.h \
	lib/base/checked.h \
	lib/base/dtype.c lib/base/dtype.h \
	lib/base/error.c lib/base/error.h \
	lib/base/macros.h
