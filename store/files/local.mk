libcore_la_SOURCES += \
	store/files/directory.c store/files/directory.h \
	store/files/family.h \
	store/files/manifest.c store/files/manifest.h \
	store/files/manifest_v1.c store/files/manifest_v1.h \
	store/files/store_file.c store/files/store_file.h
