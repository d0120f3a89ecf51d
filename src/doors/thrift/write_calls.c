/* Puts, deletes, increments and appends. */
#include <inttypes.h>

#include "src/doors/thrift/results.h"
#include "src/engine/region/mutation.h"

typedef SL_VECTOR(sl_mutation *) mutations;

static sl_status split_qualified(sl_bytes column, sl_bytes *family, sl_bytes *qualifier, sl_error *err)
{
    if (!sl_split_column(column, family, qualifier))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "column \"%s\" is not family:qualifier",
                       sl_show(column).text);
    return SL_OK;
}

/* Like a mutation's own setters, these three record a failure in the mutation. */
static void add_cell(sl_mutation *mutation, sl_mutation_kind kind, sl_bytes column, int64_t timestamp,
                     sl_bytes value)
{
    sl_bytes family, qualifier;
    if (!sl_builder_is_sound(mutation) ||
        split_qualified(column, &family, &qualifier, &mutation->request.failure) != SL_OK)
        return;
    if (family.size == 0)
        sl_builder_refuse(mutation, SL_ILLEGAL_ARGUMENT, "Family cannot be null");
    sl_mutation_add(mutation, kind, SL_PUT, family, qualifier, timestamp, value);
}

static void add_marker(sl_mutation *delete, sl_bytes column, int64_t timestamp)
{
    sl_bytes family, qualifier;
    sl_cell_type type = sl_split_column(column, &family, &qualifier) ? SL_DELETE_COLUMN : SL_DELETE_FAMILY;
    sl_mutation_add(delete, SL_MUTATION_DELETE, type, family, qualifier, timestamp, (sl_bytes){0});
}

/* Java's Put keeps its time to live among its attributes. */
static void set_ttl(const sl_thrift_call *call, sl_mutation *put)
{
    sl_bytes ttl = sl_thrift_attribute(call, "_ttl");
    if (ttl.size >= sizeof(int64_t))
        sl_mutation_set_ttl(put, (int64_t)sl_load_u64(ttl.data));
    else if (ttl.data && sl_builder_is_sound(put))
        sl_builder_refuse(put, SL_IO, "the attribute _ttl is not 8 bytes");
}

/* Frees the mutation. */
static sl_status send_one(sl_thrift_call *call, sl_bytes table_name, sl_mutation *mutation,
                          sl_result **result, sl_error *err)
{
    const char *table;
    sl_status status = sl_thrift_table_name(call, table_name, &table, err);
    if (status == SL_OK)
        status = sl_mutate_row(call->endpoint->server, table, &mutation, 1, result, err);
    sl_mutation_free(mutation);
    return status;
}

typedef struct write_plan {
    sl_thrift_call *call;
    bool skips_bare_families;
    mutations puts, deletes;
} write_plan;

/* Takes over the mutation. */
static sl_status keep(write_plan *plan, mutations *list, sl_mutation *mutation, sl_error *err)
{
    sl_status status = sl_builder_status(mutation, err);
    if (status == SL_OK && mutation->cells.count > 0) {
        if (sl_vector_push(plan->call->arena.memory, list, mutation))
            return SL_OK;
        status = sl_out_of_memory(err);
    }
    sl_mutation_free(mutation);
    return status;
}

static sl_status plan_row(write_plan *plan, sl_thrift_row_batch batch, sl_error *err)
{
    const sl_thrift_mutation *changes = batch.mutations.items;
    int64_t timestamp = plan->call->arguments.timestamp;
    if (timestamp < 0)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "Timestamp cannot be negative. ts=%" PRId64, timestamp);

    sl_mutation *put = sl_mutation_new_in(plan->call->arena.memory, batch.row);
    set_ttl(plan->call, put);
    bool deletes = false;
    for (size_t i = 0; i < batch.mutations.count; i++) {
        sl_bytes column = changes[i].column;
        deletes |= changes[i].is_delete;
        if (!changes[i].is_delete && (!plan->skips_bare_families || memchr(column.data, ':', column.size)))
            add_cell(put, SL_MUTATION_PUT, column, timestamp, changes[i].value);
    }
    sl_status status = keep(plan, &plan->puts, put, err);
    if (status != SL_OK || !deletes)
        return status;

    sl_mutation *delete = sl_mutation_new_in(plan->call->arena.memory, batch.row);
    for (size_t i = 0; i < batch.mutations.count; i++)
        if (changes[i].is_delete)
            add_marker(delete, changes[i].column, timestamp);
    return keep(plan, &plan->deletes, delete, err);
}

