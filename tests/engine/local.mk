check_LTLIBRARIES += libenginetest.la
libenginetest_la_SOURCES = \
	tests/engine/engine.c tests/engine/engine.h \
	tests/engine/model.c tests/engine/model.h
libenginetest_la_CPPFLAGS = $(TEST_CPPFLAGS)
EXTRA_DIST += fixtures/cases fixtures/sites

check_PROGRAMS += tests/engine/test_api
tests_engine_test_api_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_api_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_cases
tests_engine_test_cases_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_cases_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_clock
tests_engine_test_clock_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_clock_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_regions
tests_engine_test_regions_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_regions_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_failures
tests_engine_test_failures_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_failures_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_family_kinds
tests_engine_test_family_kinds_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_family_kinds_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_maintenance
tests_engine_test_maintenance_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_maintenance_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_program
tests_engine_test_program_CPPFLAGS = $(TEST_CPPFLAGS)
EXTRA_tests_engine_test_program_DEPENDENCIES = scanlab$(EXEEXT)
tests_engine_test_program_LDADD = libprogramtest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_properties
tests_engine_test_properties_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_properties_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_scan_call
tests_engine_test_scan_call_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_scan_call_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_schema
tests_engine_test_schema_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_schema_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_site_xml
tests_engine_test_site_xml_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_site_xml_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_steps
tests_engine_test_steps_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_steps_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_quotas
tests_engine_test_quotas_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_quotas_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_servers
tests_engine_test_servers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_servers_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_settings
tests_engine_test_settings_CPPFLAGS = $(TEST_CPPFLAGS)
tests_engine_test_settings_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/engine/test_settings_page
tests_engine_test_settings_page_CPPFLAGS = $(TEST_CPPFLAGS) -DSETTINGS_PAGE='"$(abs_srcdir)/docs/reference/settings.md"'
tests_engine_test_settings_page_LDADD = $(TEST_LIBS)

# Rewrites the tables of docs/reference/settings.md.
settings-page: tests/engine/test_settings_page$(EXEEXT)
	$(AM_V_at)tests/engine/test_settings_page --write

.PHONY: settings-page
