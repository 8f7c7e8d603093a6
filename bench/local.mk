# make bench [BENCH_ARGS='add gelu --no-interpreter'] [BENCH_PYTHON=a Python that has the peers]

EXTRA_DIST += bench/compare.py bench/launch.py bench/peers.py bench/requirements.txt bench/jobs

BENCH_VENV = bench/venv
BENCH_PYTHON ?= $(BENCH_VENV)/bin/python

$(BENCH_VENV)/ready: $(srcdir)/bench/requirements.txt
	@echo "Installing PyTorch and Triton, several gigabytes, in $(BENCH_VENV)" >&2
	python3 -m venv --clear $(BENCH_VENV)
	$(BENCH_VENV)/bin/pip install --quiet --requirement $(srcdir)/bench/requirements.txt
	touch $@

.PHONY: bench
bench: all $(if $(findstring $(BENCH_VENV)/,$(BENCH_PYTHON)),$(BENCH_VENV)/ready)
	@$(BENCH_PYTHON) -B $(srcdir)/bench/compare.py --build $(builddir) $(BENCH_ARGS)
