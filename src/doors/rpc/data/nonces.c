#include "src/doors/rpc/data/nonces.h"

typedef struct entry {
    sl_nonce nonce;
    sl_packed_cells result;
} entry;

static sl_bytes key_of(const sl_nonce *nonce)
{
    return (sl_bytes){(const uint8_t *)nonce, sizeof *nonce};
}

bool sl_nonces_find(const sl_nonces *nonces, sl_nonce nonce, sl_packed_cells *result)
{
    const entry *found = sl_map_find(&nonces->newer.entries, key_of(&nonce));
    if (found || (found = sl_map_find(&nonces->older.entries, key_of(&nonce))))
        *result = found->result;
    return found;
}

static void age(sl_nonces *nonces)
{
    sl_map_free(&nonces->older.entries, nonces->memory);
    sl_arena_free(&nonces->older.arena);
    nonces->older = nonces->newer;
    nonces->newer = (sl_nonce_generation){0};
}

sl_status sl_nonces_remember(sl_nonces *nonces, sl_nonce nonce, sl_packed_cells result, sl_error *err)
{
    if (nonce.value == 0)
        return SL_OK;
    sl_nonce_generation *newer = &nonces->newer;
    if (newer->entries.count == SL_NONCES_KEPT || newer->result_bytes >= SL_NONCE_BYTES_KEPT)
        age(nonces);
    newer->arena.memory = nonces->memory;
    entry *added = sl_arena_alloc(&newer->arena, sizeof *added);
    if (!added || !sl_arena_keep(&newer->arena, &result.bytes) ||
        !sl_map_reserve(&newer->entries, nonces->memory))
        return sl_out_of_memory(err);
    *added = (entry){nonce, result};
    sl_map_remove(&newer->entries, key_of(&nonce)); /* one batch may use a nonce twice */
    sl_map_add(&newer->entries, key_of(&added->nonce), added);
    newer->result_bytes += result.bytes.size;
    return SL_OK;
}

void sl_nonces_clear(sl_nonces *nonces)
{
    age(nonces);
    age(nonces);
}
