# `make bench BENCH_ARGS='100000 cells'` runs one section on fewer rows.
if HAVE_ROCKSDB
EXTRA_PROGRAMS = tests/bench/bench
CLEANFILES += tests/bench/bench
tests_bench_bench_SOURCES = \
	tests/bench/bench.h \
	tests/bench/cells.c tests/bench/cells.h \
	tests/bench/cells_rocksdb.c \
	tests/bench/cells_scanlab.c \
	tests/bench/import.c \
	tests/bench/main.c \
	tests/bench/shell.c \
	tests/bench/startup.c
tests_bench_bench_CPPFLAGS = $(AM_CPPFLAGS) $(ROCKSDB_CFLAGS) -DPROGRAM_DIRECTORY='"$(abs_builddir)"'
tests_bench_bench_LDADD = libscanlab.la $(ROCKSDB_LIBS)

bench: tests/bench/bench scanlab$(EXEEXT)
	@tests/bench/bench $(BENCH_ARGS)
	@for target in $(if $(BENCH_ARGS),,$(BENCH_TARGETS)); do $(MAKE) $(AM_MAKEFLAGS) -s $$target || exit; done
else
bench:
	@echo 'make bench needs RocksDB, Debian package librocksdb-dev. Install it and configure again.' >&2
	@exit 1
endif

.PHONY: bench
