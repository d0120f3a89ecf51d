check_PROGRAMS += tests/tools/report/test_attribution
tests_tools_report_test_attribution_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_report_test_attribution_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/tools/report/test_report
tests_tools_report_test_report_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_report_test_report_LDADD = libreport.la libprogramtest.la $(TEST_LIBS)

EXTRA_DIST += fixtures/reports
