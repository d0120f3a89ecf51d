check_LTLIBRARIES += libfiltertest.la
libfiltertest_la_SOURCES = tests/filter/trace.c tests/filter/trace.h
libfiltertest_la_CPPFLAGS = $(TEST_CPPFLAGS)
EXTRA_DIST += tests/filter/recorded

check_PROGRAMS += tests/filter/test_recorded
tests_filter_test_recorded_CPPFLAGS = $(TEST_CPPFLAGS) -DRECORDED='"$(abs_srcdir)/tests/filter/recorded"'
tests_filter_test_recorded_LDADD = libfiltertest.la $(TEST_LIBS)

check_PROGRAMS += tests/filter/test_refusals
tests_filter_test_refusals_CPPFLAGS = $(TEST_CPPFLAGS)
tests_filter_test_refusals_LDADD = libfiltertest.la $(TEST_LIBS)

check_PROGRAMS += tests/filter/test_behaviour
tests_filter_test_behaviour_CPPFLAGS = $(TEST_CPPFLAGS)
tests_filter_test_behaviour_LDADD = libfiltertest.la $(TEST_LIBS)

check_PROGRAMS += tests/filter/test_custom
tests_filter_test_custom_CPPFLAGS = $(TEST_CPPFLAGS)
tests_filter_test_custom_LDADD = libfiltertest.la $(TEST_LIBS)
