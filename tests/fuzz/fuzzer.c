/* libFuzzer's entry points. FUZZ_TARGET names the target, and FUZZ_SECONDS limits the processor time. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tests/fuzz/mutators.h"
#include "tests/fuzz/targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static const fuzz_target *target;
static stage the_stage;
static double seconds;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name && i < SL_COUNT_OF(fuzz_targets); i++)
        if (strcmp(name, fuzz_targets[i].name) == 0)
            target = &fuzz_targets[i];
    if (!target)
        fail_msg("FUZZ_TARGET names no target");
    const char *limit = getenv("FUZZ_SECONDS");
    seconds = limit ? strtod(limit, NULL) : 0;
    open_stage_with_sample(&the_stage);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target->run(&the_stage, (sl_bytes){data, size});
    /* libFuzzer's own limit is of wall time, which says little on a busy machine. */
    if (seconds > 0 && (double)clock() / CLOCKS_PER_SEC > seconds) {
        seconds = 0;
        if (the_stage.reached > 0)
            fprintf(stderr, "stat::inputs_accepted: %ld\n", the_stage.reached);
        raise(SIGUSR1);
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    sl_buffer out = {.memory = &sl_system_allocator};
    sl_bytes input = {data, size};
    static bool (*const mutators[])(sl_buffer *, sl_bytes,
                                    uint64_t *) = {[SHAPE_JSON_LINES] = mutate_json_lines,
                                                   [SHAPE_RPC_CALLS] = mutate_rpc_calls,
                                                   [SHAPE_MESSAGE] = mutate_message,
                                                   [SHAPE_CHANGES] = mutate_changes};
    bool shaped = target->shape != SHAPE_BYTES && random_below(&state, 3) > 0 &&
                  mutators[target->shape](&out, input, &state) && out.size <= max_size;
    if (shaped)
        sl_copy(data, out.data, out.size);
    size = shaped ? out.size : LLVMFuzzerMutate(data, size, max_size);
    sl_buffer_free(&out);
    return size;
}
