/* Which of a store's files a compaction reads, and which it only drops. */
#ifndef STORE_REWRITE_COMPACTION_CHOICE_H
#define STORE_REWRITE_COMPACTION_CHOICE_H

#include "store/read/store_state.h"

typedef struct sl_compaction_choice {
    sl_store_files expired; /* every cell is past the family's TTL */
    sl_store_files inputs;  /* in the store's order; none if there is nothing worth doing */
    bool all;               /* no other file stays */
    sl_compression compression;
} sl_compaction_choice;

/* Free its two lists also after a failure. */
sl_status sl_compaction_choose(const sl_store *store, bool major, int64_t now, sl_compaction_choice *choice,
                               sl_error *err);

#endif
