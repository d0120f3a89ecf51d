check_LTLIBRARIES += libhfiletest.la
libhfiletest_la_SOURCES = \
	src/cli/hfile_command.c src/cli/hfile_command.h \
	tests/hfile/command.c tests/hfile/command.h \
	tests/hfile/files.c tests/hfile/files.h \
	tests/hfile/lookup.c tests/hfile/lookup.h
libhfiletest_la_CPPFLAGS = $(TEST_CPPFLAGS)
EXTRA_DIST += fixtures/hfiles

check_PROGRAMS += tests/hfile/test_samples
tests_hfile_test_samples_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hfile_test_samples_LDADD = libhfiletest.la $(TEST_LIBS)
