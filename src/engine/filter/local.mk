libcore_la_SOURCES += \
	src/engine/filter/builder.c src/engine/filter/builder.h \
	src/engine/filter/callbacks.h \
	src/engine/filter/columns.c \
	src/engine/filter/comparator.c src/engine/filter/comparator.h \
	src/engine/filter/custom.c \
	src/engine/filter/decimal.c src/engine/filter/decimal.h \
	src/engine/filter/description.c src/engine/filter/description.h \
	src/engine/filter/fuzzy.c \
	src/engine/filter/java_text.c src/engine/filter/java_text.h \
	src/engine/filter/keys.c src/engine/filter/keys.h \
	src/engine/filter/language.c src/engine/filter/language.h \
	src/engine/filter/lists.c \
	src/engine/filter/node.h \
	src/engine/filter/plan.c src/engine/filter/plan.h \
	src/engine/filter/regex.c src/engine/filter/regex.h \
	src/engine/filter/regex_class.c \
	src/engine/filter/regex_nodes.h \
	src/engine/filter/regex_parser.c \
	src/engine/filter/registry.c src/engine/filter/registry.h \
	src/engine/filter/row_ranges.c \
	src/engine/filter/row_set.c \
	src/engine/filter/rows.c \
	src/engine/filter/term.c \
	src/engine/filter/timestamps.c \
	src/engine/filter/values.c \
	src/engine/filter/wrappers.c
