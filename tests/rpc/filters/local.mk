check_PROGRAMS += tests/rpc/filters/test_filters
tests_rpc_filters_test_filters_CPPFLAGS = $(TEST_CPPFLAGS) \
	-DRECORDED='"$(abs_srcdir)/tests/rpc/filters/recorded.jsonl"'
tests_rpc_filters_test_filters_LDADD = libfiltertest.la $(TEST_LIBS)
EXTRA_DIST += tests/rpc/filters/recorded.jsonl
