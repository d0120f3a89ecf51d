#include "src/tools/shrink/rewrites.h"

#include <stdlib.h>

enum {
    FEW_WRITES = 6,
};

/* All that one scan did, kept at its first line. */
typedef struct whole_scan {
    json_t *only, *results;
    json_int_t taken;
    bool answered, ended, fails;
} whole_scan;

/* For each line of a scan, the index of that scan's first. A stock client's scan has many scanners. */
static size_t *first_lines(const sl_scenario *self)
{
    size_t *first = sl_allocate_or_end(self->lines.count * sizeof *first);
    json_t *by_name = json_object();
    for (size_t i = 0; i < self->lines.count; i++) {
        const sl_line *line = &self->lines.items[i];
        if (sl_is_op(line->step, "start "))
            json_object_clear(by_name);
        sl_words scan = line->opener ? sl_say("line %ld", line->opener)
                        : line->scan && sl_is_op(line->step, "scan_call ")
                            ? sl_say("scan %llu", (unsigned long long)line->scan)
                            : sl_say("line %ld", line->id);
        first[i] = sl_field(by_name, scan.text) ? (size_t)sl_number_of(by_name, scan.text) : i;
        json_object_set_new(by_name, scan.text, json_integer((json_int_t)first[i]));
        json_object_set_new(by_name, sl_say("line %ld", line->id).text, json_integer((json_int_t)first[i]));
    }
    json_decref(by_name);
    return first;
}

static void add_answer(whole_scan *scan, const sl_line *line)
{
    json_int_t count = sl_number_of(line->answer, "count"), wanted = sl_number_of(line->step, "n");
    bool is_call = sl_is_op(line->step, "scan_call ");
    if (!sl_field(line->answer, "count") ||
        (is_call && sl_flag_of(line->step, "close", false) && line->opener))
        return;
    scan->answered = true;
    json_array_extend(scan->results = scan->results ? scan->results : json_array(),
                      sl_field(line->answer, "results"));
    scan->taken += count > 0 || !is_call ? count : 1; /* an empty reply may have become a cursor */
    scan->ended = is_call ? sl_field(line->answer, "region_ended") || sl_field(line->answer, "scan_ended")
                  : sl_flag_of(line->step, "fetch_once", false) ? count == 0
                                                                : wanted == 0 || count < wanted;
}

/* A server cannot see how much of a reply its client took. But if the client's next scan begins just after a
 * row of which it had a piece, it stopped there. */
static void note_resumption(whole_scan *scan, const json_t *next_read)
{
    const char *start = sl_string_of(sl_field(next_read, "start"));
    bool is_exclusive = !sl_flag_of(next_read, "start_inclusive", true);
    for (size_t i = 0; i < json_array_size(scan->results); i++) {
        const json_t *result = json_array_get(scan->results, i);
        const char *row = sl_string_of(sl_field(result, "row"));
        if (sl_field(result, "more") && strncmp(start, row, strlen(row)) == 0 &&
            strcmp(start + strlen(row), is_exclusive ? "" : "\\x00") == 0) {
            scan->taken = (json_int_t)i + 1;
            scan->ended = false;
            return;
        }
    }
}

static sl_line *append(sl_scenario *self, json_t *step, long number, long opener)
{
    sl_line *line = sl_insert_line(self, self->lines.count, step, number);
    line->opener = opener;
    return line;
}

static void open_named(json_t *read)
{
    json_object_set_new(read, "op", json_string("open"));
    json_object_set_new(read, "scanner", json_string("s"));
}

static json_t *next_step(json_int_t results)
{
    return json_pack("{ssssso*}", "op", "next", "scanner", "s", "n",
                     results > 0 ? json_integer(results) : NULL);
}

