libcore_la_SOURCES += \
	src/doors/thrift/call.c src/doors/thrift/call.h \
	src/doors/thrift/catalog_calls.c \
	src/doors/thrift/decode.c src/doors/thrift/decode.h \
	src/doors/thrift/door.c \
	src/doors/thrift/read_calls.c \
	src/doors/thrift/reader.c \
	src/doors/thrift/results.c src/doors/thrift/results.h \
	src/doors/thrift/scanners.c src/doors/thrift/scanners.h \
	src/doors/thrift/service.c src/doors/thrift/service.h \
	src/doors/thrift/table_calls.c \
	src/doors/thrift/walk.c src/doors/thrift/walk.h \
	src/doors/thrift/wire.h \
	src/doors/thrift/write_calls.c \
	src/doors/thrift/writer.c
