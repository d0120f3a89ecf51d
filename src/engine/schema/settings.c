#include "src/engine/schema/settings.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "store/base/bytes.h"

static const char *const boolean_names[] = {"false", "true"};
const sl_names sl_boolean_names = {boolean_names, SL_COUNT_OF(boolean_names)};

sl_words sl_names_list(const sl_names *names)
{
    sl_words list = {{0}};
    for (size_t i = 0; i < names->count; i++)
        if (names->names[i])
            list = sl_say("%s%s%s", list.text, *list.text ? ", " : "", names->names[i]);
    return list;
}

static size_t find(const sl_settings *settings, sl_bytes key)
{
    size_t at = 0;
    while (at < settings->count && !sl_bytes_equal(sl_text(settings->items[at].key), key))
        at++;
    return at;
}

/* `at` is where the key is, or the end. */
static bool set_at(sl_settings *settings, size_t at, sl_arena *arena, sl_bytes key, sl_bytes value)
{
    if (!sl_arena_keep(arena, &key) || !sl_arena_keep(arena, &value) ||
        !sl_vector_reserve(arena->memory, settings, 1))
        return false;
    settings->count += at == settings->count;
    settings->items[at] = (sl_setting){(const char *)key.data, (const char *)value.data};
    return true;
}

bool sl_settings_set(sl_settings *settings, sl_arena *arena, sl_bytes key, sl_bytes value)
{
    return set_at(settings, find(settings, key), arena, key, value);
}

bool sl_settings_set_all(sl_settings *settings, sl_arena *arena, const sl_settings *from)
{
    bool all_new = settings->count == 0;
    for (size_t i = 0; i < from->count; i++) {
        sl_bytes key = sl_text(from->items[i].key);
        if (!set_at(settings, all_new ? i : find(settings, key), arena, key, sl_text(from->items[i].value)))
            return false;
    }
    return true;
}

void sl_settings_unset(sl_settings *settings, const char *key)
{
    size_t at = find(settings, sl_text(key));
    if (at < settings->count)
        sl_vector_remove(settings, at);
}

bool sl_settings_have_room(const sl_settings *settings, const char *key)
{
    return settings->count < SL_MAX_SETTINGS || sl_settings_get(settings, key);
}

const char *sl_settings_get(const sl_settings *settings, const char *key)
{
    size_t at = find(settings, sl_text(key));
    return at < settings->count ? settings->items[at].value : NULL;
}

sl_status sl_settings_assign(sl_settings *settings, sl_arena *arena, const char *assignment, sl_error *err)
{
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "the setting \"%s\" is not of the form key=value",
                       assignment);
    sl_bytes key = sl_bytes_trim((sl_bytes){(const uint8_t *)assignment, (size_t)(equals - assignment)});
    return sl_settings_set(settings, arena, key, sl_text(equals + 1)) ? SL_OK : sl_out_of_memory(err);
}

static const char *get_metadata(const sl_settings *settings, const char *key)
{
    size_t prefix = strlen(SL_METADATA_PREFIX);
    for (size_t i = 0; i < settings->count; i++)
        if (strncmp(settings->items[i].key, SL_METADATA_PREFIX, prefix) == 0 &&
            strcmp(settings->items[i].key + prefix, key) == 0)
            return settings->items[i].value;
    return NULL;
}

bool sl_is_attribute(const char *key)
{
    return !strpbrk(key, ".abcdefghijklmnopqrstuvwxyz");
}

sl_bytes sl_take_item(sl_bytes *list, char separator)
{
    const uint8_t *end = list->size > 0 ? memchr(list->data, separator, list->size) : NULL;
    sl_bytes item = {list->data, end ? (size_t)(end - list->data) : list->size};
    *list = end ? (sl_bytes){end + 1, list->size - item.size - 1} : (sl_bytes){0};
    return sl_bytes_trim(item);
}

const char *sl_lookup_text(const sl_lookup *lookup, const char *key)
{
    bool is_attribute = sl_is_attribute(key);
    /* In HBase a family's values are settings too, and override its configuration. */
    const char *value = is_attribute || !lookup->layers[0] ? NULL : get_metadata(lookup->layers[0], key);
    size_t layers = is_attribute ? 1 : SL_COUNT_OF(lookup->layers);
    for (size_t i = 0; i < layers && lookup->layers[i] && !value; i++)
        value = sl_settings_get(lookup->layers[i], key);
    return value;
}

void sl_lookup_refuse(sl_lookup *lookup, sl_status status, const char *key, const char *why)
{
    sl_lookup forgiven = {0};
    for (size_t i = 0; i < lookup->forgives; i++)
        forgiven.layers[i] = lookup->layers[i];
    if (lookup->status == SL_OK && !sl_lookup_text(&forgiven, key))
        lookup->status = sl_fail(lookup->err, status, "%s is \"%s\", %s", key,
                                 sl_show(sl_text(sl_lookup_text(lookup, key))).text, why);
}

