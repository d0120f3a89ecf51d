libcore_la_SOURCES += \
	src/server/attribution.h \
	src/scenario/cache_ops.c
