EXTRA_DIST += fixtures/shell

check_PROGRAMS += tests/tools/shell/test_scripts
tests_tools_shell_test_scripts_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_shell_test_scripts_LDADD = libprogramtest.la $(TEST_LIBS)

check_PROGRAMS += tests/tools/shell/test_session
tests_tools_shell_test_session_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_shell_test_session_LDADD = libprogramtest.la $(TEST_LIBS)

check_PROGRAMS += tests/tools/shell/test_terminal
tests_tools_shell_test_terminal_CPPFLAGS = $(TEST_CPPFLAGS)
tests_tools_shell_test_terminal_LDADD = libprogramtest.la $(TEST_LIBS) -lutil
