#include "src/tools/shrink/names.h"

#include <stdlib.h>

#include "src/tools/shrink/scenario.h"

size_t sl_fixed_part(const char *name, sl_name_kind kind)
{
    if (kind != SL_COLUMN_NAMES)
        return 0;
    return strchr(name, ':') ? strcspn(name, ":") + 1 : strlen(name);
}

static void add(json_t *strings, json_t *value, sl_name_kind kind)
{
    const char *name = sl_string_of(value);
    if (name[sl_fixed_part(name, kind)] && strlen(name) == json_string_length(value))
        json_array_append(strings, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        add(strings, json_array_get(value, i), kind);
}

void sl_gather_names(json_t *strings, json_t *holder, sl_name_kind kind)
{
    static const char *const fields[] = {"row rows start stop region splits split_row cursor ",
                                         "column columns ", "value "};
    const char *key;
    json_t *value, *each;
    size_t i;
    json_object_foreach (holder, key, value) {
        if (sl_is_among(key, fields[kind]))
            add(strings, value, kind);
        sl_gather_names(strings, value, kind);
        bool has_cells = sl_is_among(key, kind == SL_VALUE_NAMES ? "cells sent " : "cells sent marks ");
        json_array_foreach (value, i, each) {
            if (has_cells && kind != SL_ROW_NAMES)
                add(strings, json_array_get(each, kind == SL_COLUMN_NAMES ? 0 : 2), kind);
            sl_gather_names(strings, each, kind);
        }
    }
}

static int by_bytes(const void *a, const void *b)
{
    return sl_compare_escaped(*(const char *const *)a, *(const char *const *)b);
}

json_t *sl_ranked_names(const json_t *strings, sl_name_kind kind)
{
    enum {
        LETTERS = 26
    };
    size_t count = json_array_size(strings), distinct = 0, width = 1;
    const char **names = sl_allocate_or_end((count + 1) * sizeof *names);
    json_t *renaming = json_object();
    for (size_t i = 0; i < count; i++)
        names[i] = sl_string_of(json_array_get(strings, i));
    qsort(names, count, sizeof *names, by_bytes);
    for (size_t i = 1; i < count; i++)
        distinct += by_bytes(&names[i - 1], &names[i]) != 0;
    for (; distinct >= LETTERS; distinct /= LETTERS)
        width++;
    for (size_t i = 0, rank = 0; i < count; i++) {
        rank += i > 0 && by_bytes(&names[i - 1], &names[i]) != 0;
        char letters[16] = {0};
        for (size_t at = width, rest = rank; at-- > 0; rest /= LETTERS)
            letters[at] = (char)('a' + rest % LETTERS);
        json_object_set_new(renaming, names[i],
                            json_sprintf("%.*s%s", (int)sl_fixed_part(names[i], kind), names[i], letters));
    }
    free(names);
    return renaming;
}
