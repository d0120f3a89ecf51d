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

# Fresh patterns, charsets and substrings against the JDK, which must be 17. With the jars of joni and jcodings on
# CLASSPATH, against Joni too. recorded/jdk.jsonl is from seed 1.
REGEX_SEED = 2
REGEX_COUNT = 100000
EXTRA_DIST += tests/engine/filter/RandomPatterns.java
check-regex: tests/engine/filter/test_recorded
	$(AM_V_at)java $(srcdir)/tests/engine/filter/RandomPatterns.java $(REGEX_SEED) $(REGEX_COUNT) \
		| tests/engine/filter/test_recorded /dev/stdin
.PHONY: check-regex
