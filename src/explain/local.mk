libcore_la_SOURCES += \
	src/explain/warnings.h \
	src/scenario/explain_ops.c
