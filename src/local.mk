libcore_la_SOURCES += \
	src/scanlab.h \
	src/schema/names.c src/schema/names.h \
	src/schema/request.c src/schema/request.h \
	src/schema/schema.c src/schema/schema.h \
	src/schema/settings.c src/schema/settings.h \
	src/schema/site_xml.c \
	src/schema/table_config.c src/schema/table_config.h \
	src/region/bulk_load.c \
	src/region/condition.c \
	src/region/edit.c src/region/edit.h \
	src/region/files.h \
	src/region/flush.c \
	src/region/mutation.c src/region/mutation.h \
	src/region/records.c src/region/records.h \
	src/region/region.c src/region/region.h \
	src/region/region_scanner.c src/region/region_scanner.h \
	src/region/result.c src/region/result.h \
	src/region/scan.c src/region/scan.h \
	src/region/split.c \
	src/region/write.c src/region/write.h \
	src/server/call.c src/server/call.h \
	src/server/catalog.c src/server/catalog.h \
	src/server/catalog_records.c \
	src/server/clock.c src/server/clock.h \
	src/server/config.c src/server/config.h \
	src/server/counters.c src/server/counters.h \
	src/server/faults.c src/server/faults.h \
	src/server/gets.c \
	src/server/leases.c src/server/leases.h \
	src/server/maintenance.c src/server/maintenance.h \
	src/server/namespaces.c \
	src/server/scan_call.c src/server/scan_call.h \
	src/server/scan_cuts.c src/server/scan_cuts.h \
	src/server/scan_results.c src/server/scan_results.h \
	src/server/server.c src/server/server.h \
	src/server/tables.c \
	src/server/writes.c \
	src/client/assembler.c src/client/assembler.h \
	src/client/region_calls.c src/client/region_calls.h \
	src/client/scanner.c src/client/scanner.h \
	src/scenario/catalog_ops.c \
	src/scenario/control_ops.c \
	src/scenario/expect.c \
	src/scenario/fields.c src/scenario/fields.h \
	src/scenario/ops.h \
	src/scenario/read_ops.c \
	src/scenario/scan_fields.c src/scenario/scan_fields.h \
	src/scenario/step.c src/scenario/step.h \
	src/scenario/table_ops.c \
	src/scenario/write_ops.c
