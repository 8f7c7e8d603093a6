SOC_FILES = conf/socs/310b.yaml conf/socs/950.yaml conf/socs/a2.yaml conf/socs/a3.yaml

# The descriptions are compiled in, so that npud has them wherever it is run from.
lib/soc/families.inc: $(SOC_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for file in $(SOC_FILES); do \
		echo "{\"$$file\"," && \
		$(SED) 's/[\\"]/\\&/g; s/.*/ "&\\n"/' $(srcdir)/$$file && \
		echo "}," || exit; \
	done > $@.tmp && mv $@.tmp $@

BUILT_SOURCES += lib/soc/families.inc
CLEANFILES += lib/soc/families.inc
EXTRA_DIST += $(SOC_FILES)

noinst_LTLIBRARIES += lib/libsoc.la
lib_libsoc_la_SOURCES = lib/soc/soc.c lib/soc/soc.h
