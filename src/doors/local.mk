libcore_la_SOURCES += \
	src/doors/control.c \
	src/doors/doors.c src/doors/doors.h
