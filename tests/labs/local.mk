check_PROGRAMS += tests/labs/test_labs
tests_labs_test_labs_CPPFLAGS = $(TEST_CPPFLAGS) -DLAB_RECORDINGS='"$(abs_srcdir)/tests/labs"'
tests_labs_test_labs_LDADD = libprogramtest.la $(TEST_LIBS)
EXTRA_DIST += $(lab_names:%=tests/labs/%.jsonl)
