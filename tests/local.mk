# The C program in the manual is a test, so that it cannot go stale.
check_PROGRAMS += tests/test_manual_example
nodist_tests_test_manual_example_SOURCES = tests/manual_example.c
tests_test_manual_example_CPPFLAGS = -I$(srcdir)/src $(CMOCKA_CFLAGS)
tests_test_manual_example_LDADD = libscanlab.la $(CMOCKA_LIBS)
CLEANFILES += tests/manual_example.c

tests/manual_example.c: docs/start/first-test.md
	$(AM_V_at)$(MKDIR_P) tests
	$(AM_V_GEN)$(AWK) '/^```/ { inside = $$0 == "```c"; next } inside' $(srcdir)/docs/start/first-test.md >$@

TESTS += tests/test_manual.sh
EXTRA_DIST += tests/test_manual.sh tests/layers.py

if WITH_JAVA
# Before any test, because two runs of Maven may not fill one local repository at once.
check_DATA += build/clients/fetched
build/clients/fetched: tests/clients/pom.xml
	$(AM_V_GEN)for version in 2.6.4 2.4.18; do $(clients)/run-java client-$$version >/dev/null || exit; done
	$(AM_V_at)touch $@

LINT_TARGETS += lint-java-programs
lint-java-programs:
	$(AM_V_at)$(lint_java) -cp "$$($(clients)/run-java client-2.6.4)" $(srcdir)/tests/doors/net/*.java \
		$(srcdir)/tests/observe/java/*.java
endif

.PHONY: lint-java-programs
