/* The Multi call: batches of gets and mutations, and groups that are atomic or have a condition.
 *
 * HBase holds back a region's puts and deletes until an increment, an append or the region's last action, so
 * a get does not see those just before it. Here all mutations are held back, until something could see them.
 * A batch of writes to one table is then one call on the engine, as it is from any other door. */
#include <inttypes.h>

#include "src/doors/rpc/data/get.h"
#include "src/doors/rpc/data/mutate.h"
#include "src/doors/rpc/data/service.h"

typedef struct action {
    const SlPb__Action *message;
    sl_packed_cells sent, returned; /* in the request's cell block, and for the response's */
    SlPb__ActionResult answer;
    sl_rpc_mutation *mutation;
} action;

typedef struct multi {
    sl_rpc_call *call;
    const SlPb__MultiRequest *request;
    sl_nonces *nonces;
    SlPb__MultiResponse response;
    action *actions; /* of all regions */
    size_t count;

    /* What is held back, all for one table. HBase would have written the first `due` by now. */
    const char *table;
    action **held;
    sl_mutation **mutations;
    sl_status *statuses;
    size_t first_held, due, end_held;

    int64_t size_limit, cell_bytes, block_bytes;
    SlPb__NameBytesPair *too_large;
} multi;

/* In all that follows, a status is the whole call's. An action's or a region's failure is in its answer. */
static sl_status describe_failure(sl_rpc_call *call, const char *class, sl_bytes message,
                                  SlPb__NameBytesPair **out)
{
    *out = sl_rpc_alloc(call, 1, sizeof **out);
    if (!*out || !sl_arena_keep(call->arena, &message))
        return sl_out_of_memory(&call->error);
    sl_pb__name_bytes_pair__init(*out);
    (*out)->name = (char *)class;
    (*out)->has_value = true;
    (*out)->value = sl_bytes_field(message);
    return SL_OK;
}

/* Moves the call's failure, if there is one, to `exception`. */
static sl_status contain(sl_rpc_call *call, sl_status status, SlPb__NameBytesPair **exception)
{
    if (status == SL_OK)
        return SL_OK;
    const char *class = call->exception_class ? call->exception_class : sl_rpc_exception_class(status);
    call->exception_class = NULL;
    return describe_failure(call, class, sl_text(call->error.message), exception);
}

/* The cells lie in the call's arena. */
static sl_status answer_with(multi *self, action *item, sl_packed_cells cells)
{
    item->answer.result = sl_rpc_result(self->call, cells, self->call->has_codec);
    item->returned = cells;
    self->cell_bytes += (int64_t)cells.bytes.size;
    return item->answer.result ? SL_OK : SL_NO_MEMORY;
}

static sl_nonce nonce_of(const multi *self, const action *item)
{
    return (sl_nonce){self->request->nonce_group, item->mutation->nonce};
}

static sl_status answer_write(multi *self, action *item, sl_status fate)
{
    sl_rpc_call *call = self->call;
    const sl_receipt *receipt = &item->mutation->receipt;
    if (fate != SL_OK)
        return describe_failure(call, sl_rpc_exception_class(fate),
                                receipt->message.size > 0 ? receipt->message : sl_text(call->error.message),
                                &item->answer.exception);
    sl_packed_cells cells = sl_packed_cells_of(item->mutation->returns_results ? receipt->result : NULL);
    sl_status status = sl_nonces_remember(self->nonces, nonce_of(self, item), cells, &call->error);
    if (status == SL_OK)
        status = sl_rpc_keep_cells(call, &cells);
    return status == SL_OK ? answer_with(self, item, cells) : status;
}

static sl_status write_due(multi *self)
{
    size_t first = self->first_held;
    if (first == self->due)
        return SL_OK;
    sl_mutate_batch(self->call->endpoint->server, self->table, self->mutations + first, self->due - first,
                    self->statuses + first, &self->call->error);
    sl_status status = SL_OK;
    for (size_t i = first; i < self->due; i++) {
        if (status == SL_OK)
            status = answer_write(self, self->held[i], self->statuses[i]);
        sl_result_free(self->held[i]->mutation->receipt.result);
    }
    self->first_held = self->due;
    return status;
}

