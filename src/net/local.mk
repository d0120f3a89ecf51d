libcore_la_SOURCES += \
	src/net/control.c \
	src/net/doors.c src/net/doors.h \
	src/net/link.c src/net/link.h \
	src/net/protocol.h \
	src/net/recorder.c src/net/recorder.h \
	src/net/site.c src/net/site.h \
	src/scenario/call_ops.c src/scenario/call_ops.h \
	src/scenario/mutation_fields.c src/scenario/mutation_fields.h
