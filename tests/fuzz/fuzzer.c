/* libFuzzer's entry points. FUZZ_TARGET names the target. */
#include <stdlib.h>

#include "tests/fuzz/mutators.h"
#include "tests/fuzz/targets.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

static const fuzz_target *target;
static stage the_stage;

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
    open_stage_with_sample(&the_stage);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target->run(&the_stage, (sl_bytes){data, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    sl_buffer out = {.memory = &sl_system_allocator};
    sl_bytes input = {data, size};
    bool shaped = target->shape != SHAPE_BYTES && random_below(&state, 3) > 0 &&
                  (target->shape == SHAPE_JSON_LINES ? mutate_json_lines(&out, input, &state)
                                                     : mutate_rpc_calls(&out, input, &state)) &&
                  out.size <= max_size;
    if (shaped)
        sl_copy(data, out.data, out.size);
    size = shaped ? out.size : LLVMFuzzerMutate(data, size, max_size);
    sl_buffer_free(&out);
    return size;
}
