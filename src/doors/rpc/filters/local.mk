libcore_la_SOURCES += \
	src/doors/rpc/filters/comparators.c \
	src/doors/rpc/filters/filters.c src/doors/rpc/filters/filters.h
protos += src/doors/rpc/filters/filter.proto src/doors/rpc/filters/stock.proto
