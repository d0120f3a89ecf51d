/* Mutations that keep an input well formed, so that it gets past the syntax and reaches what lies behind. */
#ifndef TESTS_FUZZ_MUTATORS_H
#define TESTS_FUZZ_MUTATORS_H

#include "store/base/buffer.h"

/* libFuzzer's own, which knows the dictionary and what the code has compared. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Each appends a changed copy of `input`, or returns false if the input does not have the shape. */
bool mutate_json_lines(sl_buffer *out, sl_bytes input, uint64_t *seed);
bool mutate_message(sl_buffer *out, sl_bytes input, uint64_t *seed);
bool mutate_changes(sl_buffer *out, sl_bytes input, uint64_t *seed);
bool mutate_rpc_calls(sl_buffer *out, sl_bytes input, uint64_t *seed);

#endif