static void free_mutations(const sl_allocator *memory, mutations *list)
{
    for (size_t i = 0; i < list->count; i++)
        sl_mutation_free(list->items[i]);
    sl_vector_free(memory, list);
}

/* Here the gateway deletes first, and silently drops a put whose column has no colon. */
sl_status sl_thrift_mutate_row(sl_thrift_call *call, sl_error *err)
{
    call->catches_illegal_argument = true;
    write_plan plan = {.call = call, .skips_bare_families = true};
    const char *table;
    sl_status status = sl_thrift_table_name(call, call->arguments.table, &table, err);
    if (status == SL_OK)
        status = plan_row(&plan, (sl_thrift_row_batch){call->arguments.row, call->arguments.mutations}, err);
    if (status == SL_OK && plan.deletes.count > 0)
        status = sl_mutate_row(call->endpoint->server, table, plan.deletes.items, 1, NULL, err);
    if (status == SL_OK && plan.puts.count > 0)
        status = sl_mutate_row(call->endpoint->server, table, plan.puts.items, 1, NULL, err);
    free_mutations(call->arena.memory, &plan.puts);
    free_mutations(call->arena.memory, &plan.deletes);
    return status;
}

/* Java's client checks the size of each cell in a list of puts, though not in a mixed batch. */
static sl_status check_cell_sizes(int64_t limit, const mutations *puts, sl_error *err)
{
    for (size_t i = 0; limit > 0 && i < puts->count; i++)
        for (size_t c = 0; c < puts->items[i]->cells.count; c++)
            if ((int64_t)sl_cell_size(&puts->items[i]->cells.items[c]) > limit)
                return sl_fail(err, SL_ILLEGAL_ARGUMENT, "KeyValue size too large");
    return SL_OK;
}

static sl_status send_batch(sl_thrift_call *call, const char *table, const mutations *list, sl_error *err)
{
    if (list->count == 0)
        return SL_OK;
    return sl_thrift_wrap(
        call, SL_BATCH_FAILED,
        sl_mutate_batch(call->endpoint->server, table, list->items, list->count, NULL, err));
}

/* Here the gateway deletes last, whatever the order of the request. */
sl_status sl_thrift_mutate_rows(sl_thrift_call *call, sl_error *err)
{
    const sl_thrift_row_batch *batches = call->arguments.batches.items;
    write_plan plan = {.call = call};
    sl_status status = SL_OK;
    for (size_t i = 0; i < call->arguments.batches.count && status == SL_OK; i++)
        status = plan_row(&plan, batches[i], err);

    call->catches_illegal_argument = status == SL_OK;
    const char *table;
    if (status == SL_OK)
        status = sl_thrift_table_name(call, call->arguments.table, &table, err);
    if (status == SL_OK)
        status = check_cell_sizes(call->endpoint->max_cell_size, &plan.puts, err);
    if (status == SL_OK)
        status = send_batch(call, table, &plan.puts, err);
    if (status == SL_OK)
        status = send_batch(call, table, &plan.deletes, err);
    free_mutations(call->arena.memory, &plan.puts);
    free_mutations(call->arena.memory, &plan.deletes);
    return status;
}

sl_status sl_thrift_delete(sl_thrift_call *call, sl_error *err)
{
    const sl_thrift_arguments *arguments = &call->arguments;
    sl_mutation *delete = sl_mutation_new_in(call->arena.memory, arguments->row);
    if (arguments->column.data)
        add_marker(delete, arguments->column, arguments->timestamp);
    else
        sl_mutation_delete_row(delete, arguments->timestamp);
    return send_one(call, arguments->table, delete, NULL, err);
}

