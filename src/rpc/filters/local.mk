libcore_la_SOURCES += \
	src/rpc/filters/comparators.c \
	src/rpc/filters/filters.c \
	src/rpc/filters/filters.h \
	src/rpc/filters/reader.h
protos += src/rpc/filters/filter.proto src/rpc/filters/stock.proto
