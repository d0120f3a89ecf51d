libcore_la_SOURCES += \
	src/explain/describe.c src/explain/describe.h \
	src/explain/explanation.c src/explain/explanation.h \
	src/explain/hazards.c src/explain/hazards.h \
	src/explain/history.c src/explain/history.h \
	src/explain/shake.c src/explain/shake.h \
	src/explain/text.c src/explain/text.h \
	src/explain/warnings.c src/explain/warnings.h \
	src/explain/warnings_filter.c src/explain/warnings_found.h \
	src/scenario/explain_ops.c
