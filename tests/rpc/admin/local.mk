check_LTLIBRARIES += libadmincalls.la
libadmincalls_la_SOURCES = tests/rpc/admin/calls.c tests/rpc/admin/calls.h
libadmincalls_la_CPPFLAGS = $(TEST_CPPFLAGS)

check_PROGRAMS += tests/rpc/admin/test_cluster tests/rpc/admin/test_regions tests/rpc/admin/test_schema \
	tests/rpc/admin/test_zookeeper
tests_rpc_admin_test_cluster_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rpc_admin_test_cluster_LDADD = libadmincalls.la $(WIRE_TEST_LIBS)
tests_rpc_admin_test_regions_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rpc_admin_test_regions_LDADD = libadmincalls.la $(WIRE_TEST_LIBS)
tests_rpc_admin_test_schema_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rpc_admin_test_schema_LDADD = libadmincalls.la $(WIRE_TEST_LIBS)
tests_rpc_admin_test_zookeeper_CPPFLAGS = $(TEST_CPPFLAGS)
tests_rpc_admin_test_zookeeper_LDADD = libadmincalls.la $(WIRE_TEST_LIBS)
