check_LTLIBRARIES += libsupport.la
libsupport_la_SOURCES = tests/support/inside.h tests/support/support.c tests/support/support.h
libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)
