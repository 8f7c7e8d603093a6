PAGE_FILES = lib/report/page/page.html lib/report/page/style.css lib/report/page/sections.js \
	lib/report/page/timeline.js

# Each line that holds only @NAME@ is replaced by that file, so that a report is one file.
lib/report/page.inc: $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(AWK) -v folder=$(srcdir)/lib/report/page \
		'/^@[a-z.]+@$$/ { gsub(/@/, ""); file = folder "/" $$0; \
			while ((getline line < file) > 0) print line; next } { print }' \
		$(srcdir)/lib/report/page/page.html | $(AS_C_STRING) | $(SED) 's/?/\\?/g' > $@.tmp && \
		mv $@.tmp $@

BUILT_SOURCES += lib/report/page.inc
CLEANFILES += lib/report/page.inc
EXTRA_DIST += $(PAGE_FILES)

noinst_LTLIBRARIES += lib/libreport.la
lib_libreport_la_SOURCES = \
	lib/report/capture.c lib/report/capture.h \
	lib/report/columns.c lib/report/columns.h \
	lib/report/draft.c lib/report/draft.h \
	lib/report/hotspots.c lib/report/hotspots.h \
	lib/report/metrics.c lib/report/metrics.h \
	lib/report/names.c lib/report/names.h \
	lib/report/page.c lib/report/page.h \
	lib/report/publish.c lib/report/publish.h \
	lib/report/spool.c lib/report/spool.h \
	lib/report/summary.c lib/report/summary.h \
	lib/report/trace_json.c lib/report/trace_json.h \
	lib/report/verdict.c lib/report/verdict.h

noinst_LTLIBRARIES += lib/libadvice.la
lib_libadvice_la_SOURCES = \
	lib/report/advice.c lib/report/advice.h lib/report/adviser.h \
	lib/report/advice_grid.c lib/report/advice_kernel.c lib/report/advice_operations.c \
	lib/report/rules.h
