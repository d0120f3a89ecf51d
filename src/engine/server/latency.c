#include "src/engine/server/latency.h"

#include "src/engine/server/server.h"

enum {
    LONGEST_US = 60 * 1000 * 1000,
    MOST_DISKS = 1000,
};

const char *sl_latency_model_problem(const sl_latency_model *model)
{
    if (model->get_us < 0 || model->get_us > LONGEST_US || model->read_us < 0 || model->read_us > LONGEST_US)
        return "the model's times must be from 0 to 60000000 microseconds";
    return model->disks < 1 || model->disks > MOST_DISKS ? "the model must have from 1 to 1000 disks" : NULL;
}

bool sl_get_costs_add(sl_get_costs *costs, const sl_allocator *memory, sl_get_cost cost)
{
    for (size_t i = 0; i < costs->count; i++) {
        if (costs->items[i].reads == cost.reads && costs->items[i].scans == cost.scans) {
            costs->items[i].gets += cost.gets;
            return true;
        }
    }
    return cost.gets == 0 || sl_vector_push(memory, costs, cost);
}

int64_t sl_get_costs_count(const sl_get_costs *costs)
{
    int64_t gets = 0;
    for (size_t i = 0; i < costs->count; i++)
        gets += costs->items[i].gets;
    return gets;
}

/* A scan asks for its next block as soon as it has the last, so it always has one read in the queue. Each of
 * a get's reads waits for those, which the disks share, and then takes its own turn. */
static int64_t latency_of(sl_get_cost cost, const sl_latency_model *model)
{
    return model->get_us + cost.reads * (cost.scans * model->read_us / model->disks + model->read_us);
}

int64_t sl_latency_percentile(const sl_get_costs *costs, const sl_latency_model *model, int percent)
{
    int64_t rank = (sl_get_costs_count(costs) * percent + 99) / 100, least = costs->count ? INT64_MAX : 0;
    for (size_t i = 0; i < costs->count; i++) {
        int64_t latency = latency_of(costs->items[i], model), no_slower = 0;
        for (size_t j = 0; j < costs->count && latency < least; j++)
            no_slower += latency_of(costs->items[j], model) <= latency ? costs->items[j].gets : 0;
        if (no_slower >= rank)
            least = latency;
    }
    return least;
}

static void forget_closed_scanners(sl_server *server)
{
    sl_latency *self = &server->attribution.latency;
    size_t kept = 0;
    for (size_t i = 0; i < self->last_misses.count; i++)
        if (sl_leases_find(&server->leases, self->last_misses.items[i].scanner_id))
            self->last_misses.items[kept++] = self->last_misses.items[i];
    self->last_misses.count = kept;
}

void sl_latency_note_miss(sl_server *server)
{
    if (!server->scanner_id)
        return;
    sl_latency *self = &server->attribution.latency;
    /* A scanner that is being opened has no lease yet. */
    const sl_lease *lease = sl_leases_find(&server->leases, server->scanner_id);
    sl_scanner_miss miss = {server->scanner_id, lease ? lease->next_call : 0};
    for (size_t i = 0; i < self->last_misses.count; i++) {
        if (self->last_misses.items[i].scanner_id == miss.scanner_id) {
            self->last_misses.items[i] = miss;
            return;
        }
    }
    if (self->last_misses.count > 2 * server->leases.open.count)
        forget_closed_scanners(server);
    self->incomplete |= !sl_vector_push(server->memory, &self->last_misses, miss);
}

int64_t sl_latency_scans_on_disk(const sl_server *server)
{
    const sl_latency *self = &server->attribution.latency;
    int64_t scans = 0;
    for (size_t i = 0; i < self->last_misses.count; i++) {
        const sl_lease *lease = sl_leases_find(&server->leases, self->last_misses.items[i].scanner_id);
        scans += lease && lease->next_call == self->last_misses.items[i].call;
    }
    return scans;
}

/* Brings `costs` up to date with the gets that have ended. */
static void catch_up(sl_server *server)
{
    sl_latency *self = &server->attribution.latency;
    int64_t ended = sl_ledger_lifetime(&server->ledger, SL_GETS, SL_RPC_CALLS) - self->gets_in_costs;
    if (ended == 0)
        return;
    sl_get_cost from_memory = {.gets = ended - self->latest.gets};
    self->incomplete |= !sl_get_costs_add(&self->costs, server->memory, self->latest) ||
                        !sl_get_costs_add(&self->costs, server->memory, from_memory);
    self->gets_in_costs += ended;
    self->latest = (sl_get_cost){0};
}

void sl_latency_note_read(sl_server *server)
{
    if (server->traffic != SL_GETS)
        return;
    catch_up(server);
    sl_get_cost *latest = &server->attribution.latency.latest;
    if (latest->reads == 0)
        *latest = (sl_get_cost){.scans = sl_latency_scans_on_disk(server), .gets = 1};
    latest->reads++;
}

const sl_get_costs *sl_latency_costs(sl_server *server)
{
    catch_up(server);
    return server->attribution.latency.incomplete ? NULL : &server->attribution.latency.costs;
}

void sl_latency_reset(sl_server *server)
{
    catch_up(server);
    server->attribution.latency.costs.count = 0;
    server->attribution.latency.incomplete = false;
}

void sl_latency_clear(sl_latency *latency, const sl_allocator *memory)
{
    sl_vector_free(memory, &latency->costs);
    sl_vector_free(memory, &latency->last_misses);
    *latency = (sl_latency){0};
}
