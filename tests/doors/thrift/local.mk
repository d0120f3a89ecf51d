check_LTLIBRARIES += libthriftclient.la
libthriftclient_la_SOURCES = tests/doors/thrift/client.c tests/doors/thrift/client.h
libthriftclient_la_CPPFLAGS = $(TEST_CPPFLAGS)

check_PROGRAMS += tests/doors/thrift/test_codec tests/doors/thrift/test_rows tests/doors/thrift/test_scanners \
	tests/doors/thrift/test_tables
tests_doors_thrift_test_codec_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_thrift_test_codec_LDADD = libthriftclient.la $(TEST_LIBS)
tests_doors_thrift_test_rows_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_thrift_test_rows_LDADD = libthriftclient.la $(TEST_LIBS)
tests_doors_thrift_test_scanners_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_thrift_test_scanners_LDADD = libthriftclient.la $(TEST_LIBS)
tests_doors_thrift_test_tables_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_thrift_test_tables_LDADD = libthriftclient.la $(TEST_LIBS)

EXTRA_DIST += tests/doors/thrift/happybase-clients tests/doors/thrift/happybase-suite tests/doors/thrift/happybase_suite.py \
	tests/doors/thrift/serving.py tests/doors/thrift/test_happybase.py

if WITH_PYTHON
TESTS += tests/doors/thrift/happybase-clients tests/doors/thrift/happybase-suite
endif
