check_PROGRAMS += tests/doors/rpc/filters/test_filters
tests_doors_rpc_filters_test_filters_CPPFLAGS = $(TEST_CPPFLAGS) \
	-DRECORDED='"$(abs_srcdir)/tests/doors/rpc/filters/recorded.jsonl"'
tests_doors_rpc_filters_test_filters_LDADD = libfiltertest.la $(TEST_LIBS)
EXTRA_DIST += tests/doors/rpc/filters/recorded.jsonl
