check_PROGRAMS += tests/tools/import/test_csv
tests_tools_import_test_csv_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_import_test_csv_LDADD = libprogramtest.la $(TEST_LIBS)

check_PROGRAMS += tests/tools/import/test_tsv
tests_tools_import_test_tsv_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_import_test_tsv_LDADD = libprogramtest.la $(TEST_LIBS)
