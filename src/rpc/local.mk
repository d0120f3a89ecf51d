libcore_la_SOURCES += \
	src/rpc/call.h \
	src/rpc/regions.h
protos += src/rpc/common.proto

include src/rpc/admin/local.mk
include src/rpc/data/local.mk
include src/rpc/filters/local.mk
