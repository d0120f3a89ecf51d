# A library of the program's, so that the tests can link the labs too.
noinst_LTLIBRARIES += liblab.la
scanlab_LDADD += liblab.la libcore.la
liblab_la_SOURCES = \
	src/lab/command.c \
	src/lab/lab.c src/lab/lab.h \
	src/lab/partial_results.c \
	src/lab/pollution.c
