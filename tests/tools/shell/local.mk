shell_test_cppflags = $(TEST_CPPFLAGS) -DSHELL_PROGRAM='"$(abs_builddir)/scanlab$(EXEEXT)"'
EXTRA_DIST += fixtures/shell

check_LTLIBRARIES += libshelltest.la
libshelltest_la_SOURCES = tests/tools/shell/program.c tests/tools/shell/program.h
libshelltest_la_CPPFLAGS = $(shell_test_cppflags)

check_PROGRAMS += tests/tools/shell/test_scripts
tests_tools_shell_test_scripts_CPPFLAGS = $(shell_test_cppflags)
tests_tools_shell_test_scripts_LDADD = libshelltest.la $(TEST_LIBS)

check_PROGRAMS += tests/tools/shell/test_session
tests_tools_shell_test_session_CPPFLAGS = $(shell_test_cppflags)
tests_tools_shell_test_session_LDADD = libshelltest.la $(TEST_LIBS)

check_PROGRAMS += tests/tools/shell/test_terminal
tests_tools_shell_test_terminal_CPPFLAGS = $(shell_test_cppflags)
tests_tools_shell_test_terminal_LDADD = libshelltest.la $(TEST_LIBS) -lutil
