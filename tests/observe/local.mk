check_LTLIBRARIES += librandomscans.la
librandomscans_la_SOURCES = tests/observe/random_scans.c tests/observe/random_scans.h
librandomscans_la_CPPFLAGS = $(TEST_CPPFLAGS)

check_PROGRAMS += tests/observe/test_shaking
tests_observe_test_shaking_CPPFLAGS = $(TEST_CPPFLAGS)
tests_observe_test_shaking_LDADD = librandomscans.la libenginetest.la $(TEST_LIBS)

SHAKEN_TABLES = 4000
shake: $(BUILT_SOURCES)
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -s tests/observe/test_shaking
	$(AM_V_at)tests/observe/test_shaking $(SHAKEN_TABLES)
.PHONY: shake

check_PROGRAMS += tests/observe/test_explain
tests_observe_test_explain_CPPFLAGS = $(TEST_CPPFLAGS)
tests_observe_test_explain_LDADD = librandomscans.la libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/observe/test_scans
tests_observe_test_scans_CPPFLAGS = $(TEST_CPPFLAGS)
tests_observe_test_scans_LDADD = librandomscans.la libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/observe/test_slow_log
tests_observe_test_slow_log_CPPFLAGS = $(TEST_CPPFLAGS)
tests_observe_test_slow_log_LDADD = libenginetest.la $(TEST_LIBS)

if WITH_JAVA
TESTS += tests/observe/test_stock_clients.sh
endif
EXTRA_DIST += tests/observe/java tests/observe/test_stock_clients.sh

check_PROGRAMS += tests/observe/test_warnings
tests_observe_test_warnings_CPPFLAGS = $(TEST_CPPFLAGS)
tests_observe_test_warnings_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/observe/test_watch
tests_observe_test_watch_CPPFLAGS = $(TEST_CPPFLAGS)
tests_observe_test_watch_LDADD = librandomscans.la libenginetest.la $(TEST_LIBS)
