check_LTLIBRARIES += libprogramtest.la
libprogramtest_la_SOURCES = tests/tools/import/program.c tests/tools/import/program.h
libprogramtest_la_CPPFLAGS = $(TEST_CPPFLAGS) -DPROGRAM_DIRECTORY='"$(abs_builddir)"'

check_PROGRAMS += tests/tools/import/test_csv
tests_tools_import_test_csv_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_import_test_csv_LDADD = libprogramtest.la $(TEST_LIBS)

check_PROGRAMS += tests/tools/import/test_tsv
tests_tools_import_test_tsv_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_import_test_tsv_LDADD = libprogramtest.la $(TEST_LIBS)