static sl_bytes trimmed(const sl_lookup *lookup, const char *key)
{
    return sl_bytes_trim(sl_text(sl_lookup_text(lookup, key)));
}

int sl_lookup_name(sl_lookup *lookup, const char *key, const sl_names *names, int otherwise)
{
    sl_bytes text = trimmed(lookup, key);
    int value = text.size > 0 ? sl_names_find(names, text) : otherwise;
    if (value >= 0)
        return value;
    sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key,
                     sl_say("but must be one of %s", sl_names_list(names).text).text);
    return otherwise;
}

bool sl_lookup_bool(sl_lookup *lookup, const char *key, bool otherwise)
{
    return sl_lookup_name(lookup, key, &sl_boolean_names, otherwise);
}

/* Whatever the host program's locale. The C locale is built in, so asking for it cannot fail. */
static double read_decimal(const char *text, char **end)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), before = uselocale(plain);
    double number = strtod(text, end);
    uselocale(before);
    freelocale(plain);
    return number;
}

typedef struct unit {
    const char *name; /* any beginning of it will do, and so will its initial with a B */
    int64_t factor;
} unit;

static const unit size_units[] = {{"bytes", 1},
                                  {"kilobytes", 1LL << 10},
                                  {"megabytes", 1LL << 20},
                                  {"gigabytes", 1LL << 30},
                                  {"terabytes", 1LL << 40},
                                  {"petabytes", 1LL << 50},
                                  {0}};
static const unit time_units[] = {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {0}};

/* Adds up numbers that each have a unit. What HBase's shell prints after them, in brackets, says the same. */
static bool read_with_units(const char *text, const unit *units, int64_t *out)
{
    double sum = 0;
    do {
        char *end;
        double number = read_decimal(text, &end);
        const char *word = end + strspn(end, " \t\r\n");
        size_t size = strcspn(word, " \t\r\n0123456789(");
        size_t compared = size == 2 && tolower((unsigned char)word[1]) == 'b' ? 1 : size;
        const unit *found = units;
        while (found->name && strncasecmp(found->name, word, compared) != 0)
            found++;
        if (end == text || size == 0 || !found->name)
            return false;
        sum += number * (double)found->factor;
        text = word + size + strspn(word + size, " \t\r\n");
    } while (*text && *text != '(');
    if (!(fabs(sum) < 0x1p63))
        return false;
    *out = (int64_t)sum;
    return true;
}

/* As Hadoop reads a number: decimal even after a zero, or hexadecimal after 0x. */
static int64_t read_number(sl_lookup *lookup, const char *key, int64_t otherwise, const unit *units)
{
    sl_bytes text = trimmed(lookup, key);
    if (text.size == 0)
        return otherwise;
    const char *start = (const char *)text.data;
    char *end;
    errno = 0;
    int64_t number = strtoll(start, &end, strncasecmp(start + (*start == '-'), "0x", 2) == 0 ? 16 : 10);
    if ((errno == 0 && end == start + text.size) || (units && read_with_units(start, units, &number)))
        return number;
    sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key, "which is not a whole number");
    return otherwise;
}

static int32_t read_int(sl_lookup *lookup, const char *key, int32_t otherwise, const unit *units)
{
    int64_t number = read_number(lookup, key, otherwise, units);
    if (number >= INT32_MIN && number <= INT32_MAX)
        return (int32_t)number;
    sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key, "which does not fit 32 bits");
    return otherwise;
}

int64_t sl_lookup_long(sl_lookup *lookup, const char *key, int64_t otherwise)
{
    return read_number(lookup, key, otherwise, NULL);
}

int64_t sl_lookup_size(sl_lookup *lookup, const char *key, int64_t otherwise)
{
    return read_number(lookup, key, otherwise, size_units);
}

int32_t sl_lookup_int(sl_lookup *lookup, const char *key, int32_t otherwise)
{
    return read_int(lookup, key, otherwise, NULL);
}

int32_t sl_lookup_seconds(sl_lookup *lookup, const char *key, int32_t otherwise)
{
    bool for_ever = sl_names_find(&(sl_names){&(const char *){"FOREVER"}, 1}, trimmed(lookup, key)) == 0;
    return for_ever ? INT32_MAX : read_int(lookup, key, otherwise, time_units);
}

float sl_lookup_float(sl_lookup *lookup, const char *key, float otherwise)
{
    sl_bytes text = trimmed(lookup, key);
    if (text.size == 0)
        return otherwise;
    const char *start = (const char *)text.data;
    char *end;
    float number = (float)read_decimal(start, &end);
    /* Java also takes "0.5f". */
    if (end > start && end + (*end && strchr("fFdD", *end)) == start + text.size && isfinite(number))
        return number;
    sl_lookup_refuse(lookup, SL_ILLEGAL_ARGUMENT, key, "which is not a number such as 0.25");
    return otherwise;
}
