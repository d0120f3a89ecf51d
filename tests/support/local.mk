check_LTLIBRARIES += libsupport.la
libsupport_la_SOURCES = tests/support/support.c tests/support/support.h
libsupport_la_CPPFLAGS = $(TEST_CPPFLAGS)
