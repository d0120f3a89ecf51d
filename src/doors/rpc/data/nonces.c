#include "src/doors/rpc/data/nonces.h"

enum {
    SLOTS = 2 * SL_NONCES_KEPT,
};

typedef struct sl_nonce_entry {
    sl_nonce nonce;
    size_t offset; /* in the generation's results */
    uint32_t size, count;
} entry;

/* The nonce's, or the free one that it would take. */
static entry *slot_for(const sl_nonce_generation *generation, sl_nonce nonce)
{
    size_t at = (size_t)((nonce.group ^ nonce.value) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
    for (;; at++) {
        entry *slot = &generation->slots[at % SLOTS];
        if (slot->nonce.value == 0 || (slot->nonce.value == nonce.value && slot->nonce.group == nonce.group))
            return slot;
    }
}

static bool find_in(const sl_nonce_generation *generation, sl_nonce nonce, sl_packed_cells *result)
{
    const entry *slot = generation->count > 0 ? slot_for(generation, nonce) : NULL;
    if (!slot || slot->nonce.value == 0)
        return false;
    *result = (sl_packed_cells){{generation->results.data + slot->offset, slot->size}, slot->count};
    return true;
}

bool sl_nonces_find(const sl_nonces *nonces, sl_nonce nonce, sl_packed_cells *result)
{
    return nonce.value != 0 &&
           (find_in(&nonces->newer, nonce, result) || find_in(&nonces->older, nonce, result));
}

static void age(sl_nonces *nonces)
{
    sl_free(nonces->memory, nonces->older.slots);
    sl_buffer_free(&nonces->older.results);
    nonces->older = nonces->newer;
    nonces->newer = (sl_nonce_generation){0};
}

sl_status sl_nonces_remember(sl_nonces *nonces, sl_nonce nonce, sl_packed_cells result, sl_error *err)
{
    if (nonce.value == 0)
        return SL_OK;
    sl_nonce_generation *newer = &nonces->newer;
    if (newer->count == SL_NONCES_KEPT || newer->results.size >= SL_NONCE_BYTES_KEPT || newer->results.failed)
        age(nonces);
    if (!newer->slots)
        newer->slots = sl_alloc_zeroed(nonces->memory, SLOTS, sizeof(entry));
    newer->results.memory = nonces->memory;
    if (!newer->slots || !sl_buffer_reserve(&newer->results, result.bytes.size))
        return sl_out_of_memory(err);
    *slot_for(newer, nonce) =
        (entry){nonce, newer->results.size, (uint32_t)result.bytes.size, (uint32_t)result.count};
    sl_buffer_add(&newer->results, result.bytes);
    newer->count++;
    return SL_OK;
}

void sl_nonces_clear(sl_nonces *nonces)
{
    age(nonces);
    age(nonces);
}
