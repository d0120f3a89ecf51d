python_package = $(wildcard $(srcdir)/src/python/scanlab/*.py) $(srcdir)/src/python/scanlab/py.typed
EXTRA_DIST += \
	pyproject.toml \
	src/python/add_licences.py \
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

# Leaves the source package in $(wheel_dir), and a wheel made from it that carries the libraries it needs.
# auditwheel trusts every system to have expat, but slim Python images lack it; under another name it is taken.
wheel_dir = build/wheel
wheel_parts = $(abs_builddir)/build/wheel-parts
python-wheel: build/venv/tools
	$(AM_V_GEN)rm -rf $(wheel_dir) '$(wheel_parts)' && $(MKDIR_P) '$(wheel_parts)'
	$(AM_V_at)build/venv/bin/patchelf --set-soname libexpat-own.so --output '$(wheel_parts)/libexpat-own.so' \
		"$$($(PKG_CONFIG) --variable=libdir expat)/libexpat.so"
	$(AM_V_at)$(LN_S) libexpat-own.so '$(wheel_parts)/libexpat.so'
	$(AM_V_at)MAKEFLAGS= CC='$(CC)' LDFLAGS='-L$(wheel_parts)' PYTHONDONTWRITEBYTECODE=1 \
		build/venv/bin/python -m build --quiet --no-isolation --outdir '$(wheel_parts)' $(srcdir)
	$(AM_V_at)PATH='$(venv)/bin':$$PATH LD_LIBRARY_PATH='$(wheel_parts)' \
		auditwheel repair --wheel-dir $(wheel_dir) '$(wheel_parts)'/*.whl
	$(AM_V_at)build/venv/bin/python $(srcdir)/src/python/add_licences.py $(wheel_dir)/*.whl
	$(AM_V_at)mv '$(wheel_parts)'/*.tar.gz $(wheel_dir) && rm -r '$(wheel_parts)'

LINT_TARGETS += lint-python
lint-python: build/venv/tools
	$(AM_V_at)cd $(srcdir) && '$(venv)/bin/ruff' check --quiet --no-cache src tests
	$(AM_V_at)cd $(srcdir) && '$(venv)/bin/ruff' format --quiet --no-cache --diff src/python tests/python
	$(AM_V_at)cd $(srcdir) && '$(venv)/bin/mypy' --strict --no-error-summary --cache-dir '$(abs_builddir)/build/mypy' \
		src/python/scanlab src/python/*.py
endif

.PHONY: python-env python-wheel lint-python