/* The gateway puts even if the mutation says that it deletes. */
sl_status sl_thrift_check_and_put(sl_thrift_call *call, sl_error *err)
{
    const sl_thrift_arguments *arguments = &call->arguments;
    sl_bytes family, qualifier;
    sl_status status = split_qualified(arguments->put.column, &family, &qualifier, err);
    if (status == SL_OK)
        status = split_qualified(arguments->column, &family, &qualifier, err);
    call->catches_illegal_argument = status == SL_OK;
    const char *table;
    if (status == SL_OK)
        status = sl_thrift_table_name(call, arguments->table, &table, err);
    if (status != SL_OK)
        return status;

    sl_condition *condition = sl_condition_on_column_bytes(family, qualifier, SL_EQUAL, arguments->value);
    sl_mutation *put = sl_mutation_new_in(call->arena.memory, arguments->row);
    set_ttl(call, put);
    add_cell(put, SL_MUTATION_PUT, arguments->put.column, SL_LATEST, arguments->put.value);
    bool applied = false;
    status = condition
                 ? sl_check_and_mutate(call->endpoint->server, table, condition, &put, 1, &applied, NULL, err)
                 : sl_out_of_memory(err);
    sl_thrift_write_number_field(&call->out, SL_THRIFT_RESULT, SL_THRIFT_BOOL, applied);
    sl_mutation_free(put);
    sl_condition_free(condition);
    return status;
}

static sl_status increment(sl_thrift_call *call, const sl_thrift_increment *request, sl_result **result,
                           sl_error *err)
{
    sl_bytes family, qualifier;
    sl_split_column(request->column, &family, &qualifier);
    uint8_t amount[sizeof(int64_t)];
    sl_store_u64(amount, (uint64_t)request->amount);
    sl_mutation *mutation = sl_mutation_new_in(call->arena.memory, request->row);
    sl_mutation_add(mutation, SL_MUTATION_INCREMENT, SL_PUT, family, qualifier, SL_LATEST,
                    (sl_bytes){amount, sizeof amount});
    return send_one(call, request->table, mutation, result, err);
}

/* Only here does a column without a colon mean its empty qualifier, and is the row left for the server to
 * check. */
sl_status sl_thrift_atomic_increment(sl_thrift_call *call, sl_error *err)
{
    const sl_thrift_arguments *arguments = &call->arguments;
    sl_thrift_increment request = {arguments->table, arguments->row, arguments->column,
                                   arguments->increment.amount};
    sl_result *result = NULL;
    sl_status status = sl_thrift_wrap(call, SL_RETRIES_FAILED, sl_check_row(request.row, err));
    if (status == SL_OK)
        status = increment(call, &request, &result, err);
    if (status == SL_OK)
        sl_thrift_write_number_field(&call->out, SL_THRIFT_RESULT, SL_THRIFT_I64,
                                     (int64_t)sl_load_u64(result->cells[0].value));
    sl_result_free(result);
    return status;
}

/* One increment, or a list. */
sl_status sl_thrift_increment_rows(sl_thrift_call *call, sl_error *err)
{
    const sl_thrift_increment *one = &call->arguments.increment;
    const sl_thrift_increment *requests = one->row.data ? one : call->arguments.increments.items;
    size_t count = one->row.data ? 1 : call->arguments.increments.count;
    sl_status status = SL_OK;
    for (size_t i = 0; i < count && status == SL_OK; i++) {
        sl_bytes family, qualifier;
        status = split_qualified(requests[i].column, &family, &qualifier, err);
        if (status == SL_OK)
            status = increment(call, &requests[i], NULL, err);
    }
    return status;
}

sl_status sl_thrift_append(sl_thrift_call *call, sl_error *err)
{
    const sl_thrift_arguments *arguments = &call->arguments;
    const sl_bytes *columns = arguments->columns.items, *values = arguments->values.items;
    if (arguments->columns.count != arguments->values.count)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "there are %zu columns but %zu values",
                       arguments->columns.count, arguments->values.count);
    sl_mutation *append = sl_mutation_new_in(call->arena.memory, arguments->row);
    for (size_t i = 0; i < arguments->columns.count; i++)
        add_cell(append, SL_MUTATION_APPEND, columns[i], SL_LATEST, values[i]);
    sl_result *result = NULL;
    sl_status status = send_one(call, arguments->table, append, &result, err);
    sl_thrift_write_cells(call, result);
    sl_result_free(result);
    return status;
}
