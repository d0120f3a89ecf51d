ACLOCAL_AMFLAGS = -I m4
AM_MAKEFLAGS = --no-print-directory
AM_CPPFLAGS = -D_DEFAULT_SOURCE -I$(srcdir) -I$(builddir) $(CORE_CFLAGS)
# A fused multiply-add would round otherwise than Java does.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR) \
	-fvisibility=hidden -ffp-contract=off -pthread

# Each source is compiled once, as position-independent code. The static library is made of the same objects.
AM_LIBTOOLFLAGS = --tag=disable-static

# Tests link the uninstalled core, which hides nothing from them.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES = src/scanlab.h
nodist_libcore_la_SOURCES =
libcore_la_LIBADD = $(CORE_LIBS) -lunistring -lm

# Users get only what is marked SL_API.
lib_LTLIBRARIES = libscanlab.la
libscanlab_la_SOURCES =
libscanlab_la_LIBADD = libcore.la
libscanlab_la_LDFLAGS = -version-info 0:0:0 -no-undefined
libscanlab_la_LIBTOOLFLAGS =
pkgconfig_DATA = scanlab.pc

bin_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
check_DATA =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md CONTRIBUTING.md LICENSE NOTICE README.md docs quickstart \
	.clang-format .clang-tidy .ruff.toml tests/.clang-tidy
TESTS = $(check_PROGRAMS)
protos =

# Targets that a directory adds to `make bench`, `make bench-long`, `make lint` and `make clean`.
BENCH_TARGETS =
BENCH_LONG_TARGETS =
LINT_TARGETS =
CLEAN_TARGETS =
TEST_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) -DFIXTURES='"$(abs_srcdir)/fixtures"'
TEST_LIBS = libsupport.la libcore.la $(CMOCKA_LIBS)

include blockcache/local.mk
include blockcache/policy/local.mk
include store/local.mk
include store/base/local.mk
include store/files/local.mk
include store/hfile/local.mk
include store/memstore/local.mk
include store/read/local.mk
include store/rewrite/local.mk
include store/shortcuts/local.mk
include src/engine/client/local.mk
include src/engine/cluster/local.mk
include src/engine/filter/local.mk
include src/engine/region/local.mk
include src/engine/schema/local.mk
include src/engine/server/local.mk
include src/observe/local.mk
include src/doors/local.mk
include src/doors/net/local.mk
include src/doors/rpc/local.mk
include src/doors/rpc/admin/local.mk
include src/doors/rpc/data/local.mk
include src/doors/rpc/filters/local.mk
include src/doors/steps/local.mk
include src/doors/thrift/local.mk
include src/doors/zk/local.mk
include src/tools/cli/local.mk
include src/pages/local.mk
include src/tools/report/local.mk
include src/tools/shrink/local.mk
include src/tools/simulate/local.mk
include src/java/local.mk
include src/python/local.mk
include src/tools/http/local.mk
include src/tools/import/local.mk
include src/tools/lab/local.mk
include src/tools/shell/local.mk
include src/tools/travel/local.mk
include tests/support/local.mk
include tests/blockcache/local.mk
include tests/snapshots/local.mk
include tests/store/local.mk
include tests/store/hfile/local.mk
include tests/engine/filter/local.mk
include tests/engine/local.mk
include tests/tools/import/local.mk
include tests/durability/local.mk
include tests/tools/labs/local.mk
include tests/verified/local.mk
include tests/tools/shell/local.mk
include tests/doors/net/local.mk
include tests/doors/rpc/local.mk
include tests/clients/local.mk
include tests/fidelity/local.mk
include tests/doors/thrift/local.mk
include tests/java/local.mk
include tests/python/local.mk
include tests/observe/local.mk
include tests/tools/report/local.mk
include tests/tools/shrink/local.mk
include tests/tools/travel/local.mk
include tests/tools/simulate/local.mk
include tests/pages/local.mk
include tests/bench/local.mk
include tests/fuzz/local.mk
include tests/hardening/local.mk
include tests/portable/local.mk
include tests/local.mk
include src/packaging/local.mk

# One run of the compiler writes both files of a .proto.
generated = $(protos:.proto=.pb-c.c) $(protos:.proto=.pb-c.h)
nodist_libcore_la_SOURCES += $(protos:.proto=.pb-c.c)
BUILT_SOURCES += $(generated)
CLEANFILES += $(generated)
EXTRA_DIST += $(protos)
%.pb-c.c %.pb-c.h: %.proto
	$(AM_V_GEN)$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $(srcdir)/$*.proto

JOBS = $$(getconf _NPROCESSORS_ONLN)

# `N passed, N failed` for the last `make check`.
check-totals:
	@$(AWK) -f $(packaging)/count-tests.awk $(TEST_LOGS)

