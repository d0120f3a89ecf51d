check_LTLIBRARIES += libwire.la
libwire_la_SOURCES = tests/doors/rpc/wire_client.c tests/doors/rpc/wire_client.h
libwire_la_CPPFLAGS = $(TEST_CPPFLAGS)
WIRE_TEST_LIBS = libwire.la $(TEST_LIBS)

include tests/doors/rpc/admin/local.mk
include tests/doors/rpc/data/local.mk
include tests/doors/rpc/filters/local.mk
