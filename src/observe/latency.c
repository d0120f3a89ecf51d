#include "src/observe/latency.h"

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
