libcore_la_SOURCES += \
	store/store.c store/store.h
