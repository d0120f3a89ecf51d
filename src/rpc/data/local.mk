libcore_la_SOURCES += src/rpc/data/service.c
