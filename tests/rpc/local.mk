check_LTLIBRARIES += libwire.la
libwire_la_SOURCES = tests/rpc/wire_client.c tests/rpc/wire_client.h
libwire_la_CPPFLAGS = $(TEST_CPPFLAGS)
WIRE_TEST_LIBS = libwire.la $(TEST_LIBS)

include tests/rpc/admin/local.mk
include tests/rpc/data/local.mk
include tests/rpc/filters/local.mk