static sl_status hold_mutation(multi *self, const sl_rpc_region *region, action *item)
{
    sl_rpc_call *call = self->call;
    sl_status status =
        sl_rpc_read_mutation(call, region, item->message->mutation, item->sent, &item->mutation);
    if (status == SL_OK)
        status = sl_rpc_check_mutated_row(call, region, &item->mutation->mutation, false);
    if (status != SL_OK)
        return contain(call, status, &item->answer.exception);
    sl_packed_cells earlier;
    if (sl_nonces_find(self->nonces, nonce_of(self, item), &earlier)) {
        self->due = self->end_held;
        status = sl_rpc_keep_cells(call, &earlier);
        return status == SL_OK ? answer_with(self, item, earlier) : status;
    }
    self->held[self->end_held] = item;
    self->mutations[self->end_held++] = &item->mutation->mutation;
    if (sl_mutation_is_delta(&item->mutation->mutation))
        self->due = self->end_held;
    return SL_OK;
}

static sl_status get_row(multi *self, const sl_rpc_region *region, action *item)
{
    sl_status status = write_due(self);
    if (status != SL_OK)
        return status;
    sl_got got;
    status = sl_rpc_get(self->call, region, item->message->get, self->call->has_codec, &got);
    if (status != SL_OK)
        return contain(self->call, status, &item->answer.exception);
    item->answer.result = got.result;
    item->returned = got.cells;
    self->cell_bytes += (int64_t)got.cells.bytes.size;
    self->block_bytes += got.block_bytes;
    return SL_OK;
}

/* The client sends such an action again at once. */
static sl_status put_off(multi *self, action *item)
{
    sl_status status = SL_OK;
    if (!self->too_large) {
        sl_error why;
        sl_error_set(&why, SL_IO, "Max size exceeded CellSize: %" PRId64 " BlockSize: %" PRId64,
                     self->cell_bytes, self->block_bytes);
        status = describe_failure(self->call, "org.apache.hadoop.hbase.MultiActionResultTooLarge",
                                  sl_text(why.message), &self->too_large);
    }
    item->answer.exception = self->too_large;
    return status;
}

static sl_status run_action(multi *self, const sl_rpc_region *region, action *item)
{
    sl_rpc_call *call = self->call;
    const SlPb__Action *message = item->message;
    if (self->cell_bytes > self->size_limit || self->block_bytes > self->size_limit)
        return put_off(self, item);
    if (message->get)
        return get_row(self, region, item);
    if (message->mutation && !message->coprocessor_call)
        return hold_mutation(self, region, item);
    sl_status status = message->coprocessor_call ? sl_rpc_refuse_coprocessor(call, message->coprocessor_call)
                                                 : sl_fail(&call->error, SL_DO_NOT_RETRY,
                                                           "an action is neither a get nor a mutation");
    return contain(call, status, &item->answer.exception);
}

static sl_status run_batch(multi *self, const sl_rpc_region *region, action *items, size_t count)
{
    sl_status status = self->table && strcmp(self->table, region->table) != 0 ? write_due(self) : SL_OK;
    self->table = region->table;
    for (size_t i = 0; i < count && status == SL_OK; i++)
        status = run_action(self, region, &items[i]);
    self->due = self->end_held;
    return status;
}

/* Its failure is the group's. */
static sl_status change_row(multi *self, sl_row_change *change, action *items)
{
    sl_rpc_call *call = self->call;
    change->mutations = sl_rpc_alloc(call, change->count, sizeof(void *));
    sl_status status = change->mutations ? SL_OK : SL_NO_MEMORY;
    for (size_t i = 0; i < change->count && status == SL_OK; i++) {
        const SlPb__Mutation *message = items[i].message->mutation;
        status = message ? sl_rpc_read_mutation(call, change->region, message, items[i].sent,
                                                &change->mutations[i])
                         : sl_fail(&call->error, SL_DO_NOT_RETRY, "an atomic group can hold only mutations");
    }
    if (status == SL_OK)
        status = sl_rpc_change_row(call, change);
    for (size_t i = 0; i < change->count && status == SL_OK; i++) {
        /* These are numbered by their place. The first has the cells of all, inside the message. */
        items[i].answer.index = (uint32_t)i;
        if (!change->condition || (i == 0 && change->has_result)) {
            items[i].answer.result =
                sl_rpc_result(call, i == 0 ? change->result : (sl_packed_cells){0}, false);
            status = items[i].answer.result ? SL_OK : SL_NO_MEMORY;
        }
    }
    if (change->count == 1) /* HBase forgets a larger group's */
        items->answer.metrics = change->metrics;
    return status;
}

