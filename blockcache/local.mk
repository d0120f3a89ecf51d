libcore_la_SOURCES += \
	blockcache/allocator.c blockcache/allocator.h \
	blockcache/bucket_cache.c blockcache/bucket_cache.h \
	blockcache/buckets.c blockcache/buckets.h \
	blockcache/cache.c blockcache/cache.h \
	blockcache/config.c \
	blockcache/directory.c blockcache/directory.h \
	blockcache/key_table.c blockcache/key_table.h \
	blockcache/list.c blockcache/list.h \
	blockcache/lru.c blockcache/lru.h \
	blockcache/pool.c blockcache/pool.h \
	blockcache/priorities.c blockcache/priorities.h \
	blockcache/shortlist.c blockcache/shortlist.h
