scanlab_SOURCES += src/tools/report/command.c src/tools/cli/scenario_file.c src/tools/cli/scenario_file.h

# A library of the program's, so that the tests can link it too.
noinst_LTLIBRARIES += libreport.la
scanlab_LDADD += libreport.la libcore.la
libreport_la_SOURCES = \
	src/tools/output/save.c src/tools/output/save.h \
	src/tools/report/chart.c src/tools/report/chart.h \
	src/tools/report/curve.c \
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
page_files += src/tools/report/report.css
