# The manual pages and the shell's completion, both of which come from the programs' --help.

EXTRA_DIST += man/completion.bash man/from-help.awk man/npuctl.1.in man/npud.8.in
# npud-sweep comes with the Python package, so setup.py makes its page.
EXTRA_DIST += man/npud-sweep.1.in

FROM_HELP = $(MKDIR_P) man && $(AWK) -v version=$(VERSION) -v program=./$< \
	-f $(srcdir)/man/from-help.awk $(srcdir)/$@.in >$@.part && mv $@.part $@

if !CROSS_COMPILING
nodist_man_MANS = man/npuctl.1 man/npud.8
CLEANFILES += $(nodist_man_MANS)
endif

man/npuctl.1: client/npuctl/npuctl$(EXEEXT) man/npuctl.1.in man/from-help.awk
	$(AM_V_GEN)$(FROM_HELP)
man/npud.8: server/npud$(EXEEXT) man/npud.8.in man/from-help.awk
	$(AM_V_GEN)$(FROM_HELP)

# bash-completion loads the file that has the command's name.
completiondir = $(datadir)/bash-completion/completions
nodist_completion_DATA = man/npuctl man/npud
CLEANFILES += $(nodist_completion_DATA)

$(nodist_completion_DATA): man/completion.bash
	$(AM_V_GEN)$(MKDIR_P) man && cp -f $< $@
