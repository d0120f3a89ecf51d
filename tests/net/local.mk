check_PROGRAMS += tests/net/test_doors
tests_net_test_doors_SOURCES = tests/net/test_doors.c tests/net/sockets.c tests/net/sockets.h
tests_net_test_doors_CPPFLAGS = $(TEST_CPPFLAGS)
tests_net_test_doors_LDADD = libenginetest.la $(WIRE_TEST_LIBS)

check_PROGRAMS += tests/net/test_recording
tests_net_test_recording_CPPFLAGS = $(TEST_CPPFLAGS)
tests_net_test_recording_LDADD = libprogramtest.la $(TEST_LIBS)

EXTRA_DIST += tests/net/Crowd.java tests/net/test-crowd
if WITH_JAVA
TESTS += tests/net/test-crowd
BENCH_TARGETS += bench-crowd
endif

bench-crowd: scanlab$(EXEEXT)
	@echo '64 stock clients at once, for a minute'
	@$(srcdir)/tests/net/test-crowd 6 10

.PHONY: bench-crowd
