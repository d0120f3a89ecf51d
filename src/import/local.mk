scanlab_LDADD += -lcsv
scanlab_SOURCES += \
	src/import/bulk_output.c src/import/bulk_output.h \
	src/import/columns.c src/import/columns.h \
	src/import/command.c \
	src/import/csv_records.c src/import/csv_records.h \
	src/import/file.c src/import/file.h \
	src/import/header.c src/import/header.h \
	src/import/hints.c src/import/hints.h \
	src/import/inputs.c src/import/inputs.h \
	src/import/job.c src/import/job.h \
	src/import/lines.c src/import/lines.h \
	src/import/loader.c src/import/loader.h \
	src/import/record.h \
	src/import/report.c src/import/report.h
