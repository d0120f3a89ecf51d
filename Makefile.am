AM_CPPFLAGS = -D_DEFAULT_SOURCE -I$(srcdir) -I$(builddir) $(CORE_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -fvisibility=hidden -pthread

# Tests link the uninstalled core, which hides nothing from them.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
nodist_libcore_la_SOURCES =
libcore_la_LIBADD = $(CORE_LIBS) -lm

bin_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =
TESTS = $(check_PROGRAMS)
TEST_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) -DFIXTURES='"$(abs_srcdir)/fixtures"'
TEST_LIBS = libsupport.la libcore.la $(CMOCKA_LIBS)

include blockcache/local.mk
include store/local.mk
include store/hfile/local.mk
include src/local.mk
include src/filter/local.mk
include tests/support/local.mk
include tests/blockcache/local.mk
include tests/hfile/local.mk
include tests/filter/local.mk
include tests/local.mk
