check_LTLIBRARIES += libadmincalls.la
libadmincalls_la_SOURCES = tests/doors/rpc/admin/calls.c tests/doors/rpc/admin/calls.h
libadmincalls_la_CPPFLAGS = $(TEST_CPPFLAGS)

check_PROGRAMS += tests/doors/rpc/admin/test_cluster tests/doors/rpc/admin/test_regions tests/doors/rpc/admin/test_schema \
	tests/doors/rpc/admin/test_zookeeper
tests_doors_rpc_admin_test_cluster_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_rpc_admin_test_cluster_LDADD = libadmincalls.la $(WIRE_TEST_LIBS)
tests_doors_rpc_admin_test_regions_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_rpc_admin_test_regions_LDADD = libadmincalls.la $(WIRE_TEST_LIBS)
tests_doors_rpc_admin_test_schema_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_rpc_admin_test_schema_LDADD = libadmincalls.la $(WIRE_TEST_LIBS)
tests_doors_rpc_admin_test_zookeeper_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_rpc_admin_test_zookeeper_LDADD = libadmincalls.la $(WIRE_TEST_LIBS)
