libcore_la_SOURCES += src/rpc/admin/service.c
