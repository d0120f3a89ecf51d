#include "src/engine/server/state.h"

enum {
    FEWEST_SLOTS = 1024,
};

/* Its record in the manifest is  i64 written_at | i64 timestamp. The record of hash 0 holds `resume_at`. */
typedef struct sl_row_time {
    uint64_t hash; /* of table and row; 0 in a free slot. Two rows with one hash only share a lead. */
    int64_t written_at, timestamp;
} row_time;

static row_time *slot_of(const sl_row_times *times, uint64_t hash)
{
    size_t at = hash & (times->capacity - 1);
    while (times->slots[at].hash != 0 && times->slots[at].hash != hash)
        at = (at + 1) & (times->capacity - 1);
    return &times->slots[at];
}

static void note(sl_row_times *times, row_time row)
{
    row_time *slot = slot_of(times, row.hash);
    times->used += slot->hash == 0;
    *slot = row;
}

/* A clock that has been set back, to before the write, is taken at its word. */
static bool still_counts(const row_time *row, int64_t now)
{
    return row->hash != 0 && row->written_at <= now && now <= row->timestamp;
}

static sl_record_key key_of(const row_time *row)
{
    return (sl_record_key){.kind = SL_RECORD_ROW_TIME, .item = row->hash};
}

/* Makes room for more rows, by forgetting those that the clock has passed. */
static bool reserve(sl_row_times *times, const sl_region_host *host, size_t rows, int64_t now)
{
    if (2 * (times->used + rows) < times->capacity)
        return true;
    sl_row_times old = *times;
    for (size_t i = 0; i < old.capacity; i++)
        rows += still_counts(&old.slots[i], now);
    size_t capacity = FEWEST_SLOTS;
    while (capacity < 4 * rows)
        capacity *= 2;
    row_time *slots = sl_alloc_zeroed(host->stores.memory, capacity, sizeof *slots);
    if (!slots)
        return false;
    times->slots = slots;
    times->capacity = capacity;
    times->used = 0;
    for (const row_time *row = old.slots; old.slots && row < old.slots + old.capacity; row++) {
        if (still_counts(row, now))
            note(times, *row);
        else if (row->timestamp > row->written_at && !host->directory->temporary)
            sl_manifest_delete(host->manifest, key_of(row));
    }
    sl_free(host->stores.memory, old.slots);
    return true;
}

static bool uses_the_clock(const sl_mutation *mutation)
{
    for (size_t i = 0; i < mutation->cells.count; i++)
        if (mutation->cells.items[i].timestamp == SL_LATEST)
            return true;
    return mutation->cells.count == 0 && mutation->row_timestamp == SL_LATEST;
}

/* The empty row, which no cell has, stands for every row of its table. */
static uint64_t hash_of(const sl_region *region, sl_bytes row)
{
    uint64_t hash = sl_hash(region->table->id, row);
    return hash + (hash == 0);
}

static void record(const sl_region_host *host, row_time row)
{
    uint8_t *out =
        host->directory->temporary ? NULL : sl_manifest_put_in_place(host->manifest, key_of(&row), 2 * 8);
    if (out) {
        sl_store_u64(out, (uint64_t)row.written_at);
        sl_store_u64(out + 8, (uint64_t)row.timestamp);
    }
}

