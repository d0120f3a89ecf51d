scanlab_SOURCES += src/tools/simulate/command.c

# A library of the program's, so that the tests can link it too.
noinst_LTLIBRARIES += libsimulate.la
scanlab_LDADD += libsimulate.la libreport.la libcore.la
libsimulate_la_LIBADD = -lyaml -lm
libsimulate_la_SOURCES = \
	src/tools/simulate/books.c src/tools/simulate/books.h \
	src/tools/simulate/document.c src/tools/simulate/document.h \
	src/tools/simulate/hollow.c src/tools/simulate/hollow.h \
	src/tools/simulate/jmx.c src/tools/simulate/jmx.h \
	src/tools/simulate/keys.c src/tools/simulate/keys.h \
	src/tools/simulate/layout.c src/tools/simulate/layout.h \
	src/tools/simulate/names.c src/tools/simulate/names.h \
	src/tools/simulate/outcome.h \
	src/tools/simulate/output.h \
	src/tools/simulate/output_json.c \
	src/tools/simulate/output_text.c \
	src/tools/simulate/page.c \
	src/tools/simulate/queues.c src/tools/simulate/queues.h \
	src/tools/simulate/reader.c src/tools/simulate/reader.h \
	src/tools/simulate/recycler.c src/tools/simulate/recycler.h \
	src/tools/simulate/remedies.c src/tools/simulate/remedies.h \
	src/tools/simulate/rows.c src/tools/simulate/rows.h \
	src/tools/simulate/settings.c \
	src/tools/simulate/simulation.c src/tools/simulate/simulation.h \
	src/tools/simulate/stage.c src/tools/simulate/stage.h \
	src/tools/simulate/story.c src/tools/simulate/story.h \
	src/tools/simulate/tally.c src/tools/simulate/tally.h \
	src/tools/simulate/units.c src/tools/simulate/units.h \
	src/tools/simulate/work_limits.c \
	src/tools/simulate/workload.c src/tools/simulate/workload.h
page_files += src/tools/simulate/simulation.css
$(libsimulate_la_OBJECTS): | $(page_strings)
EXTRA_DIST += fixtures/workloads
