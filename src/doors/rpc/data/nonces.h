/* The increments and appends that were applied lately, so that one which a client sends again is answered as
 * before and not applied twice. HBase remembers them for half an hour, and scanlab as many as fit. */
#ifndef SRC_DOORS_RPC_DATA_NONCES_H
#define SRC_DOORS_RPC_DATA_NONCES_H

#include "src/doors/rpc/data/results.h"
#include "store/base/map.h"

/* At least this many of the latest are remembered, unless their results have more than this many bytes. */
enum {
    SL_NONCES_KEPT = 8192,
    SL_NONCE_BYTES_KEPT = 4 << 20,
};

typedef struct sl_nonce {
    uint64_t group, value; /* a value of 0 is none */
} sl_nonce;

typedef struct sl_nonce_generation {
    sl_map entries; /* by nonce */
    sl_arena arena;
    size_t result_bytes;
} sl_nonce_generation;

/* It starts as zeros and its `memory`. */
typedef struct sl_nonces {
    const sl_allocator *memory;
    sl_nonce_generation newer, older;
} sl_nonces;

/* The result is valid until another nonce is remembered. */
bool sl_nonces_find(const sl_nonces *nonces, sl_nonce nonce, sl_packed_cells *result);

sl_status sl_nonces_remember(sl_nonces *nonces, sl_nonce nonce, sl_packed_cells result, sl_error *err);
void sl_nonces_clear(sl_nonces *nonces);

#endif
