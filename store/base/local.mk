libcore_la_SOURCES += \
	store/base/arena.c store/base/arena.h \
	store/base/buffer.c store/base/buffer.h \
	store/base/bytes.c store/base/bytes.h \
	store/base/cell.c store/base/cell.h \
	store/base/context.h \
	store/base/crc.c store/base/crc.h \
	store/base/env.c store/base/env.h \
	store/base/error.c store/base/error.h \
	store/base/file.c store/base/file.h \
	store/base/guest.c store/base/guest.h \
	store/base/jvm_sizes.h \
	store/base/kept_bytes.h \
	store/base/map.c store/base/map.h \
	store/base/row_order.c store/base/row_order.h \
	store/base/stored_cell.h \
	store/base/types.h \
	store/base/vector.c store/base/vector.h
