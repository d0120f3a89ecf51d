# The C example in README.md is a test, so that it cannot go stale.
check_PROGRAMS += tests/test_readme
nodist_tests_test_readme_SOURCES = tests/readme_example.c
tests_test_readme_CPPFLAGS = -I$(srcdir)/src $(CMOCKA_CFLAGS)
tests_test_readme_LDADD = libscanlab.la $(CMOCKA_LIBS)
CLEANFILES += tests/readme_example.c
EXTRA_DIST += README.md docs

tests/readme_example.c: README.md
	$(AM_V_at)$(MKDIR_P) tests
	$(AM_V_GEN)$(AWK) '/^```/ { inside = $$0 == "```c"; next } inside' $(srcdir)/README.md >$@
