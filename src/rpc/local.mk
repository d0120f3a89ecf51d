libcore_la_SOURCES += \
	src/rpc/call.c src/rpc/call.h \
	src/rpc/door.c \
	src/rpc/regions.c src/rpc/regions.h
protos += src/rpc/common.proto src/rpc/frames.proto

include src/rpc/admin/local.mk
include src/rpc/data/local.mk
include src/rpc/filters/local.mk
