libcore_la_SOURCES += \
	src/engine/schema/builder.c src/engine/schema/builder.h \
	src/engine/schema/known_keys.c src/engine/schema/known_keys.h \
	src/engine/schema/names.c src/engine/schema/names.h \
	src/engine/schema/schema.c src/engine/schema/schema.h \
	src/engine/schema/server_config.c src/engine/schema/server_config.h \
	src/engine/schema/settings.c src/engine/schema/settings.h \
	src/engine/schema/site_xml.c \
	src/engine/schema/table_config.c src/engine/schema/table_config.h \
	src/engine/schema/variables.c
