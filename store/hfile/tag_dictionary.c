#include "store/hfile/tag_dictionary.h"

#include "store/base/bytes.h"

static uint32_t least_recently_used(const sl_tag_dictionary *dictionary)
{
    uint32_t oldest = 0;
    for (uint32_t i = 1; i < dictionary->count; i++)
        if (dictionary->last_used[i] < dictionary->last_used[oldest])
            oldest = i;
    return oldest;
}

void sl_tag_dictionary_add(sl_tag_dictionary *dictionary, sl_tag_place tag)
{
    uint32_t number =
        dictionary->count < SL_DICTIONARY_CAPACITY ? dictionary->count++ : least_recently_used(dictionary);
    dictionary->tags[number] = tag;
    dictionary->last_used[number] = ++dictionary->clock;
}

const sl_tag_place *sl_tag_dictionary_get(sl_tag_dictionary *dictionary, uint32_t number)
{
    if (number >= dictionary->count)
        return NULL;
    dictionary->last_used[number] = ++dictionary->clock;
    return &dictionary->tags[number];
}

int sl_tag_dictionary_find(sl_tag_dictionary *dictionary, const uint8_t *cells, sl_tag_place tag)
{
    for (uint32_t i = 0; i < dictionary->count; i++) {
        sl_tag_place known = dictionary->tags[i];
        if (sl_equal(cells + known.offset, known.size, cells + tag.offset, tag.size)) {
            dictionary->last_used[i] = ++dictionary->clock;
            return (int)i;
        }
    }
    return -1;
}