/* A client that stopped early has taken at most what it was sent. */
static void append_joined(sl_scenario *self, const sl_line *first, const whole_scan *scan)
{
    json_t *read = json_copy(first->step);
    if (sl_field(read, "max_rows") && !sl_field(read, "limit"))
        json_object_set(read, "limit", sl_field(read, "max_rows"));
    sl_remove_fields(read,
                     "region stale_region read_point client server call max_results max_rows timeout waits "
                     "takes_partials takes_heartbeats renew close scanner explain quiet ");
    json_object_set_new(read, "op", json_string("scan"));
    long opener = append(self, read, first->number, 0)->id;
    if (scan->ended)
        return;
    open_named(read);
    append(self, next_step(scan->taken), first->number, opener);
    append(self, json_pack("{ssss}", "op", "close", "scanner", "s"), first->number, opener);
}

/* One for each line. Each gets the disturbances that came during its calls, after the line `seeded`. */
static whole_scan *gather_scans(const sl_scenario *self, size_t seeded)
{
    const json_t *made = sl_field(self->shaking, "disturbances");
    const sl_line *lines = self->lines.items;
    size_t *first = first_lines(self), size = self->lines.count * sizeof(whole_scan);
    whole_scan *scans = memset(sl_allocate_or_end(size), 0, size);
    for (size_t i = 0, previous = 0, shared_out = 0; i < self->lines.count; i++) {
        whole_scan *scan = &scans[first[i]];
        if (first[i] == i && sl_is_op(lines[i].step, SL_SCANNING_OPS)) {
            note_resumption(&scans[previous], lines[i].step);
            previous = i;
        }
        add_answer(scan, &lines[i]);
        scan->fails |= lines[i].reads;
        for (; i > seeded && shared_out < lines[i].disturbed; shared_out++) {
            json_t *one = json_deep_copy(json_array_get(made, shared_out));
            json_object_del(one, "scan");
            json_array_append_new(scan->only = scan->only ? scan->only : json_array(), one);
        }
    }
    free(first);
    return scans;
}

bool sl_shake_each_read(sl_scenario *self, sl_shaken_reads which)
{
    size_t count = self->lines.count, seeded = count;
    for (size_t i = 0; i < count; i++)
        if (sl_is_op(self->lines.items[i].step, "shake ") &&
            (sl_field(self->lines.items[i].step, "seed") || sl_field(self->lines.items[i].step, "only")))
            seeded = i;
    if (seeded == count || json_array_size(sl_field(self->shaking, "disturbances")) == 0)
        return false;
    whole_scan *scans = gather_scans(self, seeded);
    sl_lines old = self->lines;
    self->lines = (sl_lines){0};
    for (size_t i = 0; i < count; i++) {
        sl_line *line = &old.items[i];
        if (scans[i].only && (scans[i].fails || which != SL_THE_FAILING_READ))
            append(self, json_pack("{sssO}", "op", "shake", "only", scans[i].only), line->number, 0);
        json_decref(scans[i].only);
        json_decref(scans[i].results);
        bool joined = which == SL_EACH_AS_THE_CLIENTS && sl_is_op(line->step, SL_SCANNING_OPS);
        if (joined && scans[i].answered) {
            append_joined(self, line, &scans[i]);
        } else if (!joined && i != seeded) {
            *append(self, NULL, 0, 0) = *line;
            *line = (sl_line){0};
        }
    }
    sl_free_lines(&old);
    free(scans);
    return true;
}

bool sl_read_one_reply(sl_scenario *self)
{
    size_t at = self->lines.count;
    while (at > 0 && !sl_field(self->lines.items[at - 1].step, "only"))
        at--;
    if (at == 0 || at == self->lines.count)
        return false;
    json_t *one, *next = next_step(0);
    size_t i;
    json_array_foreach (sl_field(self->lines.items[at - 1].step, "only"), i, one) {
        /* The blocking client goes on after any other reply. */
        if (strcmp(sl_string_of(sl_field(one, "kind")), "cut") == 0)
            json_object_set_new(one, "kind", json_string("heartbeat"));
    }
    sl_end_with(self, at);
    sl_line read = *sl_last_line(self);
    open_named(read.step);
    sl_remove_fields(read.step, "caching max_result_size ");
    json_object_set_new(next, "fetch_once", json_true());
    append(self, next, read.number, read.id);
    return true;
}

