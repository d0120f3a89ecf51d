check_PROGRAMS += tests/labs/test_labs
tests_labs_test_labs_SOURCES = tests/labs/test_labs.c src/cli/options.c
tests_labs_test_labs_CPPFLAGS = $(TEST_CPPFLAGS) -DLAB_RECORDINGS='"$(abs_srcdir)/tests/labs"'
tests_labs_test_labs_LDADD = liblab.la $(TEST_LIBS)
EXTRA_DIST += tests/labs/partial-results.jsonl tests/labs/pollution.jsonl
