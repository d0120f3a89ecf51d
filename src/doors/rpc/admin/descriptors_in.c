/* From the wire to the fields of steps. */
#include "src/doors/rpc/admin/descriptors.h"

#include "src/engine/schema/known_keys.h"
#include "src/observe/json_text.h"

json_t *sl_admin_row_json(sl_rpc_call *call, sl_bytes bytes)
{
    return sl_escaped_json(call->arena->memory, bytes);
}

json_t *sl_admin_text_json(sl_rpc_call *call, sl_bytes bytes)
{
    bool plain = bytes.size > 0;
    for (size_t i = 0; i < bytes.size && plain; i++)
        plain = bytes.data[i] != 0 && !(i > 0 && bytes.data[i - 1] == '\\' && bytes.data[i] == 'x');
    json_t *string = plain ? json_stringn((const char *)bytes.data, bytes.size) : NULL;
    return string ? string : sl_admin_row_json(call, bytes);
}

/* These take over their arguments, and give NULL if any is. */
static json_t *append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *with_pair(sl_rpc_call *call, json_t *object, const char *prefix, const SlAdmin__Pair *pair)
{
    json_t *name = sl_admin_text_json(call, sl_field_bytes(pair->key));
    json_t *key = name ? json_sprintf("%s%s", prefix, json_string_value(name)) : NULL;
    bool added = json_object_set_new(object, json_string_value(key),
                                     sl_admin_text_json(call, sl_field_bytes(pair->value))) == 0;
    json_decref(name);
    json_decref(key);
    if (!added)
        json_decref(object);
    return added ? object : NULL;
}

json_t *sl_admin_rows_json(sl_rpc_call *call, const ProtobufCBinaryData *rows, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = append(list, sl_admin_row_json(call, sl_field_bytes(rows[i])));
    return list;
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

static json_t *family_json(sl_rpc_call *call, const SlAdmin__Family *family)
{
    json_t *object = json_pack("{so}", "NAME", sl_admin_row_json(call, sl_field_bytes(family->name)));
    for (size_t i = 0; i < family->n_values; i++) {
        bool known = is_attribute(SL_OF_FAMILY, sl_field_bytes(family->values[i]->key));
        object = with_pair(call, object, known ? "" : SL_METADATA_PREFIX, family->values[i]);
    }
    for (size_t i = 0; i < family->n_configuration; i++) {
        const SlAdmin__Pair *pair = family->configuration[i];
        object = with_pair(call, object, is_setting(sl_field_bytes(pair->key)) ? "" : SL_CONFIGURATION_PREFIX,
                           pair);
    }
    return object;
}

json_t *sl_families_json(sl_rpc_call *call, SlAdmin__Family *const *families, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = append(list, family_json(call, families[i]));
    return list;
}

static json_t *with_table_value(sl_rpc_call *call, json_t *object, const SlAdmin__Pair *pair)
{
    sl_bytes key = sl_field_bytes(pair->key);
    if (sl_bytes_equal(key, sl_text("IS_META"))) /* which follows from the table's name */
        return object;
    bool plain = is_attribute(SL_OF_TABLE, key) || is_setting(key) || (holds(key, '$') && !holds(key, '.'));
    return with_pair(call, object, plain ? "" : SL_METADATA_PREFIX, pair);
}

/* HBase merges a table's two maps. */
json_t *sl_table_attributes_json(sl_rpc_call *call, const SlAdmin__Table *table)
{
    json_t *object = json_object();
    for (size_t i = 0; i < table->n_values; i++)
        object = with_table_value(call, object, table->values[i]);
    for (size_t i = 0; i < table->n_configuration; i++)
        object = with_table_value(call, object, table->configuration[i]);
    return object;
}

json_t *sl_properties_json(sl_rpc_call *call, const SlAdmin__Space *space)
{
    json_t *object = json_object();
    for (size_t i = 0; i < space->n_configuration; i++)
        object = with_pair(call, object, "", space->configuration[i]);
    return object;
}
