libcore_la_SOURCES += \
	src/server/attribution.c src/server/attribution.h \
	src/server/latency.c src/server/latency.h \
	src/scenario/cache_ops.c

scanlab_SOURCES += src/report/command.c src/cli/scenario_file.c src/cli/scenario_file.h

# A library of the program's, so that the tests can link it too.
noinst_LTLIBRARIES += libreport.la
scanlab_LDADD += libreport.la libcore.la
libreport_la_LIBADD = -lcsv
libreport_la_SOURCES = \
	src/report/chart.c src/report/chart.h \
	src/report/curve.c \
	src/report/html.c src/report/html.h \
	src/report/observation.c src/report/observation.h \
	src/report/page.c src/report/page.h \
	src/report/page_curve.c \
	src/report/page_evictions.c \
	src/report/page_scans.c \
	src/report/page_timeline.c \
	src/report/report.c src/report/report.h \
	src/report/run.c src/report/run.h \
	src/report/steps.c src/report/steps.h \
	src/report/story.c src/report/story.h \
	src/report/tables.c src/report/tables.h \
	src/report/words.c src/report/words.h

# The page's style and script are compiled into the program, as the bytes of arrays.
page_parts = src/report/page.css.inc src/report/page.js.inc
EXTRA_DIST += src/report/page.css src/report/page.js
BUILT_SOURCES += $(page_parts)
CLEANFILES += $(page_parts)
src/report/page.lo: $(page_parts)
src/report/%.inc: src/report/%
	$(AM_V_GEN)$(MKDIR_P) src/report && od -An -v -tu1 $< >$@.bytes && \
		sed 's/[0-9][0-9]*/&,/g' $@.bytes >$@ && rm $@.bytes
