# Under the prefix, as `make distcheck` requires. systemd looks there for /usr and /usr/local.
systemdunitdir = $(prefix)/lib/systemd/system
sysusersdir = $(prefix)/lib/sysusers.d

dist_systemdunit_DATA = systemd/npud.socket
nodist_systemdunit_DATA = systemd/npud.service
dist_sysusers_DATA = systemd/npud.conf
EXTRA_DIST += systemd/npud.service.in
CLEANFILES += systemd/npud.service

systemd/npud.service: systemd/npud.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) systemd && \
	sed -e 's|@bindir[@]|$(bindir)|g' -e 's|@sysconfdir[@]|$(sysconfdir)|g' $< >$@

# Settings that have been edited survive both installing and uninstalling.
SETTINGS_FILE = $(DESTDIR)$(sysconfdir)/npud/npud.yaml

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(sysconfdir)/npud"
	test -e "$(SETTINGS_FILE)" || $(INSTALL_DATA) $(srcdir)/conf/npud.yaml "$(SETTINGS_FILE)"

uninstall-local:
	! cmp -s $(srcdir)/conf/npud.yaml "$(SETTINGS_FILE)" || rm "$(SETTINGS_FILE)"
