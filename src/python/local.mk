python_package = $(wildcard $(srcdir)/src/python/scanlab/*.py) $(srcdir)/src/python/scanlab/py.typed
EXTRA_DIST += \
	pyproject.toml \
	src/python/build_hook.py \
	src/python/requirements.txt \
	src/python/tools.txt \
	$(python_package)

if WITH_PYTHON
venv = $(abs_builddir)/build/venv
pip_install = build/venv/bin/pip install --quiet --disable-pip-version-check

# `make check` makes the environment before it starts any test, so tests only read it.
check_DATA += build/venv/ready build/python/ready
python-env: build/venv/ready

build/venv/ready: src/python/requirements.txt
	$(AM_V_GEN)python3 -m venv --clear build/venv
	$(AM_V_at)$(pip_install) -r $(srcdir)/src/python/requirements.txt
	$(AM_V_at)touch $@

build/venv/tools: build/venv/ready src/python/tools.txt
	$(AM_V_GEN)$(pip_install) -r $(srcdir)/src/python/tools.txt
	$(AM_V_at)touch $@

# The package as a wheel lays it out, with this build's library. Under --disable-shared there is none.
build/python/ready: $(python_package) libscanlab.la
	$(AM_V_GEN)rm -rf build/python && $(MKDIR_P) build/python/scanlab
	$(AM_V_at)cp $(python_package) $(wildcard .libs/libscanlab.so) build/python/scanlab
	$(AM_V_at)touch $@

build_python_package = PYTHONDONTWRITEBYTECODE=1 build/venv/bin/python -m build --quiet --no-isolation $(srcdir)

wheel_dir = build/wheel
python-sdist: build/venv/tools
	$(AM_V_GEN)$(build_python_package) --sdist --outdir $(wheel_dir)

# A wheel that carries all it needs, for TARGET.
python-wheel: python-sdist
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) portable-wheel

portable-wheel: build/venv/tools portable-binaries
	$(AM_V_GEN)SCANLAB_BINARIES='$(abspath $(PORTABLE)/$(TARGET))' $(build_python_package) --wheel --outdir $(wheel_dir)

LINT_TARGETS += lint-python
lint-python: build/venv/tools
	$(AM_V_at)cd $(srcdir) && '$(venv)/bin/ruff' check --quiet --no-cache src tests
	$(AM_V_at)cd $(srcdir) && '$(venv)/bin/ruff' format --quiet --no-cache --diff src/python tests/python
	$(AM_V_at)cd $(srcdir) && '$(venv)/bin/mypy' --strict --no-error-summary --cache-dir '$(abs_builddir)/build/mypy' \
		src/python/scanlab src/python/*.py
endif

.PHONY: python-env python-sdist python-wheel portable-wheel lint-python
