/* From the catalog to the wire. */
#include <inttypes.h>
#include <stdio.h>

#include "src/doors/rpc/admin/descriptors.h"
#include "src/engine/schema/known_keys.h"

static ProtobufCBinaryData unescape(sl_rpc_call *call, const char *text)
{
    sl_buffer buffer = {.memory = call->arena->memory};
    sl_unescape(&buffer, sl_text(text));
    return sl_bytes_field(sl_rpc_keep_buffer(call, &buffer));
}

static SlAdmin__Pair *pair_of(sl_rpc_call *call, const char *key, const char *value)
{
    SlAdmin__Pair *pair = sl_rpc_new(call, &sl_admin__pair__descriptor);
    pair->key = unescape(call, key);
    pair->value = unescape(call, value);
    return pair;
}

/* NULL if it does not start so. */
static const char *after(const char *prefix, const char *key)
{
    return strncmp(key, prefix, strlen(prefix)) == 0 ? key + strlen(prefix) : NULL;
}

/* A step may write "FOREVER", "0x10" or "64 KB", where a client can only read a decimal number. */
static SlAdmin__Pair *value_of(sl_rpc_call *call, const sl_settings *attributes, sl_setting setting)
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
    return pair_of(call, own ? own : setting.key, setting.value);
}

static SlAdmin__Family *family_descriptor(sl_rpc_call *call, const sl_schema_family *source)
{
    SlAdmin__Family *family = sl_rpc_new(call, &sl_admin__family__descriptor);
    family->name = sl_bytes_field(sl_text(source->name));
    for (size_t i = 0; i < source->attributes.count; i++) {
        sl_setting setting = source->attributes.items[i];
        const char *marked = after(SL_CONFIGURATION_PREFIX, setting.key);
        if (strchr(setting.key, '.') && !after(SL_METADATA_PREFIX, setting.key))
            sl_rpc_append(call, &family->configuration, &family->n_configuration,
                          pair_of(call, marked ? marked : setting.key, setting.value));
        else
            sl_rpc_append(call, &family->values, &family->n_values,
                          value_of(call, &source->attributes, setting));
    }
    return family;
}

SlAdmin__Table *sl_table_descriptor(sl_rpc_call *call, const sl_schema *schema)
{
    SlAdmin__Table *table = sl_rpc_new(call, &sl_admin__table__descriptor);
    table->name = sl_rpc_table_name(call, schema->table);
    for (size_t i = 0; i < schema->attributes.count; i++)
        sl_rpc_append(call, &table->values, &table->n_values,
                      value_of(call, &schema->attributes, schema->attributes.items[i]));
    for (size_t i = 0; i < schema->families.count; i++)
        sl_rpc_append(call, &table->families, &table->n_families,
                      family_descriptor(call, &schema->families.items[i]));
    return table;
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
    SlAdmin__Space *descriptor = sl_rpc_new(call, &sl_admin__space__descriptor);
    descriptor->name = sl_bytes_field(sl_text(space->name));
    for (const char *key = sl_namespace_properties(space); *key; key = next_text(next_text(key)))
        sl_rpc_append(call, &descriptor->configuration, &descriptor->n_configuration,
                      pair_of(call, key, next_text(key)));
    return descriptor;
}
