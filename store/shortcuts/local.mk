libcore_la_SOURCES += \
	store/shortcuts/block_rows.c store/shortcuts/block_rows.h \
	store/shortcuts/cell_runs.c \
	store/shortcuts/file_bounds.c \
	store/shortcuts/key_samples.c \
	store/shortcuts/merged_runs.c \
	store/shortcuts/plain_get.c store/shortcuts/plain_get.h \
	store/shortcuts/row_runs.c store/shortcuts/row_runs.h \
	store/shortcuts/runs.h \
	store/shortcuts/shortcuts.c store/shortcuts/shortcuts.h
