scanlab_SOURCES += src/tools/travel/command.c

# In the order in which they are loaded.
travel_ruby = \
	src/tools/travel/ruby/scenario.rb \
	src/tools/travel/ruby/calls.rb \
	src/tools/travel/ruby/target.rb \
	src/tools/travel/ruby/filters.rb \
	src/tools/travel/ruby/java_steps.rb \
	src/tools/travel/ruby/java_file.rb \
	src/tools/travel/ruby/junit.rb \
	src/tools/travel/ruby/cluster.rb \
	src/tools/travel/ruby/shell.rb \
	src/tools/travel/ruby/main.rb
travel_java = src/tools/travel/java/Cluster.java src/tools/travel/java/Helpers.java src/tools/travel/java/Minicluster.java
EXTRA_DIST += $(travel_ruby) $(travel_java)

# The Ruby is compiled into the program, and holds the Java as text.
BUILT_SOURCES += src/tools/travel/printers.inc
CLEANFILES += src/tools/travel/printers.inc src/tools/travel/java.rb
src/tools/travel/command.$(OBJEXT): src/tools/travel/printers.inc
src/tools/travel/printers.inc: $(travel_ruby) $(travel_java)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && for file in $(travel_java); do \
		echo "Travel::JavaFile::SOURCES['$$(basename $$file .java)'] = <<END" && \
		sed 's/[\#\\]/\\&/g' $(srcdir)/$$file && echo END; \
	done >$(@D)/java.rb
	$(AM_V_at)mrbc -s -Bprinters -o $@ $(addprefix $(srcdir)/,$(travel_ruby)) $(@D)/java.rb
