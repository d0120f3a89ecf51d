#include "src/tools/import/columns.h"

#include <stdlib.h>
#include <strings.h>

#include "src/engine/region/mutation.h"
#include "src/engine/schema/settings.h"

static const char *const key_names[SL_COLUMN_CELL] = {
    [SL_COLUMN_ROW_KEY] = "HBASE_ROW_KEY",
    [SL_COLUMN_TIMESTAMP] = "HBASE_TS_KEY",
    [SL_COLUMN_ATTRIBUTES] = "HBASE_ATTRIBUTES_KEY",
    [SL_COLUMN_TTL] = "HBASE_CELL_TTL",
    [SL_COLUMN_VISIBILITY] = "HBASE_CELL_VISIBILITY",
};

bool sl_field_is_name(sl_bytes field, sl_bytes name)
{
    field = sl_bytes_trim(field);
    return name.size > 0 && field.size == name.size &&
           strncasecmp((const char *)field.data, (const char *)name.data, name.size) == 0;
}

bool sl_field_names_column(sl_bytes field, const sl_import_column *column)
{
    return sl_field_is_name(field, column->name) || sl_field_is_name(field, column->qualifier);
}

void sl_columns_free(sl_import_columns *columns)
{
    sl_vector_free(&sl_system_allocator, &columns->list);
    sl_arena_free(&columns->text);
}

static void start(sl_import_columns *columns)
{
    *columns = (sl_import_columns){.text = {.memory = &sl_system_allocator}};
    for (int role = 0; role < SL_COLUMN_CELL; role++)
        columns->key_at[role] = SL_NO_COLUMN;
}

static sl_column_role role_of(sl_bytes name)
{
    int role = sl_names_find(&(sl_names){key_names, SL_COLUMN_CELL}, name);
    return role < 0 ? SL_COLUMN_CELL : (sl_column_role)role;
}

static sl_status add(sl_import_columns *columns, sl_bytes name, sl_error *err)
{
    size_t at = columns->list.count;
    sl_import_column column = {.role = role_of(name), .name = name};
    if (at == SL_MAX_COLUMNS)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "there are more columns than the limit of %d",
                       SL_MAX_COLUMNS);
    if (column.role == SL_COLUMN_VISIBILITY)
        return sl_fail(err, SL_UNSUPPORTED,
                       "HBASE_CELL_VISIBILITY needs visibility labels, which scanlab lacks");
    if (column.role == SL_COLUMN_CELL) {
        sl_split_column(name, &column.family, &column.qualifier);
        if (column.family.size == 0)
            return sl_fail(err, SL_ILLEGAL_ARGUMENT, "column %zu has no family", at + 1);
    } else if (columns->key_at[column.role] != SL_NO_COLUMN) {
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "Must specify %s one column as %s",
                       column.role == SL_COLUMN_ROW_KEY ? "exactly" : "at most", key_names[column.role]);
    } else {
        columns->key_at[column.role] = at;
    }
    bool kept = sl_arena_keep(&columns->text, &column.name) &&
                sl_arena_keep(&columns->text, &column.family) &&
                sl_arena_keep(&columns->text, &column.qualifier) &&
                sl_vector_push(&sl_system_allocator, &columns->list, column);
    return kept ? SL_OK : sl_out_of_memory(err);
}

static sl_status check_complete(const sl_import_columns *columns, sl_error *err)
{
    if (columns->key_at[SL_COLUMN_ROW_KEY] == SL_NO_COLUMN)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "Must specify exactly one column as HBASE_ROW_KEY");
    for (size_t i = 0; i < columns->list.count; i++)
        if (columns->list.items[i].role == SL_COLUMN_CELL)
            return SL_OK;
    return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                   "One or more columns in addition to the row key and timestamp(optional) are required");
}

sl_status sl_columns_from_list(sl_import_columns *columns, const char *list, sl_error *err)
{
    start(columns);
    sl_status status = SL_OK;
    for (sl_bytes rest = {(const uint8_t *)list, strlen(list)}; status == SL_OK && rest.data;)
        status = add(columns, sl_take_item(&rest, ','), err);
    return status == SL_OK ? check_complete(columns, err) : status;
}

/* One column would silently overwrite the other. */
static sl_status check_distinct(sl_import_columns *columns, sl_error *err)
{
    size_t count = columns->list.count;
    sl_bytes *names = sl_arena_alloc(&columns->text, count * sizeof *names);
    if (!names)
        return sl_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        names[i] = columns->list.items[i].name;
    qsort(names, count, sizeof *names, sl_bytes_order);
    for (size_t i = 1; i < count; i++)
        if (sl_bytes_equal(names[i - 1], names[i]))
            return sl_fail(err, SL_ILLEGAL_ARGUMENT, "two columns are named %s", sl_show(names[i]).text);
    return SL_OK;
}

/* "Time: start" is a heading, and not a family with a qualifier. */
static bool names_a_family(sl_bytes name)
{
    const uint8_t *colon = memchr(name.data, ':', name.size);
    if (!colon)
        return false;
    size_t to_qualifier = (size_t)(colon - name.data) + 1;
    return !memchr(name.data, ' ', to_qualifier + (to_qualifier < name.size));
}

static sl_status add_named(sl_import_columns *columns, sl_bytes name, const char *family, sl_error *err)
{
    if (name.size == 0)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                       "column %zu has no name; if the header is further down, use --skip N",
                       columns->list.count + 1);
    if (role_of(name) != SL_COLUMN_CELL || names_a_family(name))
        return add(columns, name, err);
    if (!family)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT,
                       "the column \"%s\" has no family: give --family NAME, or -Dimporttsv.columns",
                       sl_show(name).text);
    sl_buffer full = {.memory = &sl_system_allocator};
    sl_buffer_printf(&full, "%s:", family);
    sl_buffer_add(&full, name);
    sl_status status = full.failed ? sl_out_of_memory(err) : add(columns, sl_buffer_bytes(&full), err);
    sl_buffer_free(&full);
    return status;
}

sl_status sl_columns_from_header(sl_import_columns *columns, const sl_import_record *header,
                                 const char *family, const char *row_key, sl_error *err)
{
    start(columns);
    const sl_bytes *names = header->fields.items, key_name = sl_text(key_names[SL_COLUMN_ROW_KEY]);
    size_t count = header->fields.count, key_at = 0;
    while (count > 0 && sl_bytes_trim(names[count - 1]).size == 0)
        count--;
    while (key_at < count && !sl_field_is_name(names[key_at], row_key ? sl_text(row_key) : key_name))
        key_at++;
    if (key_at == count && row_key)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "no column is named \"%s\", as --row-key says", row_key);
    if (key_at == count)
        key_at = 0;
    sl_status status = SL_OK;
    for (size_t i = 0; i < count && status == SL_OK; i++)
        status = add_named(columns, i == key_at ? key_name : sl_bytes_trim(names[i]), family, err);
    if (status == SL_OK)
        status = check_complete(columns, err);
    return status == SL_OK ? check_distinct(columns, err) : status;
}
