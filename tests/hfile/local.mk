check_LTLIBRARIES += libhfiletest.la
libhfiletest_la_SOURCES = \
	src/cli/hfile_command.c \
	tests/hfile/command.c tests/hfile/command.h \
	tests/hfile/files.c tests/hfile/files.h \
	tests/hfile/lookup.c tests/hfile/lookup.h
libhfiletest_la_CPPFLAGS = $(TEST_CPPFLAGS)
EXTRA_DIST += fixtures/hfiles

check_PROGRAMS += tests/hfile/test_command
tests_hfile_test_command_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hfile_test_command_LDADD = libhfiletest.la $(TEST_LIBS)

check_PROGRAMS += tests/hfile/test_damage
tests_hfile_test_damage_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hfile_test_damage_LDADD = libhfiletest.la $(TEST_LIBS)

check_PROGRAMS += tests/hfile/test_formats
tests_hfile_test_formats_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hfile_test_formats_LDADD = libhfiletest.la $(TEST_LIBS)

check_PROGRAMS += tests/hfile/test_samples
tests_hfile_test_samples_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hfile_test_samples_LDADD = libhfiletest.la $(TEST_LIBS)

check_PROGRAMS += tests/hfile/test_writer
tests_hfile_test_writer_CPPFLAGS = $(TEST_CPPFLAGS)
tests_hfile_test_writer_LDADD = libhfiletest.la $(TEST_LIBS)
