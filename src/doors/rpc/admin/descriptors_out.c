/* From the catalog to the wire. */
#include <inttypes.h>
#include <stdio.h>

#include "src/doors/rpc/admin/descriptors.h"
#include "src/engine/schema/known_keys.h"

static bool unescape(sl_rpc_call *call, const char *text, ProtobufCBinaryData *out)
{
    sl_buffer buffer = {.memory = call->arena->memory};
    sl_unescape(&buffer, sl_text(text));
    sl_bytes bytes = sl_buffer_bytes(&buffer);
    bool kept = !buffer.failed && sl_arena_keep(call->arena, &bytes);
    sl_buffer_free(&buffer);
    *out = sl_bytes_field(bytes);
    if (!kept)
        (void)sl_out_of_memory(&call->error);
    return kept;
}

/* Into room that the list has. */
static bool add_pair(sl_rpc_call *call, SlAdmin__Pair **pairs, size_t *count, const char *key,
                     const char *value)
{
    SlAdmin__Pair *pair = sl_rpc_alloc(call, 1, sizeof *pair);
    if (!pair)
        return false;
    sl_admin__pair__init(pair);
    pairs[(*count)++] = pair;
    return unescape(call, key, &pair->key) && unescape(call, value, &pair->value);
}

/* NULL if it does not start so. */
static const char *after(const char *prefix, const char *key)
{
    return strncmp(key, prefix, strlen(prefix)) == 0 ? key + strlen(prefix) : NULL;
}

/* A step may write "FOREVER", "0x10" or "64 KB", where a client can only read a decimal number. */
static bool add_value(sl_rpc_call *call, SlAdmin__Pair **values, size_t *count, const sl_settings *attributes,
                      sl_setting setting)
{
    char number[24];
    const sl_known_key *key = sl_find_known_key(SL_OF_FAMILY, setting.key);
    key = key ? key : sl_find_known_key(SL_OF_TABLE, setting.key);
    if (key && sl_is_attribute(key->name) && (key->type == SL_KEY_INT || key->type == SL_KEY_LONG)) {
        sl_lookup lookup = {.layers = {attributes}};
        snprintf(number, sizeof number, "%" PRId64,
                 key->seconds ? sl_lookup_seconds(&lookup, key->name, INT32_MAX)
                              : sl_lookup_size(&lookup, key->name, 0));
        setting.value = lookup.status == SL_OK ? number : setting.value;
    }
    const char *own = after(SL_METADATA_PREFIX, setting.key);
    return add_pair(call, values, count, own ? own : setting.key, setting.value);
}

static SlAdmin__Family *family_descriptor(sl_rpc_call *call, const sl_schema_family *source)
{
    const sl_settings *attributes = &source->attributes;
    SlAdmin__Family *family = sl_rpc_alloc(call, 1, sizeof *family);
    SlAdmin__Pair **room = sl_rpc_alloc(call, 2 * attributes->count, sizeof(SlAdmin__Pair *));
    if (!family || !room)
        return NULL;
    sl_admin__family__init(family);
    family->name = sl_bytes_field(sl_text(source->name));
    family->values = room;
    family->configuration = room + attributes->count;
    for (size_t i = 0; i < attributes->count; i++) {
        sl_setting setting = attributes->items[i];
        const char *marked = after(SL_CONFIGURATION_PREFIX, setting.key);
        bool added = strchr(setting.key, '.') && !after(SL_METADATA_PREFIX, setting.key)
                         ? add_pair(call, family->configuration, &family->n_configuration,
                                    marked ? marked : setting.key, setting.value)
                         : add_value(call, family->values, &family->n_values, attributes, setting);
        if (!added)
            return NULL;
    }
    return family;
}

SlAdmin__Table *sl_table_descriptor(sl_rpc_call *call, const sl_schema *schema)
{
    SlAdmin__Table *table = sl_rpc_alloc(call, 1, sizeof *table);
    if (!table)
        return NULL;
    sl_admin__table__init(table);
    table->name = sl_rpc_table_name(call, schema->table);
    table->values = sl_rpc_alloc(call, schema->attributes.count, sizeof(SlAdmin__Pair *));
    table->families = sl_rpc_alloc(call, schema->families.count, sizeof(SlAdmin__Family *));
    bool made = table->name && table->values && table->families;
    for (size_t i = 0; made && i < schema->attributes.count; i++)
        made = add_value(call, table->values, &table->n_values, &schema->attributes,
                         schema->attributes.items[i]);
    for (size_t i = 0; made && i < schema->families.count; i++)
        made = (table->families[table->n_families++] = family_descriptor(call, &schema->families.items[i])) !=
               NULL;
    return made ? table : NULL;
}

SlAdmin__Table *sl_meta_descriptor(sl_rpc_call *call)
{
    sl_schema_family families[] = {{.name = "info"}, {.name = "rep_barrier"}, {.name = "table"}};
    sl_schema meta = {.table = SL_META_TABLE,
                      .families = {.items = families, .count = SL_COUNT_OF(families)}};
    return sl_table_descriptor(call, &meta);
}

static const char *next_text(const char *text)
{
    return text + strlen(text) + 1;
}

SlAdmin__Space *sl_namespace_descriptor(sl_rpc_call *call, const sl_namespace *space)
{
    size_t count = 0;
    for (const char *key = sl_namespace_properties(space); *key; key = next_text(next_text(key)))
        count++;
    SlAdmin__Space *descriptor = sl_rpc_alloc(call, 1, sizeof *descriptor);
    SlAdmin__Pair **pairs = sl_rpc_alloc(call, count, sizeof(SlAdmin__Pair *));
    if (!descriptor || !pairs)
        return NULL;
    sl_admin__space__init(descriptor);
    descriptor->name = sl_bytes_field(sl_text(space->name));
    descriptor->configuration = pairs;
    for (const char *key = sl_namespace_properties(space); *key; key = next_text(next_text(key)))
        if (!add_pair(call, pairs, &descriptor->n_configuration, key, next_text(key)))
            return NULL;
    return descriptor;
}
