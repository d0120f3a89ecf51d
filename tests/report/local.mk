check_PROGRAMS += tests/report/test_attribution
tests_report_test_attribution_CPPFLAGS = $(TEST_CPPFLAGS)
tests_report_test_attribution_LDADD = libenginetest.la $(TEST_LIBS)
