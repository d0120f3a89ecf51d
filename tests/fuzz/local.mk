fuzz_stage = tests/fuzz/fields.h tests/fuzz/stage.c tests/fuzz/stage.h tests/fuzz/targets.c tests/fuzz/targets.h
fuzz_flags = $(TEST_CPPFLAGS) -DCORPUS='"$(abs_srcdir)/tests/fuzz/corpus"'

if FUZZER
noinst_PROGRAMS = tests/fuzz/fuzzer
endif
tests_fuzz_fuzzer_SOURCES = $(fuzz_stage) tests/fuzz/fuzzer.c tests/fuzz/mutators.c tests/fuzz/mutators.h
tests_fuzz_fuzzer_CPPFLAGS = $(fuzz_flags)
tests_fuzz_fuzzer_LDFLAGS = -Wc,-fsanitize=fuzzer
tests_fuzz_fuzzer_LDADD = libhttp.la libsimulate.la libreport.la libhfiletest.la $(WIRE_TEST_LIBS)

check_PROGRAMS += tests/fuzz/test_corpus
tests_fuzz_test_corpus_SOURCES = $(fuzz_stage) tests/fuzz/test_corpus.c
tests_fuzz_test_corpus_CPPFLAGS = $(fuzz_flags)
tests_fuzz_test_corpus_LDADD = libhttp.la libsimulate.la libreport.la libhfiletest.la $(WIRE_TEST_LIBS)

EXTRA_DIST += tests/fuzz/corpus tests/fuzz/filter.dict tests/fuzz/http.dict tests/fuzz/jmx.dict \
	tests/fuzz/workload.dict tests/fuzz/run
