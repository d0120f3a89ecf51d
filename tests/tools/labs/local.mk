check_PROGRAMS += tests/tools/labs/test_labs
tests_tools_labs_test_labs_CPPFLAGS = $(TEST_CPPFLAGS) -DLAB_RECORDINGS='"$(abs_srcdir)/tests/tools/labs"'
tests_tools_labs_test_labs_LDADD = libprogramtest.la $(TEST_LIBS)
EXTRA_DIST += $(lab_names:%=tests/tools/labs/%.jsonl)
