libcore_la_SOURCES += \
	src/doors/steps/cache_ops.c \
	src/doors/steps/call_ops.c \
	src/doors/steps/catalog_ops.c \
	src/doors/steps/control_ops.c \
	src/doors/steps/expect.c \
	src/doors/steps/explain_ops.c \
	src/doors/steps/fields.c src/doors/steps/fields.h \
	src/doors/steps/filter_tree.c src/doors/steps/filter_tree.h \
	src/doors/steps/inspect_ops.c \
	src/doors/steps/mutation_fields.c src/doors/steps/mutation_fields.h \
	src/doors/steps/operator_ops.c \
	src/doors/steps/ops.h \
	src/doors/steps/read_ops.c \
	src/doors/steps/recorder.c src/doors/steps/recorder.h \
	src/doors/steps/request_steps.c src/doors/steps/request_steps.h \
	src/doors/steps/scan_fields.c src/doors/steps/scan_fields.h \
	src/doors/steps/server_ops.c \
	src/doors/steps/shake_ops.c \
	src/doors/steps/snapshot_ops.c \
	src/doors/steps/spelling.c \
	src/doors/steps/step.c src/doors/steps/step.h \
	src/doors/steps/table_ops.c \
	src/doors/steps/write_ops.c
