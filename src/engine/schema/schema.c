#include "src/engine/schema/schema.h"

#include <stdlib.h>

#include "src/engine/schema/names.h"

sl_schema *sl_schema_new_in(const sl_allocator *memory, const char *table)
{
    sl_schema *schema = sl_builder_new(memory, sizeof *schema);
    if (!schema || sl_check_table_name(table, &schema->request.failure) != SL_OK)
        return schema;
    sl_bytes name = sl_text(sl_table_short_name(table));
    if (sl_builder_keep(schema, &name))
        schema->table = (const char *)name.data;
    return schema;
}

sl_schema *sl_schema_new(const char *table)
{
    return sl_schema_new_in(&sl_system_allocator, table);
}

void sl_schema_free(sl_schema *schema)
{
    if (!schema)
        return;
    const sl_allocator *memory = schema->request.arena.memory;
    for (size_t i = 0; i < schema->families.count; i++)
        sl_vector_free(memory, &schema->families.items[i].attributes);
    sl_vector_free(memory, &schema->families);
    sl_vector_free(memory, &schema->attributes);
    sl_vector_free(memory, &schema->splits);
    sl_builder_free(schema);
}

static int name_order(const void *name, const void *family)
{
    return sl_bytes_compare(*(const sl_bytes *)name, sl_text(((const sl_schema_family *)family)->name));
}

sl_schema_family *sl_schema_find_family(const sl_schema *schema, sl_bytes family)
{
    if (schema->families.count == 0)
        return NULL;
    return bsearch(&family, schema->families.items, schema->families.count, sizeof(sl_schema_family),
                   name_order);
}

void sl_schema_add_family_bytes(sl_schema *schema, sl_bytes family)
{
    if (!sl_builder_is_sound(schema) || sl_check_family_name(family, &schema->request.failure) != SL_OK)
        return;
    if (sl_schema_find_family(schema, family)) {
        sl_builder_refuse(schema, SL_ILLEGAL_ARGUMENT, "Family '%s' already exists so cannot be added",
                          sl_show(family).text);
        return;
    }
    if (schema->families.count >= SL_MAX_FAMILIES && !schema->unlimited) {
        sl_builder_refuse(schema, SL_UNSUPPORTED, "a table has at most %d families", SL_MAX_FAMILIES);
        return;
    }
    if (!sl_builder_keep(schema, &family) ||
        !sl_vector_reserve(schema->request.arena.memory, &schema->families, 1)) {
        sl_builder_out_of_memory(schema);
        return;
    }
    size_t at;
    SL_SEARCH(at, schema->families.count, name_order(&family, &schema->families.items[at]) > 0);
    sl_vector_insert(&schema->families, at, (sl_schema_family){.name = (const char *)family.data});
}

void sl_schema_add_family(sl_schema *schema, const char *family)
{
    sl_schema_add_family_bytes(schema, sl_text(family));
}

static sl_schema_family *existing_family(sl_schema *schema, const char *name)
{
    sl_schema_family *family = sl_schema_find_family(schema, sl_text(name));
    if (!family)
        sl_builder_refuse(schema, SL_INVALID_FAMILY_OPERATION, "Family '%s' does not exist in table %s",
                          sl_show(sl_text(name)).text, schema->table);
    return family;
}

void sl_schema_remove_family(sl_schema *schema, const char *family)
{
    sl_schema_family *found = sl_builder_is_sound(schema) ? existing_family(schema, family) : NULL;
    if (!found)
        return;
    sl_vector_free(schema->request.arena.memory, &found->attributes);
    size_t at = (size_t)(found - schema->families.items);
    sl_vector_remove(&schema->families, at);
}

void sl_schema_require_family(sl_schema *schema)
{
    if (sl_builder_is_sound(schema) && schema->families.count == 0)
        sl_builder_refuse(schema, SL_INVALID_FAMILY_OPERATION,
                          "the last family of table %s cannot be deleted", schema->table);
}

void sl_schema_set(sl_schema *schema, const char *family, const char *key, const char *value)
{
    if (!sl_builder_is_sound(schema))
        return;
    sl_schema_family *found = family ? existing_family(schema, family) : NULL;
    if (family && !found)
        return;
    sl_settings *attributes = found ? &found->attributes : &schema->attributes;
    if (!key || !*key)
        sl_builder_refuse(schema, SL_ILLEGAL_ARGUMENT, "an attribute needs a name");
    else if (!value)
        sl_settings_unset(attributes, key);
    else if (!schema->unlimited && !sl_settings_have_room(attributes, key))
        sl_builder_refuse(schema, SL_UNSUPPORTED, "a table or a family has at most %d attributes",
                          SL_MAX_SETTINGS);
    else if (!sl_settings_set(attributes, &schema->request.arena, sl_text(key), sl_text(value)))
        sl_builder_out_of_memory(schema);
}

const char *sl_schema_get(const sl_schema *schema, const char *family, const char *key)
{
    if (!schema || !family)
        return schema ? sl_settings_get(&schema->attributes, key) : NULL;
    const sl_schema_family *found = sl_schema_find_family(schema, sl_text(family));
    return found ? sl_settings_get(&found->attributes, key) : NULL;
}

void sl_schema_add_split(sl_schema *schema, sl_bytes row)
{
    if (!sl_builder_is_sound(schema))
        return;
    if (row.size == 0 || row.size > SL_MAX_ROW_SIZE)
        sl_builder_refuse(schema, SL_ILLEGAL_ARGUMENT, "a split key has 1 to %d bytes, not %zu",
                          SL_MAX_ROW_SIZE, row.size);
    else if (!sl_builder_keep(schema, &row) ||
             !sl_vector_push(schema->request.arena.memory, &schema->splits, row))
        sl_builder_out_of_memory(schema);
}

sl_schema *sl_schema_copy(const sl_allocator *memory, const sl_schema *schema)
{
    sl_schema *copy = sl_schema_new_in(memory, schema->table);
    if (!copy)
        return NULL;
    copy->unlimited = true;
    for (size_t i = 0; i < schema->families.count; i++)
        sl_schema_add_family(copy, schema->families.items[i].name);
    copy->unlimited = false;
    if (!sl_builder_is_sound(copy))
        return copy;
    bool copied = sl_settings_set_all(&copy->attributes, &copy->request.arena, &schema->attributes);
    for (size_t i = 0; i < schema->families.count && copied; i++)
        copied = sl_settings_set_all(&copy->families.items[i].attributes, &copy->request.arena,
                                     &schema->families.items[i].attributes);
    if (!copied)
        sl_builder_out_of_memory(copy);
    return copy;
}
