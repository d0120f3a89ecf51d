EXTRA_DIST += src/python/requirements.txt

if WITH_PYTHON
# `make check` makes the environment before it starts any test, so tests only read it.
check_DATA = build/venv/ready
python-env: build/venv/ready

build/venv/ready: src/python/requirements.txt
	$(AM_V_GEN)python3 -m venv --clear build/venv
	$(AM_V_at)build/venv/bin/pip install --quiet --disable-pip-version-check \
		-r $(srcdir)/src/python/requirements.txt
	$(AM_V_at)touch $@
endif

.PHONY: python-env