/* The user's code knows that row best, so it stays whole if it can. */
static void keep_row(sl_scenario *self, const json_t *row)
{
    size_t writes = 0;
    for (size_t i = 0; i < self->lines.count; i++)
        writes += json_equal(sl_field(self->lines.items[i].step, "row"), row);
    for (size_t i = 0; writes <= FEW_WRITES && i < self->lines.count; i++)
        self->lines.items[i].kept |= json_equal(sl_field(self->lines.items[i].step, "row"), row) &&
                                     sl_is_op(self->lines.items[i].step, "put ");
}

/* NULL for one that only ends a reply. */
static json_t *plain_step(const json_t *disturbance, json_t *table)
{
    const char *kind = sl_string_of(sl_field(disturbance, "kind"));
    if (sl_is_among(kind, "cut heartbeat empty_heartbeat "))
        return NULL;
    if (sl_is_among(kind, "lease_lapsed "))
        return json_pack("{ss}", "op", "expire_scanners");
    if (sl_is_among(kind, "region_split "))
        return json_pack("{sssOso*}", "op", "split", "table", table, "row",
                         json_deep_copy(sl_field(disturbance, "split_row")));
    if (sl_is_among(kind, "regions_merged "))
        return json_pack("{sssOso*}", "op", "merge", "table", table, "row",
                         json_deep_copy(sl_field(disturbance, "row")));
    return json_pack("{sssO}", "op", "reopen", "table", table);
}

/* For the `shake` at this line. `split_row`, unless it is NULL, replaces that of a split. */
static json_t *plain_steps(const sl_scenario *self, size_t at, const json_t *split_row)
{
    json_t *steps = json_array(), *one;
    size_t i;
    json_array_foreach (sl_field(self->lines.items[at].step, "only"), i, one) {
        json_t *step = plain_step(one, sl_field(self->lines.items[at + 1].step, "table"));
        if (split_row && sl_field(one, "split_row"))
            json_object_set_new(step, "row", json_deep_copy(split_row));
        json_array_append_new(steps, step);
    }
    return steps;
}

/* Whether the failing read begins at this line, is a `scan` or one `next`, and asks for more results. */
static bool can_pause_after(const sl_scenario *self, size_t at, json_int_t results)
{
    const sl_line *read = &self->lines.items[at];
    size_t steps = sl_is_op(read->step, "scan ") ? 1 : 2;
    json_int_t wanted = sl_number_of(sl_last_line(self)->step, "n");
    return read->reads && at + steps == self->lines.count && (wanted == 0 || wanted > results);
}

/* That read becomes an `open` and two steps of `next`. */
static void pause_after(sl_scenario *self, sl_line read, json_int_t results)
{
    json_int_t wanted = sl_number_of(sl_last_line(self)->step, "n");
    sl_last_line(self)->removed = !sl_is_op(read.step, "scan ");
    open_named(read.step);
    json_object_set_new(read.step, "caching", json_integer(1)); /* so that the client holds nothing back */
    append(self, next_step(results), read.number, read.id)->reads = true;
    append(self, next_step(wanted - results), read.number, read.id)->reads = true;
    if (sl_field(read.step, "quiet"))
        json_object_set(sl_last_line(self)->step, "quiet", sl_field(read.step, "quiet"));
}

