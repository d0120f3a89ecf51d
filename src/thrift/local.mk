libcore_la_SOURCES += \
	src/thrift/call.c src/thrift/call.h src/thrift/catalog_calls.c src/thrift/decode.c src/thrift/decode.h \
	src/thrift/door.c src/thrift/read_calls.c src/thrift/reader.c src/thrift/regions.c src/thrift/regions.h \
	src/thrift/results.c src/thrift/results.h src/thrift/scanners.c src/thrift/scanners.h \
	src/thrift/service.c src/thrift/service.h src/thrift/table_calls.c src/thrift/walk.c src/thrift/walk.h \
	src/thrift/wire.h src/thrift/write_calls.c src/thrift/writer.c
