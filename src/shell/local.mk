scanlab_SOURCES += \
	src/cli/shell_command.c \
	src/shell/interpreter.c src/shell/interpreter.h \
	src/shell/natives.c \
	src/shell/shell.c src/shell/shell.h \
	src/shell/terminal.c src/shell/terminal.h \
	src/shell/values.c src/shell/values.h
scanlab_LDADD += -lmruby -ledit -lm

# In the order in which they are loaded.
shell_ruby = \
	src/shell/ruby/language.rb \
	src/shell/ruby/output.rb \
	src/shell/ruby/steps.rb \
	src/shell/ruby/options.rb \
	src/shell/ruby/java.rb \
	src/shell/ruby/bytes.rb \
	src/shell/ruby/filters.rb \
	src/shell/ruby/commands.rb \
	src/shell/ruby/cells.rb \
	src/shell/ruby/reads.rb \
	src/shell/ruby/writes.rb \
	src/shell/ruby/units.rb \
	src/shell/ruby/splits.rb \
	src/shell/ruby/schema.rb \
	src/shell/ruby/description.rb \
	src/shell/ruby/tables.rb \
	src/shell/ruby/namespaces.rb \
	src/shell/ruby/regions.rb \
	src/shell/ruby/lab.rb \
	src/shell/ruby/explain.rb \
	src/shell/ruby/experiments.rb \
	src/shell/ruby/session.rb
EXTRA_DIST += $(shell_ruby)

# The Ruby is compiled into the program, as the bytes of an array.
BUILT_SOURCES += src/shell/prelude.inc
CLEANFILES += src/shell/prelude.inc
src/shell/interpreter.$(OBJEXT): src/shell/prelude.inc
src/shell/prelude.inc: $(shell_ruby)
	$(AM_V_GEN)$(MKDIR_P) src/shell && (cd $(srcdir) && od -An -v -tu1 $(shell_ruby)) >$@.bytes && \
		sed 's/[0-9][0-9]*/&,/g' $@.bytes >$@ && rm $@.bytes
