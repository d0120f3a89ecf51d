# `make bench BENCH_ARGS='100000 cells'` runs one section on fewer rows.
EXTRA_PROGRAMS = tests/bench/policies
if HAVE_ROCKSDB
EXTRA_PROGRAMS += tests/bench/bench
CLEANFILES += tests/bench/bench
tests_bench_bench_SOURCES = \
	tests/bench/bench.h \
	tests/bench/cells.c tests/bench/cells.h \
	tests/bench/cells_bare.c \
	tests/bench/cells_rocksdb.c \
	tests/bench/cells_scanlab.c \
	tests/bench/import.c \
	tests/bench/main.c \
	tests/bench/memory.c \
	tests/bench/scale.c \
	tests/bench/shell.c \
	tests/bench/startup.c \
	tests/bench/workloads.c
tests_bench_bench_CPPFLAGS = $(AM_CPPFLAGS) $(ROCKSDB_CFLAGS) -DPROGRAM_DIRECTORY='"$(abs_builddir)"'
tests_bench_bench_LDADD = libscanlab.la $(ROCKSDB_LIBS)

bench: tests/bench/bench scanlab$(EXEEXT)
	@tests/bench/bench $(or $(BENCH_ARGS),startup cells history scale)
	@for target in $(if $(BENCH_ARGS),,$(BENCH_TARGETS)); do $(MAKE) $(AM_MAKEFLAGS) -s $$target || exit; done

bench-long: tests/bench/bench scanlab$(EXEEXT)
	@tests/bench/bench shell import memory
	@for target in $(BENCH_LONG_TARGETS); do $(MAKE) $(AM_MAKEFLAGS) -s $$target || exit; done
else
bench bench-long:
	@echo 'make bench needs RocksDB, Debian package librocksdb-dev. Install it and configure again.' >&2
	@exit 1
endif

# The tables of docs/reference/performance.md. The logs stay in build/bench.
BENCH_RUNS = 5
bench-medians:
	@$(MKDIR_P) build/bench && rm -f build/bench/*.log
	@for run in $$(seq $(BENCH_RUNS)); do $(MAKE) $(AM_MAKEFLAGS) -s bench > build/bench/$$run.log || exit; done
	@python3 $(srcdir)/tests/bench/medians.py build/bench/*.log
EXTRA_DIST += tests/bench/medians.py

EXTRA_DIST += tests/bench/policies.py tests/bench/policies.yaml
CLEANFILES += tests/bench/policies
tests_bench_policies_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_policies_LDADD = libsimulate.la libreport.la $(TEST_LIBS)

if WITH_PYTHON
BENCH_TARGETS += bench-policies
build/libcachesim/ready:
	$(AM_V_GEN)python3 -m venv --clear $(@D) && $(@D)/bin/pip install --quiet --disable-pip-version-check \
		--only-binary :all: libcachesim==0.3.5 && touch $@
bench-policies: tests/bench/policies build/libcachesim/ready
	@build/libcachesim/bin/python $(srcdir)/tests/bench/policies.py tests/bench/policies \
		$(srcdir)/tests/bench/policies.yaml
endif

EXTRA_DIST += tests/bench/filter tests/bench/java tests/bench/stock

if WITH_JAVA
BENCH_TARGETS += bench-stock
BENCH_LONG_TARGETS += bench-stock-long bench-java-filter
LINT_TARGETS += lint-bench

# `make bench-stock BENCH_ROWS=100000` is quicker.
BENCH_ROWS = 1000000
bench-stock: scanlab$(EXEEXT)
	@$(srcdir)/tests/bench/stock short $(BENCH_ROWS)
bench-stock-long: scanlab$(EXEEXT)
	@$(srcdir)/tests/bench/stock long $(BENCH_ROWS)

# The filter is the example project's, and the table has ten times the rows.
filter_bench_sources = $(srcdir)/tests/bench/filter/JavaFilterBench.java \
	$(srcdir)/fixtures/java-example/src/main/java/example/RowKeySetFilter.java
bench-java-filter: java src/java/target/classpath
	@jars=src/java/target/scanlab.jar:$$(cat src/java/target/classpath) && \
		javac -proc:none -d build/bench -cp "$$jars" $(filter_bench_sources) && \
		java -cp "build/bench:$(clients):$$jars" -Dhbase.log=OFF JavaFilterBench $$((10 * $(BENCH_ROWS)))

lint-bench:
	$(AM_V_at)$(lint_java) -cp "$$($(clients)/run-java client-2.6.4)" $(srcdir)/tests/bench/java/*.java
	$(AM_V_at)$(lint_java) -cp "$$($(clients)/run-java client-2.6.4)" -sourcepath $(srcdir)/src/java/src/main/java \
		$(filter_bench_sources)
	$(AM_V_at)cd $(srcdir) && shellcheck -x tests/bench/stock
endif

.PHONY: bench bench-long bench-medians bench-policies bench-stock bench-stock-long bench-java-filter lint-bench
