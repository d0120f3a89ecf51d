check_LTLIBRARIES += libthriftclient.la
libthriftclient_la_SOURCES = tests/thrift/client.c tests/thrift/client.h
libthriftclient_la_CPPFLAGS = $(TEST_CPPFLAGS)

check_PROGRAMS += tests/thrift/test_codec tests/thrift/test_rows tests/thrift/test_scanners \
	tests/thrift/test_tables
tests_thrift_test_codec_CPPFLAGS = $(TEST_CPPFLAGS)
tests_thrift_test_codec_LDADD = libthriftclient.la $(TEST_LIBS)
tests_thrift_test_rows_CPPFLAGS = $(TEST_CPPFLAGS)
tests_thrift_test_rows_LDADD = libthriftclient.la $(TEST_LIBS)
tests_thrift_test_scanners_CPPFLAGS = $(TEST_CPPFLAGS)
tests_thrift_test_scanners_LDADD = libthriftclient.la $(TEST_LIBS)
tests_thrift_test_tables_CPPFLAGS = $(TEST_CPPFLAGS)
tests_thrift_test_tables_LDADD = libthriftclient.la $(TEST_LIBS)

EXTRA_DIST += tests/thrift/happybase-clients tests/thrift/happybase-suite tests/thrift/happybase_suite.py \
	tests/thrift/serving.py tests/thrift/test_happybase.py

if WITH_PYTHON
TESTS += tests/thrift/happybase-clients tests/thrift/happybase-suite
endif
