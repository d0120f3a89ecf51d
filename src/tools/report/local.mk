scanlab_SOURCES += src/tools/report/command.c src/tools/cli/scenario_file.c src/tools/cli/scenario_file.h

# A library of the program's, so that the tests can link it too.
noinst_LTLIBRARIES += libreport.la
scanlab_LDADD += libreport.la libcore.la
libreport_la_LIBADD = -lcsv
libreport_la_SOURCES = \
	src/tools/report/chart.c src/tools/report/chart.h \
	src/tools/report/curve.c \
	src/tools/report/html.c src/tools/report/html.h \
	src/tools/report/observation.c src/tools/report/observation.h \
	src/tools/report/page.c src/tools/report/page.h \
	src/tools/report/page_curve.c \
	src/tools/report/page_evictions.c \
	src/tools/report/page_scans.c \
	src/tools/report/page_timeline.c \
	src/tools/report/report.c src/tools/report/report.h \
	src/tools/report/run.c src/tools/report/run.h \
	src/tools/report/steps.c src/tools/report/steps.h \
	src/tools/report/story.c src/tools/report/story.h \
	src/tools/report/tables.c src/tools/report/tables.h \
	src/tools/report/words.c src/tools/report/words.h

# The page's style and script are compiled into the program, as the bytes of arrays.
page_parts = src/tools/report/page.css.inc src/tools/report/page.js.inc
EXTRA_DIST += src/tools/report/page.css src/tools/report/page.js
BUILT_SOURCES += $(page_parts)
CLEANFILES += $(page_parts)
src/tools/report/page.lo: $(page_parts)
src/tools/report/%.inc: src/tools/report/%
	$(AM_V_GEN)$(MKDIR_P) src/tools/report && od -An -v -tu1 $< >$@.bytes && \
		sed 's/[0-9][0-9]*/&,/g' $@.bytes >$@ && rm $@.bytes
