check_LTLIBRARIES += libsupport.la
libsupport_la_SOURCES = tests/support/inside.h tests/support/support.c tests/support/support.h tests/support/terminal.h
libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)

check_LTLIBRARIES += libprogramtest.la
libprogramtest_la_SOURCES = tests/support/sandbox.c tests/support/sandbox.h
libprogramtest_la_CPPFLAGS = $(TEST_CPPFLAGS) -DPROGRAM_DIRECTORY='"$(abs_builddir)"'
