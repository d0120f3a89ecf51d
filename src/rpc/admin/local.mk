libcore_la_SOURCES += \
	src/rpc/admin/cluster.c \
	src/rpc/admin/descriptors.h src/rpc/admin/descriptors_in.c src/rpc/admin/descriptors_out.c \
	src/rpc/admin/listings.c \
	src/rpc/admin/loads.c \
	src/rpc/admin/maintenance.c \
	src/rpc/admin/namespaces.c \
	src/rpc/admin/procedures.c \
	src/rpc/admin/service.c src/rpc/admin/service.h \
	src/rpc/admin/switches.c \
	src/rpc/admin/tables.c
protos += src/rpc/admin/cluster.proto src/rpc/admin/schema.proto
