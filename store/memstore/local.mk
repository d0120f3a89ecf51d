libcore_la_SOURCES += \
	store/memstore/memstore.c store/memstore/memstore.h
