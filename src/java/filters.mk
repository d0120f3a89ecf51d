jni_sources += \
	src/java/jni/filter_bridge.c \
	src/java/jni/filter_bridge.h \
	src/java/jni/filter_comparator.c \
	src/java/jni/filter_kind.c
