EXTRA_DIST += tests/python/run tests/python/pytest.ini $(wildcard $(srcdir)/tests/python/*.py)

if WITH_PYTHON
TESTS += tests/python/run

# Compiles the project once for each way of installing it, so it is not part of `make check`.
check-python-install: python-wheel
	$(AM_V_at)MAKEFLAGS= CC='$(CC)' build/venv/bin/python -B -m pytest --noconftest \
		$(srcdir)/tests/python/installing.py

BENCH_TARGETS += bench-python
bench-python: build/venv/ready build/python/ready
	@$(srcdir)/tests/python/run $(srcdir)/tests/python/bench.py
endif

.PHONY: check-python-install bench-python
