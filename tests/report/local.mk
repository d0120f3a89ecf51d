check_PROGRAMS += tests/report/test_attribution
tests_report_test_attribution_CPPFLAGS = $(TEST_CPPFLAGS)
tests_report_test_attribution_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/report/test_report
tests_report_test_report_CPPFLAGS = $(TEST_CPPFLAGS)
tests_report_test_report_LDADD = libreport.la libshelltest.la $(TEST_LIBS)

TESTS += tests/report/browser.sh
EXTRA_DIST += fixtures/reports tests/report/browser.sh tests/report/probe.js
