SERVER_CPPFLAGS = $(AM_CPPFLAGS) $(UV_CFLAGS) $(SODIUM_CFLAGS)

# The event loop's side, which calls neither the compiler nor the executor.
noinst_LTLIBRARIES += server/libserver.la
server_libserver_la_CPPFLAGS = $(SERVER_CPPFLAGS)
server_libserver_la_LIBADD = $(UV_LIBS)
server_libserver_la_SOURCES = \
	server/cache/cache.c server/cache/cache.h \
	server/cache/disk.c server/cache/disk.h \
	server/cache/key.c server/cache/key.h \
	server/client.c server/client.h \
	server/kernels.c server/kernels.h \
	server/listener.c server/listener.h \
	server/pool.c server/pool.h \
	server/port.c server/port.h \
	server/process.c server/process.h \
	server/request_chip.c server/request_compile.c server/request_launch.c \
	server/request_stats.c server/requests.h \
	server/server.c server/server.h \
	server/settings.c server/settings.h \
	server/space.c server/space.h \
	server/task.c server/task.h

SERVER_LIBS = server/libserver.la lib/liboptions.la lib/libsoc.la lib/libwire.la \
	lib/libbasehash.la lib/libbaseyaml.la lib/libbase.la

# The build ID is the compiler's identity in cache keys.
bin_PROGRAMS += server/npud
server_npud_CPPFLAGS = $(SERVER_CPPFLAGS)
server_npud_LDFLAGS = $(AM_LDFLAGS) -Wl,--build-id
server_npud_LDADD = lib/libexec.la lib/libcompile.la lib/libir.la $(SERVER_LIBS)
server_npud_SOURCES = \
	server/main.c \
	server/worker/compile_order.c server/worker/launch_order.c server/worker/orders.h \
	server/worker/worker.c server/worker/worker.h

dist_doc_DATA = conf/npud.yaml
