scanlab_SOURCES += \
	src/tools/import/bulk_output.c src/tools/import/bulk_output.h \
	src/tools/import/columns.c src/tools/import/columns.h \
	src/tools/import/command.c \
	src/tools/import/csv_records.c src/tools/import/csv_records.h \
	src/tools/import/file.c src/tools/import/file.h \
	src/tools/import/header.c src/tools/import/header.h \
	src/tools/import/hints.c src/tools/import/hints.h \
	src/tools/import/inputs.c src/tools/import/inputs.h \
	src/tools/import/job.c src/tools/import/job.h \
	src/tools/import/lines.c src/tools/import/lines.h \
	src/tools/import/loader.c src/tools/import/loader.h \
	src/tools/import/record.h \
	src/tools/import/report.c src/tools/import/report.h \
	src/tools/import/separator.c src/tools/import/separator.h
