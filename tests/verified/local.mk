EXTRA_DIST += fixtures/verified

check_PROGRAMS += tests/verified/test_scenarios
tests_verified_test_scenarios_CPPFLAGS = $(TEST_CPPFLAGS)
tests_verified_test_scenarios_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/verified/test_faults
tests_verified_test_faults_CPPFLAGS = $(TEST_CPPFLAGS)
tests_verified_test_faults_LDADD = $(TEST_LIBS)
