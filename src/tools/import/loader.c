#include "src/tools/import/loader.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "src/engine/region/mutation.h"
#include "src/engine/schema/schema.h"
#include "src/observe/observers.h"
#include "src/tools/import/bulk_output.h"

enum {
    BATCH_SIZE = 4 * 1024 * 1024, /* each batch waits for the disk once */
    REUSED_PUT_SIZE = 4096,       /* a larger put would keep its memory to the end */
    MAX_PUT_SIZE = 4 * SL_MAX_RECORD_SIZE,
};

static void add_families(sl_schema *schema, const sl_import_columns *columns)
{
    for (size_t i = 0; i < columns->list.count && sl_builder_is_sound(schema); i++) {
        const sl_import_column *column = &columns->list.items[i];
        if (column->role == SL_COLUMN_CELL && !sl_schema_find_family(schema, column->family))
            sl_schema_add_family_bytes(schema, column->family);
    }
}

static sl_status find_table(sl_loader *loader, const sl_import_columns *columns, sl_error *err)
{
    sl_view view;
    if (sl_view_begin(&view, loader->server, NULL, NULL) == SL_OK)
        loader->max_cell_size = view.config->client.max_cell_size;
    sl_view_end(&view, SL_OK);
    const sl_import_job *job = loader->job;
    sl_status status = sl_describe_table(loader->server, job->table, &loader->schema, err);
    if (status != SL_TABLE_NOT_FOUND)
        return status;
    if (!job->create)
        return sl_fail(err, status, "Table '%s' does not exist: --create makes it", job->table);
    loader->schema = sl_schema_new(job->table);
    add_families(loader->schema, columns);
    return job->dry_run ? sl_builder_status(loader->schema, err)
                        : sl_create_table(loader->server, loader->schema, err);
}

sl_status sl_loader_prepare(sl_loader *loader, const sl_import_columns *columns, sl_error *err)
{
    const sl_import_job *job = loader->job;
    bool is_first = !loader->schema;
    sl_status status = is_first ? find_table(loader, columns, err) : SL_OK;
    if (status == SL_OK && is_first && job->any_family) {
        add_families(loader->schema, columns);
        status = sl_builder_status(loader->schema, err);
    }
    for (size_t i = 0; i < columns->list.count && status == SL_OK; i++) {
        const sl_import_column *column = &columns->list.items[i];
        if (column->role == SL_COLUMN_CELL && !sl_schema_find_family(loader->schema, column->family))
            return sl_fail(err, SL_NO_SUCH_FAMILY,
                           "NoSuchColumnFamilyException: table '%s' has no family \"%s\"", job->table,
                           sl_show(column->family).text);
    }
    if (status == SL_OK && is_first && job->bulk_output && !job->dry_run)
        status = sl_bulk_output_stage(loader->server, loader->schema, &loader->staging, err);
    return status;
}

/* As Java's Long.parseLong(). */
static bool parse_long(sl_bytes text, int64_t *out)
{
    bool negative = text.size > 0 && text.data[0] == '-';
    size_t first = negative || (text.size > 0 && text.data[0] == '+');
    *out = 0;
    for (size_t i = first; i < text.size; i++) {
        int digit = text.data[i] - '0';
        if (digit < 0 || digit > 9 || __builtin_mul_overflow(*out, 10, out) ||
            __builtin_add_overflow(*out, negative ? -digit : digit, out))
            return false;
    }
    return text.size > first;
}

/* Zero or less is no TTL. ImportTsv reads 8 binary bytes; --csv reads digits, which a spreadsheet saves. */
static sl_status read_ttl(const sl_import_job *job, sl_bytes field, int64_t *ttl, sl_error *why)
{
    if (job->csv && field.size > 0 && !parse_long(field, ttl))
        return sl_fail(why, SL_ILLEGAL_ARGUMENT, "Invalid TTL %s", sl_show(field).text);
    if (job->csv)
        return SL_OK;
    if (field.size != sizeof *ttl)
        return sl_fail(why, SL_ILLEGAL_ARGUMENT, "Wrong length: %zu, expected 8", field.size);
    *ttl = (int64_t)sl_load_u64(field.data);
    return SL_OK;
}

static const char *problem_with_shape(const sl_import_columns *columns, const sl_import_record *record)
{
    static const char *const missing[] = {[SL_COLUMN_ROW_KEY] = "No row key",
                                          [SL_COLUMN_TIMESTAMP] = "No timestamp",
                                          [SL_COLUMN_ATTRIBUTES] = "No attributes specified",
                                          [SL_COLUMN_TTL] = "No cell TTL specified"};
    if (record->has_stray_quote)
        return "Stray quote: a field with a quote in it must be quoted, and that quote doubled";
    if (record->fields.count < 2)
        return "No delimiter";
    if (record->fields.count > columns->list.count)
        return "Excessive columns";
    for (size_t role = 0; role < SL_COUNT_OF(missing); role++)
        if (columns->key_at[role] != SL_NO_COLUMN && columns->key_at[role] >= record->fields.count)
            return missing[role];
    return NULL;
}

static sl_status check_put_size(const sl_loader *loader, const sl_mutation *put, size_t *size, sl_error *why)
{
    int64_t limit = loader->max_cell_size;
    for (size_t i = 0; i < put->cells.count; i++) {
        size_t cell_size = sl_cell_size(&put->cells.items[i]);
        if (limit > 0 && (int64_t)cell_size > limit)
            return sl_fail(why, SL_ILLEGAL_ARGUMENT,
                           "KeyValue size too large: the limit is %" PRId64 " bytes", limit);
        *size += cell_size;
    }
    if (*size > MAX_PUT_SIZE)
        return sl_fail(why, SL_ILLEGAL_ARGUMENT,
                       "Row too large: the limit for its cells and their keys is 64 MiB");
    return put->cells.count > 0 ? SL_OK : sl_fail(why, SL_ILLEGAL_ARGUMENT, "No columns to insert");
}

