scanlab_SOURCES += \
	src/tools/shrink/command.c \
	src/tools/shrink/difference.c src/tools/shrink/difference.h \
	src/tools/shrink/failure.c src/tools/shrink/failure.h \
	src/tools/shrink/filters.c src/tools/shrink/filters.h \
	src/tools/shrink/grounds.c src/tools/shrink/grounds.h \
	src/tools/shrink/names.c src/tools/shrink/names.h \
	src/tools/shrink/rewrites.c src/tools/shrink/rewrites.h \
	src/tools/shrink/scenario.c src/tools/shrink/scenario.h \
	src/tools/shrink/search.c src/tools/shrink/search.h
