check_LTLIBRARIES += libdurabilitytest.la
libdurabilitytest_la_SOURCES = \
	tests/durability/sharing.c tests/durability/sharing.h \
	tests/durability/workload.c tests/durability/workload.h
libdurabilitytest_la_CPPFLAGS = $(TEST_CPPFLAGS)
durability_libs = libdurabilitytest.la libprogramtest.la $(TEST_LIBS)

check_PROGRAMS += tests/durability/test_faults
tests_durability_test_faults_CPPFLAGS = $(TEST_CPPFLAGS)
tests_durability_test_faults_LDADD = $(durability_libs)

check_PROGRAMS += tests/durability/test_cluster_faults
tests_durability_test_cluster_faults_CPPFLAGS = $(TEST_CPPFLAGS)
tests_durability_test_cluster_faults_LDADD = $(durability_libs)

check_PROGRAMS += tests/durability/test_host
tests_durability_test_host_CPPFLAGS = $(TEST_CPPFLAGS)
tests_durability_test_host_LDADD = $(durability_libs)

check_PROGRAMS += tests/durability/test_kill
tests_durability_test_kill_CPPFLAGS = $(TEST_CPPFLAGS)
tests_durability_test_kill_LDADD = $(durability_libs)

check_PROGRAMS += tests/durability/test_opening
tests_durability_test_opening_CPPFLAGS = $(TEST_CPPFLAGS)
tests_durability_test_opening_LDADD = $(durability_libs)

check_PROGRAMS += tests/durability/test_reopening
tests_durability_test_reopening_CPPFLAGS = $(TEST_CPPFLAGS)
tests_durability_test_reopening_LDADD = $(durability_libs)

check_PROGRAMS += tests/durability/test_sharing
tests_durability_test_sharing_CPPFLAGS = $(TEST_CPPFLAGS)
tests_durability_test_sharing_LDADD = $(durability_libs)

EXTRA_DIST += fixtures/directories
