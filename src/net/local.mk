libcore_la_SOURCES += \
	src/net/protocol.h \
	src/net/site.h \
	src/scenario/call_ops.c
