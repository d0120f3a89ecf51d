/* Keys and values as text, the way HBase keeps its configuration and its descriptors, and typed reads of
 * them. */
#ifndef SRC_ENGINE_SCHEMA_SETTINGS_H
#define SRC_ENGINE_SCHEMA_SETTINGS_H

#include "store/base/arena.h"
#include "store/base/buffer.h"
#include "store/base/error.h"
#include "store/base/vector.h"
#include "store/hfile/format.h"

/* Each key is looked for among all the others, so input is held to this many. What is on disk is not. */
enum {
    SL_MAX_SETTINGS = 10000,
};

typedef struct sl_setting {
    const char *key, *value;
} sl_setting;

/* The text lies in an arena of the owner's, and the vector in that arena's allocator. */
typedef SL_VECTOR(sl_setting) sl_settings;

/* False when memory has run out. */
bool sl_settings_set(sl_settings *settings, sl_arena *arena, sl_bytes key, sl_bytes value);
bool sl_settings_set_all(sl_settings *settings, sl_arena *arena, const sl_settings *from);
void sl_settings_unset(sl_settings *settings, const char *key);

/* Whether the key is set already, or one more would be within SL_MAX_SETTINGS. */
bool sl_settings_have_room(const sl_settings *settings, const char *key);

/* NULL if it is not set. */
const char *sl_settings_get(const sl_settings *settings, const char *key);

/* From "key=value". */
sl_status sl_settings_assign(sl_settings *settings, sl_arena *arena, const char *assignment, sl_error *err);

/* In place. `encoding` is a name that iconv knows. */
sl_status sl_convert_to_utf8(const char *encoding, sl_buffer *text, sl_error *err);

/* Adds the properties of an hbase-site.xml and of what it includes. `final` gathers the keys that no later
 * property can change. */
sl_status sl_settings_load_xml(sl_settings *settings, sl_settings *final, sl_arena *arena, const char *path,
                               sl_error *err);

/* Replaces each ${name} by another setting, ${env.NAME} or a usual Java system property. */
sl_status sl_settings_expand(sl_settings *settings, sl_arena *arena, sl_error *err);

extern const sl_names sl_boolean_names;

/* With commas between, for a message. */
sl_words sl_names_list(const sl_names *names);

/* Marks a key as a descriptor's own value, where it would be taken for a misspelt attribute or for a family's
 * configuration. */
#define SL_METADATA_PREFIX "metadata."

/* Such as TTL, as against a setting such as hbase.rpc.timeout. */
bool sl_is_attribute(const char *key);

/* Takes what comes before the next separator off `list`, and gives it trimmed. */
sl_bytes sl_take_item(sl_bytes *list, char separator);

/* Reads through up to three layers, the nearest first. An attribute, such as TTL, is not inherited. A value
 * that cannot be understood gives the default and sets `status`, so that a caller checks once. HBase would
 * silently use the default for a bad boolean. */
typedef struct sl_lookup {
    const sl_settings *layers[3];
    size_t forgives; /* a wrong value in so many of the nearest layers is no failure */
    sl_status status;
    sl_error *err;
} sl_lookup;

const char *sl_lookup_text(const sl_lookup *lookup, const char *key);
bool sl_lookup_bool(sl_lookup *lookup, const char *key, bool otherwise);
int64_t sl_lookup_long(sl_lookup *lookup, const char *key, int64_t otherwise);
int32_t sl_lookup_int(sl_lookup *lookup, const char *key, int32_t otherwise);
float sl_lookup_float(sl_lookup *lookup, const char *key, float otherwise);
int sl_lookup_name(sl_lookup *lookup, const char *key, const sl_names *names, int otherwise);

/* These take units, as in "64 KB", "1.5g" or "1 DAY 2 HOURS". FOREVER is the most seconds. */
int64_t sl_lookup_size(sl_lookup *lookup, const char *key, int64_t otherwise);
int32_t sl_lookup_seconds(sl_lookup *lookup, const char *key, int32_t otherwise);

/* Records that the key's value is wrong, in a sentence that ends with `why`. */
void sl_lookup_refuse(sl_lookup *lookup, sl_status status, const char *key, const char *why);

#endif
