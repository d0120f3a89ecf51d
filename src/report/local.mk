libcore_la_SOURCES += \
	src/server/attribution.c src/server/attribution.h \
	src/server/latency.c src/server/latency.h \
	src/scenario/cache_ops.c
scanlab_SOURCES += src/report/command.c
