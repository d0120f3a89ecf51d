libcore_la_SOURCES += \
	store/arena.c store/arena.h \
	store/block_cursor.c store/block_cursor.h \
	store/budget.h \
	store/buffer.c store/buffer.h \
	store/bytes.c store/bytes.h \
	store/cell.c store/cell.h \
	store/columns.c store/columns.h \
	store/compaction_choice.c store/compaction_choice.h \
	store/context.h \
	store/cursor.c store/cursor.h \
	store/deletes.c store/deletes.h \
	store/directory.c store/directory.h \
	store/env.c store/env.h \
	store/error.c store/error.h \
	store/family.h \
	store/file_choice.c store/file_choice.h \
	store/file_cursor.c store/file_cursor.h \
	store/filter.h \
	store/kept_bytes.h \
	store/lmdb_check.c store/lmdb_check.h \
	store/manifest.c store/manifest.h \
	store/matcher.c store/matcher.h \
	store/memstore.c store/memstore.h \
	store/memstore_cursor.c \
	store/merge.c store/merge.h \
	store/plain_cells.c store/plain_cells.h \
	store/plain_rows.c store/plain_rows.h \
	store/read.h \
	store/rewrite.c store/rewrite.h \
	store/row_run.h \
	store/row_span.h \
	store/sources.c store/sources.h \
	store/store.c store/store.h \
	store/store_file.c store/store_file.h \
	store/store_scanner.c store/store_scanner.h \
	store/stored_cell.h \
	store/trace.c store/trace.h \
	store/types.h \
	store/vector.c store/vector.h \
	store/verdict.h
