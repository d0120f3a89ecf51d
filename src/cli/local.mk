bin_PROGRAMS += scanlab
dist_man_MANS = docs/scanlab.1
scanlab_LDADD = libcore.la
scanlab_SOURCES = \
	src/cli/commands.h \
	src/cli/hfile_command.c \
	src/cli/main.c \
	src/cli/options.c src/cli/options.h \
	src/cli/replay_command.c \
	src/cli/serve_command.c
