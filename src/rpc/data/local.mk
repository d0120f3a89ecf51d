libcore_la_SOURCES += \
	src/rpc/data/attributes.c \
	src/rpc/data/attributes.h \
	src/rpc/data/bulk_load.c \
	src/rpc/data/get.c \
	src/rpc/data/get.h \
	src/rpc/data/meta.c \
	src/rpc/data/meta.h \
	src/rpc/data/meta_scanners.c \
	src/rpc/data/meta_scanners.h \
	src/rpc/data/multi.c \
	src/rpc/data/mutate.c \
	src/rpc/data/mutate.h \
	src/rpc/data/mutations.c \
	src/rpc/data/mutations.h \
	src/rpc/data/nonces.c \
	src/rpc/data/nonces.h \
	src/rpc/data/reads.c \
	src/rpc/data/reads.h \
	src/rpc/data/results.c \
	src/rpc/data/results.h \
	src/rpc/data/scan.c \
	src/rpc/data/service.c \
	src/rpc/data/service.h
protos += src/rpc/data/client.proto