sl_status sl_row_times_choose(sl_row_times *times, const sl_region *region, bool frozen, sl_write *write,
                              sl_error *err)
{
    const sl_region_host *host = region->host;
    int64_t now = write->now;
    if (!sl_vector_reserve(host->stores.memory, &times->chosen, write->count) ||
        !reserve(times, host, write->count, now))
        return sl_out_of_memory(err);
    const row_time *table = slot_of(times, hash_of(region, (sl_bytes){0}));
    /* All are chosen before any is noted: as in HBase, one batch gives a row one timestamp. */
    for (size_t i = 0; i < write->count; i++) {
        times->chosen.items[i] = now;
        if (write->mutations[i]->kind == SL_MUTATION_PUT && !uses_the_clock(write->mutations[i]))
            continue;
        const row_time *row = slot_of(times, hash_of(region, write->mutations[i]->row));
        if (still_counts(table, now) && !(still_counts(row, now) && row->timestamp > table->timestamp))
            row = table;
        bool known = still_counts(row, now);
        times->chosen.items[i] =
            (known ? row->timestamp : now) + (!frozen && (known || now == times->every_row));
    }
    for (size_t i = 0; i < write->count; i++) {
        if (!uses_the_clock(write->mutations[i]))
            continue;
        row_time row = {hash_of(region, write->mutations[i]->row), now, times->chosen.items[i]};
        if (!frozen)
            note(times, row);
        if (!frozen && row.timestamp > now)
            record(host, row);
        if (row.timestamp + !frozen > times->resume_at)
            times->resume_at = row.timestamp + !frozen;
    }
    record(host, (row_time){.timestamp = times->resume_at});
    if (frozen)
        times->every_row = now;
    write->times = times->chosen.items;
    return SL_OK;
}

static int64_t newest_in_files(const sl_region *region)
{
    int64_t newest = SL_OLDEST;
    for (size_t s = 0; s < region->stores.count; s++)
        for (size_t f = 0; f < region->stores.items[s]->files.count; f++) {
            const sl_store_file *file = region->stores.items[s]->files.items[f];
            if (file->hfile->cell_count > 0 && sl_store_file_newest(file) > newest)
                newest = sl_store_file_newest(file);
        }
    return newest;
}

/* A hash does not tell which rows they were, so all rows of the table take the lead. */
sl_status sl_servers_inherit_lead(sl_region_servers *servers, const sl_table *table, int64_t now,
                                  sl_error *err)
{
    sl_row_times *times = &servers->row_times;
    int64_t given = SL_OLDEST, newest = SL_OLDEST;
    for (size_t i = 0; i < table->regions.count; i++) {
        int64_t own = newest_in_files(table->regions.items[i]);
        newest = own > newest ? own : newest;
    }
    for (size_t i = 0; newest >= now && i < times->capacity; i++)
        if (still_counts(&times->slots[i], now) && times->slots[i].timestamp > given)
            given = times->slots[i].timestamp;
    row_time lead = {hash_of(table->regions.items[0], (sl_bytes){0}), now, newest < given ? newest : given};
    if (!still_counts(&lead, now))
        return SL_OK;
    if (!reserve(times, &servers->host, 1, now))
        return sl_out_of_memory(err);
    note(times, lead);
    if (lead.timestamp > now)
        record(&servers->host, lead);
    return SL_OK;
}

typedef struct recovery {
    sl_region_servers *servers;
    int64_t now;
} recovery;

static sl_status recover_row(void *context, sl_record_key key, sl_bytes value, sl_error *err)
{
    const recovery *self = context;
    sl_row_times *times = &self->servers->row_times;
    const sl_region_host *host = &self->servers->host;
    row_time row = {0};
    if (value.size == 2 * 8)
        row = (row_time){key.item, (int64_t)sl_load_u64(value.data), (int64_t)sl_load_u64(value.data + 8)};
    if (row.hash == 0)
        times->resume_at = row.timestamp;
    else if (row.timestamp < self->now)
        sl_manifest_delete(host->manifest, key);
    else if (reserve(times, host, 1, self->now))
        note(times, row);
    else
        return sl_out_of_memory(err);
    return SL_OK;
}

sl_status sl_servers_recover(sl_region_servers *servers, int64_t now, sl_error *err)
{
    /* The last cluster on this directory may have written in this same millisecond. */
    servers->row_times.every_row = servers->host.regions.count > 0 ? now : -1;
    recovery self = {servers, now};
    return sl_manifest_each(servers->host.manifest, SL_RECORD_ROW_TIME, 0, recover_row, &self, err);
}

int64_t sl_servers_resume_time(const sl_region_servers *servers)
{
    return servers->host.regions.count > 0 ? servers->row_times.resume_at : 0;
}
