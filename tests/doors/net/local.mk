check_PROGRAMS += tests/doors/net/test_doors
tests_doors_net_test_doors_SOURCES = tests/doors/net/test_doors.c tests/doors/net/sockets.c tests/doors/net/sockets.h
tests_doors_net_test_doors_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_net_test_doors_LDADD = libenginetest.la $(WIRE_TEST_LIBS)

check_PROGRAMS += tests/doors/net/test_recording
tests_doors_net_test_recording_CPPFLAGS = $(TEST_CPPFLAGS)
tests_doors_net_test_recording_LDADD = libprogramtest.la $(TEST_LIBS)

EXTRA_DIST += tests/doors/net/Crowd.java tests/doors/net/test-crowd
if WITH_JAVA
TESTS += tests/doors/net/test-crowd
BENCH_LONG_TARGETS += bench-crowd
endif

bench-crowd: scanlab$(EXEEXT)
	@echo '64 stock clients at once, for a minute'
	@$(srcdir)/tests/doors/net/test-crowd 6 10

.PHONY: bench-crowd
