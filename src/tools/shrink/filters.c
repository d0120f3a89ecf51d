#include "src/tools/shrink/filters.h"

#include <ctype.h>
#include <stdlib.h>

#include "src/tools/shrink/scenario.h"

/* The first `word` from `at` on that is outside quotes and brackets, or `end`. */
static const char *find_outside(const char *at, const char *end, const char *word)
{
    int depth = 0;
    bool quoted = false;
    for (char before = ' '; at < end; before = *at++) {
        if (!quoted && depth == 0 && (*word == ')' || !isalnum((unsigned char)before)) &&
            strncmp(at, word, strlen(word)) == 0)
            return at;
        quoted ^= *at == '\'';
        depth += quoted ? 0 : (*at == '(') - (*at == ')');
    }
    return end;
}

/* Adds `whole` without what lies between `from` and `to`. */
static void add_cut(json_t *out, const char *whole, const char *from, const char *to)
{
    json_array_append_new(out, json_sprintf("%.*s%s", (int)(from - whole), whole, to));
}

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && isspace((unsigned char)*at))
        at++;
    return at;
}

static void simplify_text(json_t *out, const char *whole, const char *from, const char *to, bool wider)
{
    from = skip_spaces(from, to);
    while (to > from && isspace((unsigned char)to[-1]))
        to--;
    bool is_or = find_outside(from, to, "OR") < to;
    const char *word = is_or ? "OR" : "AND", *joint = find_outside(from, to, word);
    if (joint < to) {
        const char *rest = skip_spaces(joint + strlen(word), to), *first_end = joint;
        while (first_end > from && isspace((unsigned char)first_end[-1]))
            first_end--;
        if (wider != is_or) {
            add_cut(out, whole, from, rest);
            add_cut(out, whole, first_end, to);
        }
        simplify_text(out, whole, from, joint, wider);
        simplify_text(out, whole, rest, to, wider);
    } else if (strncmp(from, "PageFilter(", strlen("PageFilter(")) == 0) {
        long long rows = strtoll(strchr(from, '(') + 1, NULL, 10);
        if (!wider && rows > 1)
            json_array_append_new(
                out, json_sprintf("%.*sPageFilter(%lld)%s", (int)(from - whole), whole, rows - rows / 2, to));
    } else if (to - from > 5 && (strncmp(from, "SKIP", 4) == 0 || strncmp(from, "WHILE", 5) == 0)) {
        const char *rest = skip_spaces(from + (*from == 'S' ? 4 : 5), to);
        if (wider)
            add_cut(out, whole, from, rest);
        simplify_text(out, whole, rest, to, wider);
    } else if (from < to && *from == '(' && find_outside(from + 1, to, ")") == to - 1) {
        bool alone = from == whole && !*to;
        if (alone || (find_outside(from + 1, to, "OR") == to && find_outside(from + 1, to, "AND") == to))
            json_array_append_new(out, json_sprintf("%.*s%.*s%s", (int)(from - whole), whole,
                                                    (int)(to - from - 2), from + 1, to));
        simplify_text(out, whole, from + 1, to - 1, wider);
    }
}

json_t *sl_simpler_filters(const json_t *filter, bool wider)
{
    json_t *out = json_array();
    const char *text = sl_string_of(filter), *name = sl_string_of(json_array_get(filter, 0));
    simplify_text(out, text, text, text + strlen(text), wider);
    size_t size = json_array_size(filter);
    bool nests = sl_is_among(name, "AND OR SKIP WHILE FilterWrapper ");
    bool is_union =
        sl_is_among(name, "OR MultiRowRangeFilter FuzzyRowFilter RowSetFilter MultipleColumnPrefixFilter ");
    json_int_t rows = json_integer_value(json_array_get(filter, 1));
    if (!wider && strcmp(name, "PageFilter") == 0 && rows > 1)
        json_array_append_new(out, json_pack("[sI]", name, rows - rows / 2));
    if (nests && size == 2 && (wider || !sl_is_among(name, "SKIP WHILE ")))
        json_array_append(out, json_array_get(filter, 1));
    for (size_t i = 1; size > 2 && i < size && (wider ? sl_is_among(name, "AND ") : is_union); i++) {
        json_t *copy = json_copy((json_t *)filter);
        json_array_remove(copy, i);
        json_array_append_new(out, copy);
    }
    for (size_t i = 1; nests && i < size; i++) {
        json_t *parts = sl_simpler_filters(json_array_get(filter, i), wider);
        for (size_t j = 0; j < json_array_size(parts); j++) {
            json_t *copy = json_copy((json_t *)filter);
            json_array_set(copy, i, json_array_get(parts, j));
            json_array_append_new(out, copy);
        }
        json_decref(parts);
    }
    return out;
}
