/* The tags that an encoded block has used lately, which a cell may give by number. A tag that is not here is
 * stored as SL_NEW_TAG and `varint size | tag`; one that is, as its u16 number. */
#ifndef STORE_HFILE_TAG_DICTIONARY_H
#define STORE_HFILE_TAG_DICTIONARY_H

#include "store/base/types.h"

enum {
    SL_DICTIONARY_CAPACITY = 127,
    SL_NEW_TAG = 0xFF,
};

/* A tag's type and value, among the block's plain cells. */
typedef struct sl_tag_place {
    uint32_t offset, size;
} sl_tag_place;

/* Empty when `count` and `clock` are 0. */
typedef struct sl_tag_dictionary {
    uint32_t count, clock;
    sl_tag_place tags[SL_DICTIONARY_CAPACITY];
    uint32_t last_used[SL_DICTIONARY_CAPACITY];
} sl_tag_dictionary;

/* Once the dictionary is full, the tag takes the number of the one least recently used. */
void sl_tag_dictionary_add(sl_tag_dictionary *dictionary, sl_tag_place tag);

/* These two count as a use. They return NULL and -1 for what is not there. */
const sl_tag_place *sl_tag_dictionary_get(sl_tag_dictionary *dictionary, uint32_t number);
int sl_tag_dictionary_find(sl_tag_dictionary *dictionary, const uint8_t *cells, sl_tag_place tag);

#endif
