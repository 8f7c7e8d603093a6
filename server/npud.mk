# Include this after server/local.mk once lib/libexec.la, libcompile.la and libir.la exist.

# The build ID is the compiler's identity in cache keys.
bin_PROGRAMS += server/npud
server_npud_CPPFLAGS = $(SERVER_CPPFLAGS)
server_npud_LDFLAGS = $(AM_LDFLAGS) -Wl,--build-id
server_npud_LDADD = lib/libexec.la lib/libcompile.la lib/libir.la $(SERVER_LIBS)
server_npud_SOURCES = \
	server/main.c \
	server/worker/compile_order.c server/worker/launch_order.c server/worker/orders.h \
	server/worker/worker.c server/worker/worker.h
