libcore_la_SOURCES += \
	blockcache/allocator.c blockcache/allocator.h \
	blockcache/cache.h \
	blockcache/jvm_sizes.h
