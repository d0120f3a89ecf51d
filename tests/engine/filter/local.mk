check_LTLIBRARIES += libfiltertest.la
libfiltertest_la_SOURCES = tests/engine/filter/trace.c tests/engine/filter/trace.h
libfiltertest_la_CPPFLAGS = $(TEST_CPPFLAGS)
EXTRA_DIST += tests/engine/filter/recorded

check_PROGRAMS += tests/engine/filter/test_recorded
tests_engine_filter_test_recorded_CPPFLAGS = $(TEST_CPPFLAGS) -DRECORDED='"$(abs_srcdir)/tests/engine/filter/recorded"'
tests_engine_filter_test_recorded_LDADD = libfiltertest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/filter/test_refusals
tests_engine_filter_test_refusals_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_filter_test_refusals_LDADD = libfiltertest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/filter/test_behaviour
tests_engine_filter_test_behaviour_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_filter_test_behaviour_LDADD = libfiltertest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/filter/test_custom
tests_engine_filter_test_custom_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_filter_test_custom_LDADD = libfiltertest.la $(TEST_LIBS)
