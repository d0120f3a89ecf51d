#include "src/tools/report/observation.h"

#include "src/tools/report/steps.h"

sl_observation *sl_observation_new(const sl_allocator *memory)
{
    sl_observation *self = sl_alloc_zeroed(memory, 1, sizeof *self);
    if (self) {
        self->arena.memory = sl_pool_init(&self->pool, memory);
        self->harm_from = -1;
        self->calls_per_slice = 1;
    }
    return self;
}

void sl_observation_free(sl_observation *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->scans.count; i++)
        json_decref(self->scans.items[i].warnings);
    json_decref(self->scans_by_name);
    sl_pool_free(&self->pool);
    sl_free(self->pool.source, self);
}

/* Time, which is counted in calls. */

static void add_period(sl_period *to, const sl_period *more)
{
    sl_usage_add(&to->gets, more->gets);
    sl_usage_add(&to->scans, more->scans);
}

static void halve_slices(sl_observation *self)
{
    for (size_t i = 0; i < SL_MOST_SLICES / 2; i++) {
        sl_slice *first = &self->slices[2 * i], *second = first + 1;
        add_period(&second->period, &first->period);
        self->slices[i] = *second;
    }
    self->slice_count = SL_MOST_SLICES / 2;
    self->calls_per_slice *= 2;
}

static void count_call(sl_observation *self, sl_traffic traffic, sl_usage usage)
{
    if (sl_observed_calls(self) == self->calls_per_slice * SL_MOST_SLICES)
        halve_slices(self);
    if (sl_observed_calls(self) % self->calls_per_slice == 0)
        self->slices[self->slice_count++] = (sl_slice){0};
    sl_period call = traffic == SL_GETS ? (sl_period){.gets = usage} : (sl_period){.scans = usage};
    sl_slice *slice = &self->slices[self->slice_count - 1];
    if (self->harm_from >= 0 && self->whole.gets.calls >= self->harm_from)
        add_period(&self->after_harm, &call);
    add_period(&self->whole, &call);
    add_period(&slice->period, &call);
    memcpy(slice->blocks, self->cached, sizeof slice->blocks);
}

static void note_call(sl_observation *self, const sl_request *request, const sl_call *call)
{
    const sl_counts *counts = &call->counts;
    if (call->traffic == SL_SCANS && self->running_scan != SL_NO_SCAN) {
        sl_counts_add(&self->scans.items[self->running_scan].counts, counts);
        self->scans.items[self->running_scan].last_line = self->line;
        if (request->kind == SL_SCAN_CALL)
            self->scans.items[self->running_scan].reported_reads +=
                request->scan.reply->counts.of[SL_BLOCK_READ_OPS_COUNT];
    }
    if (call->traffic == SL_GETS && !self->harmed)
        self->calm_line = self->line;
    if (call->traffic != SL_OTHER_TRAFFIC)
        count_call(self, call->traffic,
                   (sl_usage){1, counts->of[SL_HITS], counts->of[SL_BLOCK_READ_OPS_COUNT]});
}

/* Blocks. */

static sl_seen_block *block_of(sl_observation *self, sl_block_key key)
{
    const sl_allocator *memory = self->arena.memory;
    sl_seen_block *block = (sl_seen_block *)sl_key_table_find(&self->blocks_by_key, key);
    if (block)
        return block;
    block = sl_arena_alloc(&self->arena, sizeof *block);
    if (!block || !sl_key_table_reserve(&self->blocks_by_key, memory) ||
        !sl_vector_push(memory, &self->blocks, block))
        return NULL;
    *block = (sl_seen_block){.node.key = key, .number = self->blocks.count};
    sl_key_table_add(&self->blocks_by_key, &block->node);
    return block;
}

static size_t table_of(sl_observation *self, const sl_call *call, uint64_t id)
{
    for (size_t i = 0; i < self->tables.count; i++)
        if (self->tables.items[i].id == id)
            return i;
    const sl_table *table = sl_map_find(call->setup->tables, sl_id_key(&id));
    sl_bytes name = sl_text(table ? table->config.schema->table : "(dropped)");
    bool added =
        sl_arena_keep(&self->arena, &name) &&
        sl_vector_push(self->arena.memory, &self->tables, (sl_seen_table){id, (const char *)name.data});
    return added ? self->tables.count - 1 : 0;
}

static void note_made(sl_observation *self, const sl_call *call, sl_seen_block *seen,
                      const sl_cached_block *block)
{
    seen->table = table_of(self, call, block->owner);
    seen->kind = block->kind;
    seen->size = block->serialized_size;
    seen->lru_weight = sl_lru_entry_weight(block->heap_size);
    if (call->traffic != SL_GETS)
        return;
    self->read_again += seen->lost_by_gets;
    if (seen->lost_by_gets && seen->evicting_scan != SL_NO_SCAN)
        self->scans.items[seen->evicting_scan].read_again++;
}

