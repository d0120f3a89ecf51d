check_LTLIBRARIES += librandomscans.la
librandomscans_la_SOURCES = tests/explain/random_scans.c tests/explain/random_scans.h
librandomscans_la_CPPFLAGS = $(TEST_CPPFLAGS)

check_PROGRAMS += tests/explain/test_shaking
tests_explain_test_shaking_CPPFLAGS = $(TEST_CPPFLAGS)
tests_explain_test_shaking_LDADD = librandomscans.la libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/explain/test_explain
tests_explain_test_explain_CPPFLAGS = $(TEST_CPPFLAGS)
tests_explain_test_explain_LDADD = librandomscans.la libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/explain/test_scans
tests_explain_test_scans_CPPFLAGS = $(TEST_CPPFLAGS)
tests_explain_test_scans_LDADD = librandomscans.la libenginetest.la $(TEST_LIBS)

if WITH_JAVA
TESTS += tests/explain/test_stock_clients.sh
endif
EXTRA_DIST += tests/explain/java tests/explain/test_stock_clients.sh

check_PROGRAMS += tests/explain/test_warnings
tests_explain_test_warnings_CPPFLAGS = $(TEST_CPPFLAGS)
tests_explain_test_warnings_LDADD = libenginetest.la $(TEST_LIBS)