static sl_status run_region(multi *self, const SlPb__RegionAction *message, action *items,
                            SlPb__RegionActionResult *answer)
{
    sl_rpc_call *call = self->call;
    sl_rpc_region region;
    sl_status status = sl_rpc_find_region(call, message->region, &region);
    if (status != SL_OK)
        return contain(call, status, &answer->exception);
    sl_row_change change = {.region = &region,
                            .condition =
                                self->request->condition ? self->request->condition : message->condition,
                            .nonce_group = self->request->nonce_group,
                            .count = message->n_actions,
                            .is_group = true,
                            .applied = true};
    if (!change.condition && !message->atomic)
        return run_batch(self, &region, items, message->n_actions);
    status = write_due(self);
    if (status != SL_OK)
        return status;
    status = change.count > 0 ? change_row(self, &change, items) : SL_OK;
    answer->has_processed = self->response.has_processed = status == SL_OK;
    answer->processed = self->response.processed = change.applied;
    return contain(call, status, &answer->exception);
}

static sl_status run_regions(multi *self)
{
    size_t count = self->request->n_regions;
    SlPb__RegionActionResult *answers = sl_rpc_alloc(self->call, count, sizeof *answers + sizeof(void *));
    SlPb__ActionResult **listed = sl_rpc_alloc(self->call, self->count, sizeof(void *));
    if (!answers || !listed)
        return SL_NO_MEMORY;
    self->response.regions = (SlPb__RegionActionResult **)(answers + count);
    self->response.n_regions = count;
    sl_status status = SL_OK;
    for (size_t i = 0, first = 0; i < count && status == SL_OK; i++) {
        const SlPb__RegionAction *message = self->request->regions[i];
        SlPb__RegionActionResult *answer = self->response.regions[i] = &answers[i];
        sl_pb__region_action_result__init(answer);
        status = run_region(self, message, self->actions + first, answer);
        answer->actions = listed + first;
        answer->n_actions = answer->exception ? 0 : message->n_actions;
        for (size_t end = first + message->n_actions; first < end; first++)
            listed[first] = &self->actions[first].answer;
    }
    return status == SL_OK ? write_due(self) : status;
}

/* The whole cell block is checked before anything is written. */
static sl_status list_actions(multi *self)
{
    sl_rpc_call *call = self->call;
    const SlPb__MultiRequest *request = self->request;
    for (size_t i = 0; i < request->n_regions; i++)
        self->count += request->regions[i]->n_actions;
    self->actions = sl_rpc_alloc(call, self->count, sizeof *self->actions);
    self->held = sl_rpc_alloc(call, self->count, sizeof(void *));
    self->mutations = sl_rpc_alloc(call, self->count, sizeof(void *));
    self->statuses = sl_rpc_alloc(call, self->count, sizeof *self->statuses);
    if (!self->actions || !self->held || !self->mutations || !self->statuses)
        return SL_NO_MEMORY;
    sl_bytes block = call->cell_block;
    action *item = self->actions;
    sl_status status = SL_OK;
    for (size_t i = 0; i < request->n_regions; i++) {
        for (size_t a = 0; a < request->regions[i]->n_actions && status == SL_OK; a++, item++) {
            item->message = request->regions[i]->actions[a];
            sl_pb__action_result__init(&item->answer);
            item->answer.has_index = true;
            item->answer.index = item->message->has_index ? item->message->index : (uint32_t)a;
            if (item->message->mutation)
                status = sl_rpc_take_cells(call, item->message->mutation, &block, &item->sent);
        }
    }
    return status;
}

static sl_status reply(multi *self)
{
    size_t size = self->call->has_codec ? (size_t)self->cell_bytes : 0;
    uint8_t *block = NULL;
    if (size > 0 && !(block = sl_arena_alloc(self->call->arena, size)))
        return sl_out_of_memory(&self->call->error);
    uint8_t *end = block;
    for (size_t i = 0; size > 0 && i < self->count; i++)
        end = sl_copy(end, self->actions[i].returned.bytes.data, self->actions[i].returned.bytes.size);
    return sl_rpc_reply(self->call, &self->response, (sl_bytes){block, size});
}

sl_status sl_serve_multi(sl_rpc_call *call)
{
    sl_client_service *service = sl_rpc_client_service(call);
    if (!service)
        return SL_NO_MEMORY;
    /* Only a client that has given its version knows what to do with an action that is put off. */
    multi self = {.call = call,
                  .request = call->request,
                  .nonces = &service->nonces,
                  .response = SL_PB__MULTI_RESPONSE__INIT,
                  .size_limit = call->gets_use_cell_block ? call->endpoint->max_result_size : INT64_MAX};
    sl_status status = list_actions(&self);
    if (status == SL_OK)
        status = sl_check_batch_size(call->endpoint->most_actions, self.count, &call->error);
    if (status == SL_OK)
        status = run_regions(&self);
    return status == SL_OK ? reply(&self) : status;
}