/* SL_ILLEGAL_ARGUMENT for a bad line. */
static sl_status make_put(const sl_import_job *job, const sl_import_columns *columns,
                          const sl_import_record *record, sl_mutation *put, sl_error *why)
{
    const char *problem = problem_with_shape(columns, record);
    if (problem)
        return sl_fail(why, SL_ILLEGAL_ARGUMENT, "%s", problem);
    const sl_bytes *fields = record->fields.items;
    size_t timestamp_at = columns->key_at[SL_COLUMN_TIMESTAMP], ttl_at = columns->key_at[SL_COLUMN_TTL];
    int64_t timestamp = job->timestamp, ttl = 0;
    if (timestamp_at != SL_NO_COLUMN && !parse_long(fields[timestamp_at], &timestamp))
        return sl_fail(why, SL_ILLEGAL_ARGUMENT, "Invalid timestamp %s", sl_show(fields[timestamp_at]).text);
    if (ttl_at != SL_NO_COLUMN && read_ttl(job, fields[ttl_at], &ttl, why) != SL_OK)
        return SL_ILLEGAL_ARGUMENT;
    sl_mutation_restart(put, fields[columns->key_at[SL_COLUMN_ROW_KEY]]);
    if (ttl > 0)
        sl_mutation_set_ttl(put, ttl);
    for (size_t i = 0; i < record->fields.count; i++) {
        const sl_import_column *column = &columns->list.items[i];
        if (column->role == SL_COLUMN_CELL && (fields[i].size > 0 || !job->skip_empty_columns))
            sl_mutation_add(put, SL_MUTATION_PUT, SL_PUT, column->family, column->qualifier, timestamp,
                            fields[i]);
    }
    return sl_builder_status(put, why);
}

static sl_status reject(sl_loader *loader, const sl_import_record *record, const char *reason, sl_error *err)
{
    loader->bad_lines++;
    sl_report_line(loader->report, record->line, "Bad line at offset: %" PRId64 ": %s", record->offset,
                   reason);
    if (loader->job->log_bad_lines) {
        fwrite(record->text.data, 1, record->text.size, stderr);
        fputc('\n', stderr);
    }
    if (loader->job->skip_bad_lines)
        return SL_OK;
    return sl_fail(err, SL_IO, "stopped at line %" PRId64 ", because importtsv.skip.bad.lines is false",
                   record->line);
}

sl_status sl_loader_add(sl_loader *loader, const sl_import_columns *columns, const sl_import_record *record,
                        sl_error *err)
{
    sl_mutation **put = &loader->batch[loader->batch_count];
    if (!*put)
        *put = sl_mutation_new((sl_bytes){0});
    sl_error why;
    size_t size = 0;
    sl_status status = make_put(loader->job, columns, record, *put, &why);
    if (status == SL_OK)
        status = check_put_size(loader, *put, &size, &why);
    if (status != SL_OK)
        return status == SL_NO_MEMORY ? sl_out_of_memory(err) : reject(loader, record, why.message, err);
    loader->batch_size += size;
    loader->batch_cells += (*put)->cells.count;
    bool full = ++loader->batch_count == SL_ROWS_PER_IMPORT_BATCH || loader->batch_size >= BATCH_SIZE;
    return full ? sl_loader_write(loader, err) : SL_OK;
}

static void release_large_puts(sl_loader *loader)
{
    for (size_t i = 0; i < loader->batch_count; i++) {
        const sl_mutation *put = loader->batch[i];
        if (put->request.arena.used + put->cells.count * sizeof(sl_cell) > REUSED_PUT_SIZE) {
            sl_mutation_free(loader->batch[i]);
            loader->batch[i] = NULL;
        }
    }
}

typedef struct placed_put {
    sl_mutation *put;
    size_t place;
} placed_put;

static int row_order(const void *a, const void *b)
{
    const placed_put *left = a, *right = b;
    int order = sl_bytes_compare(left->put->row, right->put->row);
    return order != 0 ? order : SL_ORDER(left->place, right->place);
}

/* A memstore takes ascending rows much faster than scattered ones. A repeated row's last line still wins. */
static sl_status write_in_order(sl_loader *loader, sl_error *err)
{
    size_t count = loader->batch_count;
    placed_put *order = sl_alloc(&sl_system_allocator, count * sizeof *order);
    if (!order)
        return sl_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        order[i] = (placed_put){loader->batch[i], i};
    qsort(order, count, sizeof *order, row_order);
    for (size_t i = 0; i < count; i++)
        loader->batch[i] = order[i].put;
    sl_free(&sl_system_allocator, order);
    sl_server *server = loader->staging ? loader->staging : loader->server;
    return sl_mutate_batch(server, loader->job->table, loader->batch, count, NULL, err);
}

sl_status sl_loader_write(sl_loader *loader, sl_error *err)
{
    sl_status status = loader->batch_count > 0 && !loader->job->dry_run ? write_in_order(loader, err) : SL_OK;
    if (status == SL_OK) {
        loader->rows += (int64_t)loader->batch_count;
        loader->cells += (int64_t)loader->batch_cells;
    }
    release_large_puts(loader);
    loader->batch_count = loader->batch_size = loader->batch_cells = 0;
    return status;
}

void sl_loader_free(sl_loader *loader)
{
    for (size_t i = 0; i < SL_ROWS_PER_IMPORT_BATCH; i++)
        sl_mutation_free(loader->batch[i]);
    sl_schema_free(loader->schema);
    sl_server_close(loader->staging);
}
