/* From the wire to schemas and properties. */
#include "src/doors/rpc/admin/descriptors.h"

#include "src/engine/schema/known_keys.h"

const char *sl_admin_text(sl_rpc_call *call, const char *prefix, sl_bytes bytes)
{
    bool plain = true;
    for (size_t i = 0; i < bytes.size && plain; i++)
        plain = bytes.data[i] != 0 && !(i > 0 && bytes.data[i - 1] == '\\' && bytes.data[i] == 'x');
    sl_buffer buffer = {.memory = call->arena->memory};
    sl_buffer_add(&buffer, sl_text(prefix));
    (plain ? sl_buffer_add : sl_escape)(&buffer, bytes);
    return (const char *)sl_rpc_keep_buffer(call, &buffer).data;
}

static void set_pair(sl_rpc_call *call, sl_schema *schema, const char *family, const char *prefix,
                     const SlAdmin__Pair *pair)
{
    sl_schema_set(schema, family, sl_admin_text(call, prefix, sl_field_bytes(pair->key)),
                  sl_admin_text(call, "", sl_field_bytes(pair->value)));
}

/* Unlike a step, HBase takes only the exact name. */
static bool is_attribute(sl_key_scope scope, sl_bytes key)
{
    const char *known = sl_attribute_name(scope, key);
    return known && sl_bytes_equal(sl_text(known), key);
}

static bool holds(sl_bytes key, char wanted)
{
    return key.size > 0 && memchr(key.data, wanted, key.size);
}

static bool is_setting(sl_bytes key)
{
    return holds(key, '.') && !sl_bytes_start_with(key, sl_text(SL_METADATA_PREFIX)) &&
           !sl_bytes_start_with(key, sl_text(SL_CONFIGURATION_PREFIX));
}

void sl_add_family_descriptor(sl_rpc_call *call, sl_schema *schema, const SlAdmin__Family *family)
{
    sl_schema_add_family_bytes(schema, sl_field_bytes(family->name));
    if (!sl_builder_is_sound(schema))
        return;
    const char *name = sl_schema_find_family(schema, sl_field_bytes(family->name))->name;
    for (size_t i = 0; i < family->n_values; i++) {
        bool known = is_attribute(SL_OF_FAMILY, sl_field_bytes(family->values[i]->key));
        set_pair(call, schema, name, known ? "" : SL_METADATA_PREFIX, family->values[i]);
    }
    for (size_t i = 0; i < family->n_configuration; i++) {
        const SlAdmin__Pair *pair = family->configuration[i];
        set_pair(call, schema, name, is_setting(sl_field_bytes(pair->key)) ? "" : SL_CONFIGURATION_PREFIX,
                 pair);
    }
}

/* HBase merges a table's two maps. */
sl_schema *sl_read_table_descriptor(sl_rpc_call *call, const char *name, const SlAdmin__Table *table)
{
    sl_schema *schema = sl_schema_new_in(call->arena->memory, name);
    for (size_t i = 0; i < table->n_families; i++)
        sl_add_family_descriptor(call, schema, table->families[i]);
    for (size_t i = 0; i < table->n_values + table->n_configuration; i++) {
        const SlAdmin__Pair *pair =
            i < table->n_values ? table->values[i] : table->configuration[i - table->n_values];
        sl_bytes key = sl_field_bytes(pair->key);
        bool plain =
            is_attribute(SL_OF_TABLE, key) || is_setting(key) || (holds(key, '$') && !holds(key, '.'));
        if (!sl_bytes_equal(key, sl_text("IS_META"))) /* which follows from the table's name */
            set_pair(call, schema, NULL, plain ? "" : SL_METADATA_PREFIX, pair);
    }
    return schema;
}

sl_status sl_read_properties(sl_rpc_call *call, const SlAdmin__Space *space, sl_settings *out)
{
    for (size_t i = 0; i < space->n_configuration; i++) {
        const char *key = sl_admin_text(call, "", sl_field_bytes(space->configuration[i]->key));
        const char *value = sl_admin_text(call, "", sl_field_bytes(space->configuration[i]->value));
        if (!call->out_of_memory && (!*key || !sl_settings_have_room(out, key)))
            return sl_fail(&call->error, SL_UNSUPPORTED,
                           "a namespace has at most %d properties, each with a name", SL_MAX_SETTINGS);
        if (!sl_settings_set(out, call->arena, sl_text(key), sl_text(value)))
            return sl_out_of_memory(&call->error);
    }
    return SL_OK;
}
