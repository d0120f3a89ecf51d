libcore_la_SOURCES += \
	src/engine/client/assembler.c src/engine/client/assembler.h \
	src/engine/client/region_calls.c src/engine/client/region_calls.h \
	src/engine/client/scanner.c src/engine/client/scanner.h