bool sl_use_plain_steps(sl_scenario *self, size_t at, json_int_t results, bool cuts, sl_words *calm)
{
    if (at + 1 == self->lines.count || !sl_is_op(self->lines.items[at + 1].step, "scan open "))
        return false;
    sl_line read = self->lines.items[at + 1];
    /* A split before the read comes at its second row, so that few rows lie before it. */
    const json_t *second =
        sl_field(json_array_get(sl_field(sl_last_line(self)->answer, "results"), 1), "row");
    json_t *steps = plain_steps(self, at, !cuts && results == 0 ? second : NULL), *one;
    bool has_steps = json_array_size(steps) > 0;
    if (!(cuts ? read.reads : has_steps) ||
        (results > 0 && !(has_steps && can_pause_after(self, at + 1, results)))) {
        json_decref(steps);
        return false;
    }
    const json_t *first = json_array_get(sl_field(self->lines.items[at].step, "only"), 0);
    if (cuts && sl_field(first, "column"))
        keep_row(self, sl_field(first, "row"));
    self->lines.items[at].removed = true;
    if (results > 0) {
        pause_after(self, read, results);
        at = self->lines.count - 1;
    }
    size_t i;
    json_array_foreach (steps, i, one) {
        sl_insert_line(self, at++, json_incref(one), read.number);
        if (!sl_is_op(one, calm->text))
            *calm = sl_say("%s%s ", calm->text, sl_string_of(sl_field(one, "op")));
    }
    if (cuts) {
        json_object_set_new(read.step, "max_result_size", json_integer(1));
        *calm = sl_say("%smax_result_size ", calm->text);
    }
    json_decref(steps);
    sl_drop_removed(&self->lines);
    return true;
}

bool sl_read_at_once(sl_scenario *self)
{
    sl_line *last = sl_last_line(self), *opener = sl_opener_of(self, last);
    if (!opener || opener == last || sl_is_op(last->step, "close "))
        return false;
    size_t before = self->lines.count + json_object_size(last->step);
    for (sl_line *line = opener + 1; line < last; line++)
        line->removed = line->reads;
    sl_remove_fields(last->step, "n fetch_once max_results call ");
    sl_remove_fields(opener->step, "max_result_size ");
    if (sl_is_op(opener->step, "scan_call ")) {
        before += sl_number_of(opener->answer, "count") > 0;
        json_object_set_new(opener->step, "max_results", json_integer(0));
    }
    sl_drop_removed(&self->lines);
    return self->lines.count + json_object_size(sl_last_line(self)->step) < before;
}

bool sl_join_clock_steps(sl_scenario *self)
{
    size_t before = self->lines.count;
    for (sl_line *line = self->lines.items; line + 1 < sl_last_line(self); line++) {
        json_int_t first = sl_number_of(line->step, "advance"),
                   second = sl_number_of(line[1].step, "advance"), sum = 0;
        line->removed = first > 0 && second > 0 && !__builtin_add_overflow(first, second, &sum);
        if (line->removed)
            json_object_set_new(line[1].step, "advance", json_integer(sum));
    }
    sl_drop_removed(&self->lines);
    return self->lines.count < before;
}

static bool pin_write(json_t *write, int64_t now)
{
    json_t *each, *marks = sl_field(write, "marks");
    size_t i;
    bool pinned = sl_is_op(write, "delete ") && json_array_size(marks) == 0 && !sl_field(write, "sent") &&
                  !sl_field(write, "ts");
    if (pinned)
        json_object_set_new(write, "ts", json_integer(now));
    json_array_foreach (sl_is_op(write, "put ") ? sl_field(write, "cells") : marks, i, each) {
        /* Without a time, a mark of that type means the newest version. */
        if (json_is_null(json_array_get(each, 1)) &&
            !(marks && sl_is_among(sl_string_of(json_array_get(each, 2)), "Delete ")))
            pinned |= json_array_set_new(each, 1, json_integer(now)) == 0;
    }
    json_array_foreach (sl_field(write, "mutations"), i, each) {
        pinned |= pin_write(each, now);
    }
    return pinned;
}

bool sl_pin_timestamps(sl_scenario *self)
{
    bool pinned = false;
    for (size_t i = 0; i < self->lines.count; i++)
        pinned |= pin_write(self->lines.items[i].step, self->lines.items[i].now);
    return pinned;
}
