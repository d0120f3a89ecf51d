check_LTLIBRARIES += libprogramtest.la
libprogramtest_la_SOURCES = tests/import/program.c tests/import/program.h
libprogramtest_la_CPPFLAGS = $(TEST_CPPFLAGS) -DPROGRAM_DIRECTORY='"$(abs_builddir)"'

check_PROGRAMS += tests/import/test_csv
tests_import_test_csv_CPPFLAGS = $(TEST_CPPFLAGS)
tests_import_test_csv_LDADD = libprogramtest.la $(TEST_LIBS)

check_PROGRAMS += tests/import/test_tsv
tests_import_test_tsv_CPPFLAGS = $(TEST_CPPFLAGS)
tests_import_test_tsv_LDADD = libprogramtest.la $(TEST_LIBS)
