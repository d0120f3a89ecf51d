check_PROGRAMS += tests/explain/test_warnings
tests_explain_test_warnings_CPPFLAGS = $(TEST_CPPFLAGS)
tests_explain_test_warnings_LDADD = libenginetest.la $(TEST_LIBS)
