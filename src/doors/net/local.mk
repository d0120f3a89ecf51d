libcore_la_SOURCES += \
	src/doors/net/control.c \
	src/doors/net/doors.c src/doors/net/doors.h \
	src/doors/net/link.c src/doors/net/link.h \
	src/doors/net/protocol.h \
	src/doors/net/recorder.c src/doors/net/recorder.h \
	src/doors/net/site.c src/doors/net/site.h
