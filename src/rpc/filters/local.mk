libcore_la_SOURCES += \
	src/rpc/filters/filters.h
protos += src/rpc/filters/filter.proto
