PROTO_GENERATED = \
	proto/capture.pb-c.c proto/capture.pb-c.h \
	proto/npud.pb-c.c proto/npud.pb-c.h \
	proto/worker.pb-c.c proto/worker.pb-c.h

proto/%.pb-c.c proto/%.pb-c.h: proto/%.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $(srcdir)/proto/$*.proto

BUILT_SOURCES += $(PROTO_GENERATED)
CLEANFILES += $(PROTO_GENERATED)
EXTRA_DIST += proto/capture.proto proto/npud.proto proto/worker.proto

noinst_LTLIBRARIES += proto/libproto.la
proto_libproto_la_LIBADD = $(PROTOBUF_C_LIBS)
nodist_proto_libproto_la_SOURCES = $(PROTO_GENERATED)
