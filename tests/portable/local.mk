EXTRA_DIST += tests/portable/bare tests/portable/codecs.jsonl tests/portable/run-tests \
	tests/portable/same_files.py tests/portable/try

# The C tests of TARGET, under qemu if it has another processor. Then its files and answers against this build's.
SCENARIOS = $(srcdir)/fixtures/verified/*.jsonl
check-target: portable-tests
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) scanlab$(EXEEXT)
	$(AM_V_at)$(srcdir)/tests/portable/run-tests $(PORTABLE)/$(TARGET)
	$(AM_V_at)python3 $(srcdir)/tests/portable/same_files.py ./scanlab $(PORTABLE)/$(TARGET)/run/scanlab \
		$(srcdir)/tests/portable/codecs.jsonl $(SCENARIOS)

# The manual's first tests, ready for a machine that has only Java or only Python.
kit = $(PORTABLE)/kit
example_in = $(AWK) '/^```/ { inside = $$0 == "```$1"; next } inside' $(srcdir)/docs/start/first-test.md
portable-kit:
	$(AM_V_GEN)rm -rf $(kit) && $(MKDIR_P) $(kit)/jars
	$(AM_V_at)cp $$($(clients)/run-java client-2.6.4 | tr : ' ') $(kit)/jars
	$(AM_V_at)$(maven) org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy -DoutputDirectory='$(abspath $(kit))/jars' \
		-Dartifact=org.junit.platform:junit-platform-console-standalone:1.10.2
	$(AM_V_at)cp $(srcdir)/tests/portable/try $(kit)
	$(AM_V_at)$(call example_in,python) >$(kit)/test_orders.py
	$(AM_V_at)$(call example_in,java) >$(kit)/OrdersTest.java
	$(AM_V_at)javac --release 8 -nowarn -proc:none -cp '$(dist_dir)/scanlab.jar:$(kit)/jars/*' $(kit)/OrdersTest.java

# After `make portable`, as root.
JAVA_HOMES = $(java_home)
check-bare: portable-kit
	$(AM_V_at)$(srcdir)/tests/portable/bare $(PORTABLE) $(JAVA_HOMES)

.PHONY: check-target portable-kit check-bare
