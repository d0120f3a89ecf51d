check_LTLIBRARIES += libvisits.la
libvisits_la_SOURCES = tests/hardening/host.c tests/hardening/host.h tests/hardening/visits.c tests/hardening/visits.h
libvisits_la_CPPFLAGS = $(TEST_CPPFLAGS)
visit_libs = libvisits.la libadmincalls.la libthriftclient.la $(WIRE_TEST_LIBS)

check_PROGRAMS += tests/hardening/test_limits
tests_hardening_test_limits_CPPFLAGS = $(TEST_CPPFLAGS) $(if $(findstring -fsanitize,$(CFLAGS)),-DSANITIZED)
tests_hardening_test_limits_LDADD = libhfiletest.la $(visit_libs)

check_PROGRAMS += tests/hardening/test_long_lists
tests_hardening_test_long_lists_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hardening_test_long_lists_LDADD = libenginetest.la $(TEST_LIBS)

check_PROGRAMS += tests/hardening/test_many_servers
tests_hardening_test_many_servers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hardening_test_many_servers_LDADD = $(visit_libs)

check_PROGRAMS += tests/hardening/test_memory
tests_hardening_test_memory_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hardening_test_memory_LDADD = $(visit_libs)

check_PROGRAMS += tests/hardening/test_soak
tests_hardening_test_soak_CPPFLAGS = $(TEST_CPPFLAGS) $(if $(findstring -fsanitize,$(CFLAGS)),-DSANITIZED)
tests_hardening_test_soak_LDADD = libenginetest.la $(TEST_LIBS)

SOAK_SECONDS = 1800
SOAK_SEED = 1
soak: $(BUILT_SOURCES)
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -s tests/hardening/test_soak
	$(AM_V_at)tests/hardening/test_soak $(SOAK_SEED) $(SOAK_SECONDS)
.PHONY: soak

check_PROGRAMS += tests/hardening/test_threads
tests_hardening_test_threads_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hardening_test_threads_LDADD = libhttp.la $(visit_libs)

check_PROGRAMS += tests/hardening/test_wrong_index
tests_hardening_test_wrong_index_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hardening_test_wrong_index_LDADD = libhfiletest.la $(TEST_LIBS)

EXTRA_DIST += tests/hardening/tsan.supp
