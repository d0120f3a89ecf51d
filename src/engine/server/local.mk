libcore_la_SOURCES += \
	src/engine/server/attribution.c src/engine/server/attribution.h \
	src/engine/server/call.c src/engine/server/call.h \
	src/engine/server/catalog.c src/engine/server/catalog.h \
	src/engine/server/catalog_records.c \
	src/engine/server/clock.c src/engine/server/clock.h \
	src/engine/server/counters.c src/engine/server/counters.h \
	src/engine/server/faults.c src/engine/server/faults.h \
	src/engine/server/gets.c \
	src/engine/server/latency.c src/engine/server/latency.h \
	src/engine/server/leases.c src/engine/server/leases.h \
	src/engine/server/maintenance.c src/engine/server/maintenance.h \
	src/engine/server/namespaces.c \
	src/engine/server/row_times.c src/engine/server/row_times.h \
	src/engine/server/scan_call.c src/engine/server/scan_call.h \
	src/engine/server/scan_cuts.c src/engine/server/scan_cuts.h \
	src/engine/server/scan_results.c src/engine/server/scan_results.h \
	src/engine/server/server.c src/engine/server/server.h \
	src/engine/server/tables.c \
	src/engine/server/writes.c