static void note_evicted(sl_observation *self, sl_seen_block *seen, size_t scan)
{
    if (!seen->used_by_gets)
        return;
    seen->lost_by_gets = true;
    seen->evicting_scan = scan;
    if (scan == SL_NO_SCAN)
        return;
    self->scans.items[scan].evicted_from_gets++;
    self->scans.items[scan].evicted_twice |= seen->lost_before;
    seen->lost_before = self->harmed = true;
    self->scans.items[scan].victim = seen->table;
    if (self->harm_from < 0)
        self->harm_from = self->whole.gets.calls;
}

static void note(sl_observation *self, const sl_call *call, sl_seen_block *seen,
                 const sl_cache_notice *notice)
{
    sl_traffic traffic = call->traffic;
    size_t scan = traffic == SL_SCANS ? self->running_scan : SL_NO_SCAN;
    int64_t *cached =
        &self->cached[seen->table < SL_MOST_SEEN_TABLES ? seen->table : SL_MOST_SEEN_TABLES - 1];
    bool hit = notice->event == SL_CACHE_HIT;
    switch (notice->event) {
    case SL_CACHE_HIT:
    case SL_CACHE_MISSED:
        seen->used_by_gets |= hit && traffic == SL_GETS;
        if (self->keeps_accesses)
            (void)sl_vector_push(self->arena.memory, &self->accesses,
                                 (sl_access){seen, sl_observed_calls(self), scan, traffic, hit});
        break;
    case SL_CACHE_MADE:
        note_made(self, call, seen, notice->block);
        break;
    case SL_CACHE_INSERTED:
        seen->used_by_gets = traffic == SL_GETS;
        seen->lost_by_gets = false;
        self->cached_data |= seen->kind == SL_KIND_DATA;
        ++*cached;
        if (scan != SL_NO_SCAN)
            self->scans.items[scan].cached++;
        break;
    case SL_CACHE_EVICTED:
        note_evicted(self, seen, scan);
        --*cached;
        break;
    case SL_CACHE_DROPPED:
        --*cached;
        break;
    }
}

typedef struct observer {
    sl_listener listener;
    sl_observation *observation;
} observer;

static sl_status hear(sl_listener *listener, const sl_event *event)
{
    sl_observation *self = ((observer *)listener)->observation;
    if (event->kind == SL_REQUEST_ENDED) {
        note_call(self, event->request, event->call);
    } else if (event->kind == SL_SCANNER_OPENED) {
        self->last_scanner_id = event->lease->id;
    } else if (event->call) {
        sl_seen_block *seen = block_of(self, event->notice->key);
        if (seen)
            note(self, event->call, seen, event->notice);
    }
    return SL_OK;
}

bool sl_observation_begin(sl_observation *self, const sl_view *view)
{
    self->history = sl_history_of(view);
    self->running_scan = SL_NO_SCAN;
    unsigned blocks = SL_WANTS(SL_BLOCK_MADE) | SL_WANTS(SL_BLOCK_INSERTED) | SL_WANTS(SL_BLOCK_HIT) |
                      SL_WANTS(SL_BLOCK_MISSED) | SL_WANTS(SL_BLOCK_EVICTED) | SL_WANTS(SL_BLOCK_DROPPED);
    observer *added = (observer *)sl_add_listener(
        view, sizeof *added, hear, blocks | SL_WANTS(SL_REQUEST_ENDED) | SL_WANTS(SL_SCANNER_OPENED));
    if (added)
        added->observation = self;
    return added;
}

/* Steps. */

static size_t scan_of_scanner(const sl_observation *self, int64_t scanner_id)
{
    size_t at = (size_t)scanner_id - 1;
    return at < self->scanners.count ? self->scanners.items[at] : SL_NO_SCAN;
}

const sl_seen_scan *sl_observed_scan(const sl_observation *self, int64_t scanner_id)
{
    size_t scan = scan_of_scanner(self, scanner_id);
    return scan == SL_NO_SCAN ? NULL : &self->scans.items[scan];
}

static size_t scan_continued_by(const sl_observation *self, const json_t *step)
{
    const json_t *name = json_object_get(step, "scanner");
    for (size_t i = self->scans.count; name && i-- > 0;)
        if (json_equal(name, json_object_get(self->scans.items[i].step, "scanner")))
            return i;
    return scan_of_scanner(self, sl_number_of(step, "scanner_id"));
}

