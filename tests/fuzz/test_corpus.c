/* Replays the fuzzers' corpus, which holds an input on each line, escaped as the shell prints bytes. */
#include <stdio.h>

#include "tests/fuzz/targets.h"
#include "tests/store/hfile/files.h"

/* The stage fails the test on a leak, and on a write outside its directory. */
static void replay(stage *on, const fuzz_target *target)
{
    char path[1000];
    snprintf(path, sizeof path, "%s/%s.txt", CORPUS, target->name);
    sl_buffer corpus = load_file(path), input = {.memory = &sl_system_allocator};
    assert_true(corpus.size > 0);
    for (const char *line = (const char *)corpus.data, *end; (end = strchr(line, '\n')); line = end + 1) {
        sl_buffer_clear(&input);
        sl_unescape(&input, (sl_bytes){(const uint8_t *)line, (size_t)(end - line)});
        target->run(on, sl_buffer_bytes(&input));
    }
    sl_buffer_free(&input);
    sl_buffer_free(&corpus);
}

static void no_input_crashes_or_leaks(void **state)
{
    /* Last to first, since the HFile target replaces the sample. */
    for (size_t i = SL_COUNT_OF(fuzz_targets); i-- > 0;)
        replay(*state, &fuzz_targets[i]);
}

static void an_input_reads_only_the_sample_file(void **state)
{
    sl_error err;
    sl_server *server = stage_server(*state);
    assert_ok(sl_bulk_load(server, "loaded", (const char *[]){SAMPLE_NAME}, 1, &err));
    assert_status(sl_bulk_load(server, "loaded", (const char *[]){SAMPLES "/empty.hfile"}, 1, &err), SL_IO);
}

static int set_up(void **state)
{
    static stage on;
    open_stage_with_sample(*state = &on);
    return 0;
}

static int tear_down(void **state)
{
    stage_close(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_input_reads_only_the_sample_file),
        cmocka_unit_test(no_input_crashes_or_leaks),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
