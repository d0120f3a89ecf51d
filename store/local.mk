libcore_la_SOURCES += \
	store/arena.c store/arena.h \
	store/buffer.c store/buffer.h \
	store/bytes.c store/bytes.h \
	store/cell.c store/cell.h \
	store/env.c store/env.h \
	store/error.c store/error.h \
	store/filter.h \
	store/types.h \
	store/vector.c store/vector.h