void sl_observation_before_step(sl_observation *self, const json_t *step, size_t line)
{
    self->line = line;
    if (sl_step_begins_scan(step)) {
        bool added =
            sl_vector_push(self->arena.memory, &self->scans, (sl_seen_scan){.step = step, .line = line});
        self->running_scan = added ? self->scans.count - 1 : SL_NO_SCAN;
        return;
    }
    self->running_scan = scan_continued_by(self, step);
    if (sl_text_of(step, "name") && self->milestone_count < SL_MOST_MILESTONES)
        self->milestones[self->milestone_count++] =
            (sl_milestone){sl_text_of(step, "name"), sl_observed_calls(self)};
}

/* The shell, for one, gives all its scanners the same name. */
static void look_for_same_name(sl_observation *self, sl_seen_scan *scan)
{
    const char *name = sl_scan_name(scan->step);
    if (!name)
        return;
    if (!self->scans_by_name)
        self->scans_by_name = json_object();
    const json_t *first = json_object_get(self->scans_by_name, name);
    scan->repeats_name = first != NULL;
    if (first)
        scan->shares_name = self->scans.items[json_integer_value(first)].shares_name = true;
    else if (json_object_set_new(self->scans_by_name, name, json_integer(scan - self->scans.items)) != 0)
        self->pool.failed = true;
}

/* In a recording, a call that opens a scanner may turn out to go on with an earlier scan. */
static void join_earlier_scan(sl_observation *self, size_t earlier)
{
    size_t latest = --self->scans.count;
    const sl_seen_scan *part = &self->scans.items[latest];
    sl_seen_scan *scan = &self->scans.items[earlier];
    sl_counts_add(&scan->counts, &part->counts);
    scan->last_line = part->last_line;
    scan->evicted_from_gets += part->evicted_from_gets;
    scan->cached += part->cached;
    scan->evicted_twice |= part->evicted_twice;
    scan->victim = part->evicted_from_gets > 0 ? part->victim : scan->victim;
    for (size_t i = 0; i < self->blocks.count && part->evicted_from_gets > 0; i++)
        if (self->blocks.items[i]->evicting_scan == latest)
            self->blocks.items[i]->evicting_scan = earlier;
    for (size_t i = self->accesses.count; i-- > 0 && self->accesses.items[i].scan == latest;)
        self->accesses.items[i].scan = earlier;
    self->running_scan = earlier;
}

/* After the running scan's first call, which the server has matched with a scan in its history. */
static void identify_scan(sl_observation *self)
{
    const sl_history *history = self->history;
    sl_seen_scan *scan = &self->scans.items[self->running_scan];
    if (history->last_number > (uint64_t)self->scans_that_called) {
        scan->number = (uint64_t)++self->scans_that_called;
        look_for_same_name(self, scan);
        return;
    }
    bool opened = self->last_scanner_id > self->scanners.count && scan->line == self->line;
    const sl_scan_record *record = opened ? sl_history_find(history, self->last_scanner_id) : NULL;
    for (size_t i = self->running_scan; record && i-- > 0;) {
        if (self->scans.items[i].number == record->number) {
            join_earlier_scan(self, i);
            return;
        }
    }
}

/* A scan can earn a warning late, and through another scan. */
static void collect_warnings(sl_observation *self)
{
    const sl_history *history = self->history;
    self->warnings_given = history->warnings_given;
    size_t oldest =
        self->scans.count > 2 * history->scans.count ? self->scans.count - 2 * history->scans.count : 0;
    for (size_t i = oldest; i <= self->scans.count; i++) {
        size_t index = i < self->scans.count ? i : self->running_scan, at;
        sl_seen_scan *scan = index == SL_NO_SCAN ? NULL : &self->scans.items[index];
        if (!scan || scan->warnings)
            continue;
        SL_SEARCH(at, history->scans.count, history->scans.items[at]->number < scan->number);
        if (at < history->scans.count && history->scans.items[at]->number == scan->number)
            scan->warnings = json_incref(history->scans.items[at]->warnings);
    }
}

void sl_observation_after_step(sl_observation *self)
{
    if (self->running_scan != SL_NO_SCAN && self->scans.items[self->running_scan].number == 0)
        identify_scan(self);
    if (self->history && self->history->warnings_given != self->warnings_given)
        collect_warnings(self);
    while (!self->pool.failed && self->scanners.count < self->last_scanner_id)
        (void)sl_vector_push(self->arena.memory, &self->scanners, self->running_scan);
}

/* By the blocks that it went through, then by its rows, then by its calls. */
bool sl_scan_costs_more(const sl_seen_scan *a, const sl_seen_scan *b)
{
    static const sl_counter measures[] = {SL_BLOCK_BYTES_SCANNED, SL_ROWS_SCANNED, SL_RPC_CALLS};
    for (size_t i = 0; i < SL_COUNT_OF(measures); i++)
        if (a->counts.of[measures[i]] != b->counts.of[measures[i]])
            return a->counts.of[measures[i]] > b->counts.of[measures[i]];
    return false;
}
