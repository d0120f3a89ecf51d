libcore_la_SOURCES += src/thrift/door.c
