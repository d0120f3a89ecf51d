check_LTLIBRARIES += libhfiletest.la
libhfiletest_la_SOURCES = \
	src/tools/cli/hfile_command.c src/tools/cli/options.c \
	tests/store/hfile/command.c tests/store/hfile/command.h \
	tests/store/hfile/files.c tests/store/hfile/files.h \
	tests/store/hfile/lookup.c tests/store/hfile/lookup.h
libhfiletest_la_CPPFLAGS = $(TEST_CPPFLAGS)
EXTRA_DIST += fixtures/hfiles

check_PROGRAMS += tests/store/hfile/test_command
tests_store_hfile_test_command_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_hfile_test_command_LDADD = libhfiletest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/hfile/test_damage
tests_store_hfile_test_damage_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_hfile_test_damage_LDADD = libhfiletest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/hfile/test_formats
tests_store_hfile_test_formats_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_hfile_test_formats_LDADD = libhfiletest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/hfile/test_samples
tests_store_hfile_test_samples_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_hfile_test_samples_LDADD = libhfiletest.la $(TEST_LIBS)

check_PROGRAMS += tests/store/hfile/test_writer
tests_store_hfile_test_writer_CPPFLAGS = $(TEST_CPPFLAGS)
tests_store_hfile_test_writer_LDADD = libhfiletest.la $(TEST_LIBS)
