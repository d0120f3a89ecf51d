EXTRA_DIST += fixtures/cache-traces tests/blockcache/blocks.h

check_PROGRAMS += tests/blockcache/test_cache
tests_blockcache_test_cache_CPPFLAGS = $(TEST_CPPFLAGS)
tests_blockcache_test_cache_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/blockcache/test_config
tests_blockcache_test_config_CPPFLAGS = $(TEST_CPPFLAGS)
tests_blockcache_test_config_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/blockcache/test_shortlist
tests_blockcache_test_shortlist_CPPFLAGS = $(TEST_CPPFLAGS)
tests_blockcache_test_shortlist_LDADD = $(TEST_LIBS)

check_PROGRAMS += tests/blockcache/test_traces
tests_blockcache_test_traces_CPPFLAGS = $(TEST_CPPFLAGS)
tests_blockcache_test_traces_LDADD = $(TEST_LIBS)
