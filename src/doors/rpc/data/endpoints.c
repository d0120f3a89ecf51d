/* Calls to coprocessors' endpoints. MultiRowMutationEndpoint is built in. Any other is the host's. */
#include "src/doors/rpc/data/mutate.h"
#include "src/doors/rpc/data/reads.h"
#include "src/doors/rpc/data/service.h"
#include "src/engine/schema/known_keys.h"

#define MUTATE_ROWS_RESPONSE \
    "org.apache.hadoop.hbase.protobuf.generated.MultiRowMutationProtos$MutateRowsResponse"

/* No other client's call can come between this and the write, since the doors serve one at a time. */
static sl_status check_condition(sl_rpc_call *call, const sl_rpc_region *region,
                                 const SlPb__Condition *message, bool *holds)
{
    if (!message->filter && message->comparator &&
        strcmp(message->comparator->name, SL_HBASE_PACKAGE "filter.BinaryComparator") != 0)
        return sl_fail(
            &call->error, SL_UNSUPPORTED,
            "scanlab's MultiRowMutationEndpoint compares only with a BinaryComparator, or a filter");
    sl_condition condition = {.probe = sl_scan_new_in(call->endpoint->memory)};
    sl_request request = {SL_GET, region->table, .within_call = true,
                          .get = {.row = sl_field_bytes(message->row), .scan = condition.probe}};
    sl_status status = sl_rpc_read_condition(call, message, &condition);
    if (status == SL_OK)
        status = sl_rpc_execute(call, &request);
    /* Unlike checkAndMutate, it takes even NOT_EQUAL to an empty value as "is absent or empty". */
    if (condition.value.size == 0)
        condition.comparison = SL_EQUAL;
    *holds = status == SL_OK && sl_condition_holds(&condition, sl_result_cell(request.get.result, 0));
    sl_result_free(request.get.result);
    sl_scan_free(condition.probe);
    return status;
}

static sl_status read_mutations(sl_rpc_call *call, const SlPb__MutateRowsRequest *request,
                                sl_row_change *change)
{
    if (!(change->mutations = sl_rpc_alloc(call, change->count, sizeof(void *))))
        return SL_NO_MEMORY;
    for (size_t i = 0; i < change->count; i++) {
        sl_status status = sl_rpc_read_mutation(call, change->region, request->mutations[i],
                                                (sl_packed_cells){0}, &change->mutations[i]);
        if (status != SL_OK)
            return status;
        const sl_mutation *mutation = &change->mutations[i]->mutation;
        change->mutations[i]->nonce = sl_mutation_is_delta(mutation) ? request->nonce : 0;
        /* If the first row is elsewhere, the client may have called the wrong region, and tries again. */
        if ((status = sl_rpc_check_row(call, change->region, mutation->row)) != SL_OK && i > 0) {
            call->exception_class = NULL;
            return sl_fail(&call->error, SL_DO_NOT_RETRY, "Requested row out of range '%s'",
                           sl_show(mutation->row).text);
        }
        if (status != SL_OK)
            return status;
    }
    return SL_OK;
}

static sl_status mutate_rows(sl_rpc_call *call, const sl_rpc_region *region, sl_bytes serialized,
                             bool *processed)
{
    const SlPb__MutateRowsRequest *request =
        sl_rpc_unpack(call, &sl_pb__mutate_rows_request__descriptor, serialized);
    if (!request)
        return call->error.status;
    sl_row_change change = {.region = region,
                            .nonce_group = request->nonce_group,
                            .count = request->n_mutations,
                            .is_group = true,
                            .several_rows = true};
    sl_status status = read_mutations(call, request, &change);
    for (size_t i = 0; i < request->n_conditions && status == SL_OK; i++)
        status = sl_rpc_check_row(call, region, sl_field_bytes(request->conditions[i]->row));
    *processed = true;
    for (size_t i = 0; i < request->n_conditions && status == SL_OK && *processed; i++)
        status = check_condition(call, region, request->conditions[i], processed);
    return status == SL_OK && *processed && change.count > 0 ? sl_rpc_change_row(call, &change) : status;
}

sl_status sl_rpc_call_endpoint(sl_rpc_call *call, const sl_rpc_region *region,
                               const SlPb__CoprocessorCall *what, SlPb__NameBytesPair **answer)
{
    if (!region || !region->coprocessors.multi_row_endpoint ||
        strcmp(what->service, "MultiRowMutationService") != 0 || strcmp(what->method, "MutateRows") != 0) {
        /* As from an HBase that has not loaded it. Clients do not retry this. */
        call->exception_class = "org.apache.hadoop.hbase.exceptions.UnknownProtocolException";
        return sl_fail(&call->error, SL_UNSUPPORTED,
                       "No registered coprocessor service found for %s.%s: scanlab runs a region's endpoints "
                       "if its table names them, and all but MultiRowMutationEndpoint only in a test's JVM",
                       sl_show(sl_text(what->service)).text, sl_show(sl_text(what->method)).text);
    }
    bool processed = false;
    sl_status status = mutate_rows(call, region, sl_field_bytes(what->request), &processed);
    const uint8_t response[] = {1 << 3, processed}; /* field 1, a varint */
    *answer = sl_rpc_new(call, &sl_pb__name_bytes_pair__descriptor);
    (*answer)->name = (char *)MUTATE_ROWS_RESPONSE;
    (*answer)->has_value = true;
    (*answer)->value = sl_bytes_field(sl_rpc_keep(call, (sl_bytes){response, sizeof response}));
    return status;
}

/* In the other variant, the call is for the region server. */
sl_status sl_serve_endpoint(sl_rpc_call *call)
{
    const SlPb__CoprocessorRequest *request = call->request;
    SlPb__CoprocessorResponse response = SL_PB__COPROCESSOR_RESPONSE__INIT;
    response.region = request->region;
    sl_status status = call->variant ? sl_rpc_enter_region(call, request->region, &call->region) : SL_OK;
    if (status == SL_OK)
        status =
            sl_rpc_call_endpoint(call, call->variant ? &call->region : NULL, request->call, &response.value);
    return status == SL_OK ? sl_rpc_reply(call, &response) : status;
}