# Prepares a build with other flags in $(variant). It is a copy of the distribution, because Automake cannot
# build elsewhere from a tree that is itself configured.
configure-variant:
	$(AM_V_at)rm -rf $(variant) && $(MKDIR_P) build
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -s distdir distdir=$(variant) top_distdir=$(variant)
	$(AM_V_at)cd $(variant) && ./configure -q --disable-shared --disable-dependency-tracking --without-java \
		--without-python CC='$(CC)' $(flags)
	$(AM_V_at)rm -f $(variant)/*conftest*

# Builds only $(programs) there.
build-variant: configure-variant
	$(AM_V_at)MAKEFLAGS= $(MAKE) $(AM_MAKEFLAGS) -s -C $(variant) $(BUILT_SOURCES) >/dev/null
	$(AM_V_at)MAKEFLAGS= $(MAKE) $(AM_MAKEFLAGS) -s -C $(variant) -j$(JOBS) $(programs) >/dev/null

check-variant: configure-variant
	$(AM_V_at)MAKEFLAGS= $(MAKE) $(AM_MAKEFLAGS) -s -C $(variant) -j$(JOBS) check TESTS= >/dev/null
	$(AM_V_at)MAKEFLAGS= $(MAKE) $(AM_MAKEFLAGS) -s -C $(variant) -j$(JOBS) check VERBOSE=1

sanitize:
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) check-variant variant=build/sanitize \
		flags="--enable-sanitizers CFLAGS='-O1 -g'"

threaded_test = tests/hardening/test_threads
tsan:
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) build-variant variant=build/tsan programs=$(threaded_test) \
		flags="CFLAGS='-O1 -g -fsanitize=thread'"
	$(AM_V_at)TSAN_OPTIONS='halt_on_error=1 suppressions=$(srcdir)/tests/hardening/tsan.supp' \
		build/tsan/$(threaded_test)

# What the fuzzers learn stays in build/fuzzed, for the next run.
FUZZ_SECONDS = 600
FUZZ_TARGETS = hfile filter steps rpc zookeeper thrift snapshot directory http workload jmx
fuzz:
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) build-variant variant=build/fuzz programs=tests/fuzz/fuzzer CC=clang \
		flags="--enable-sanitizers --enable-fuzzer CFLAGS='-O1 -g'"
	$(AM_V_at)$(srcdir)/tests/fuzz/run build/fuzz/tests/fuzz/fuzzer build/fuzzed $(FUZZ_SECONDS) $(FUZZ_TARGETS)

# With COVERAGE_FLAGS=--enable-sanitizers, one build does for `make sanitize` too. -pthread would make the counters
# atomic and the tests far slower. A race can then make a line's count negative, which gcovr is told to pass over.
coverage:
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) check-variant variant=build/coverage \
		flags="$(COVERAGE_FLAGS) CFLAGS='-Og -g1 --coverage -fprofile-update=single'"
	$(AM_V_at)cd build/coverage && gcovr --filter '(src|store|blockcache)/' --exclude '.*\.pb-c\.' \
		--gcov-ignore-parse-errors --print-summary --fail-under-line 90

# `make lint LINT_FILES='a.c b.h'` checks only those.
LINT_FILES = $$(find blockcache src store tests -name '*.[ch]' ! -name '*.pb-c.*' -o -name '*.py')
every_cppflag = $(foreach flags,$(filter %_CPPFLAGS,$(.VARIABLES)),$($(flags)))

# The analyzer's steps for each function. Its own default, 225000, takes four times as long.
ANALYZER_STEPS = 40000

# One file to a process: given several, clang-tidy 14 reports va_lists that are fine.
lint: $(BUILT_SOURCES) $(LINT_TARGETS)
	$(AM_V_at)cd $(srcdir) && python3 tests/layers.py
	$(AM_V_at)cd $(srcdir) && ls $(LINT_FILES) | grep '\.[ch]$$' | xargs -r clang-format --dry-run --Werror
	$(AM_V_at)cd $(srcdir) && ls $(LINT_FILES) | grep '\.py$$' | xargs -r ruff check
	$(AM_V_at)cd $(srcdir) && ls $(LINT_FILES) | grep '\.c$$' | xargs -r -P $(JOBS) -I FILE \
		clang-tidy --quiet FILE -- -std=c11 -fno-caret-diagnostics -I. -Isrc -I$(abs_builddir) \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS) $(DEFS) $(every_cppflag) $(ROCKSDB_CFLAGS)

clean-local: $(CLEAN_TARGETS)
	rm -rf build

# Automake leaves the emptied .deps, and what autoreconf made when ./quickstart ran it.
distclean-local: clean-am
	rm -rf autom4te.cache configure~ $$(find . -name '$(DEPDIR)' -type d -prune)

.PHONY: check-totals configure-variant build-variant check-variant sanitize tsan fuzz coverage lint
