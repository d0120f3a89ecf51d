EXTRA_DIST += tests/python/run tests/python/pytest.ini $(wildcard $(srcdir)/tests/python/*.py)

if WITH_PYTHON
TESTS += tests/python/run

# Compiles the project once for each way of installing it, so it is not part of `make check`. It does not
# optimise, and with CC='ccache gcc' only the first time costs much.
check-python-install:
	$(AM_V_at)rm -rf build/trial-wheel && $(MAKE) $(AM_MAKEFLAGS) python-sdist wheel_dir=build/trial-wheel
	$(AM_V_at)MAKEFLAGS= CC='$(CC)' CFLAGS=-O0 build/venv/bin/python -B -m pytest --noconftest -n 2 \
		$(srcdir)/tests/python/installing.py

BENCH_LONG_TARGETS += bench-python
bench-python: build/venv/ready build/python/ready
	@$(srcdir)/tests/python/run $(srcdir)/tests/python/bench.py
endif

.PHONY: check-python-install bench-python
