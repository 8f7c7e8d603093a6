check_PROGRAMS += tests/interface/list_protocol
tests_interface_list_protocol_LDADD = lib/libwire.la lib/libbase.la

TESTS += tests/interface/interface_test.sh
EXTRA_DIST += $(addprefix tests/interface/,interface_test.sh protocol.txt symbols.txt)

.PHONY: update-interface
update-interface: all
	$(MAKE) tests/interface/list_protocol$(EXEEXT)
	srcdir=$(srcdir) $(srcdir)/tests/interface/interface_test.sh --update
