#include "src/tools/shrink/search.h"

#include "src/tools/cli/interruption.h"
#include "src/tools/shrink/filters.h"
#include "src/tools/shrink/grounds.h"
#include "src/tools/shrink/names.h"
#include "src/tools/shrink/rewrites.h"

enum {
    MOST_WORK = 2 * 1000 * 1000, /* counted and not timed, so that every machine stops at the same place */
    STRICT_RUNS = 10,            /* of the whole scenario, which is what keeping all the grounds may cost */
    SMALL = 12,                  /* steps, mutations or results */
    FEW_LINES = 30,
    NARROW_ROW = 8,  /* cells, which stay for a client's code to read */
    SHORT_NAME = 32, /* and so do such keys and values */
};

bool sl_still_fails(sl_search *self)
{
    if (!self->judge)
        return sl_fails_alike(&self->failure, &self->scenario);
    return sl_run_scenario(&self->scenario, "") && self->judge(self->context, &self->scenario);
}

static bool is_large(const sl_search *self)
{
    size_t mutations = 0;
    for (size_t i = 0; i < self->scenario.lines.count && i <= SMALL; i++)
        mutations += json_array_size(sl_field(self->scenario.lines.items[i].step, "mutations"));
    return self->scenario.lines.count > SMALL || mutations > SMALL ||
           json_array_size(sl_field(self->failure.got, "results")) > SMALL;
}

static bool goes_on(sl_search *self)
{
    self->stopped |=
        self->scenario.broken || sl_cli_is_interrupted() || (!self->judge && self->scenario.work > MOST_WORK);
    bool is_strict = sl_has_grounds(&self->failure) && self->failure.looseness == SL_STRICT;
    return !self->stopped && !(is_strict && self->scenario.work > self->patience && is_large(self));
}

/* Whether the change that has just been made, perhaps to one line, can stay. */
static bool can_stay(sl_search *self, const sl_line *edited)
{
    bool can = goes_on(self) && !(self->timeless && sl_follows_wall_clock(&self->scenario)) &&
               (!edited || sl_keeps_facts(&self->failure, &self->scenario, edited)) && sl_still_fails(self);
    self->gains += can;
    return can;
}

static bool is_removable(const sl_search *self, size_t at)
{
    const sl_line *line = &self->scenario.lines.items[at];
    return !line->facts && !(line->kept && self->failure.of_a_client) &&
           (self->judge || at + 1 < self->scenario.lines.count);
}

/* In ever shorter runs, from the end, so that a step goes before the one that it needs. */
static void remove_steps(sl_search *self)
{
    sl_scenario *scenario = &self->scenario;
    for (size_t run = scenario->lines.count; run > 0; run /= 2) {
        for (size_t end = scenario->lines.count, at = end; end > 0 && goes_on(self); end = at) {
            sl_line *lines = scenario->lines.items;
            size_t marked = 0;
            while (at > 0 && marked < run) {
                at--;
                lines[at].removed = is_removable(self, at);
                marked += lines[at].removed;
            }
            if (marked > 0 && marked < scenario->lines.count && can_stay(self, NULL))
                sl_drop_removed(&scenario->lines);
            else
                for (size_t i = at; i < end; i++)
                    lines[i].removed = false;
        }
    }
}

/* Takes over the value. NULL removes the field. */
static bool try_field(sl_search *self, const sl_line *line, json_t *object, const char *key, json_t *value)
{
    json_t *before = json_copy(object);
    if (value)
        json_object_set_new(object, key, value);
    else
        json_object_del(object, key);
    bool stays = can_stay(self, line);
    if (!stays) {
        json_object_clear(object);
        json_object_update(object, before);
    }
    json_decref(before);
    return stays;
}

/* One stays, since an empty list can mean everything. */
static void remove_items(sl_search *self, const sl_line *line, json_t *object, const char *key)
{
    for (size_t run = json_array_size(sl_field(object, key)) / 2; run > 0; run /= 2) {
        for (size_t end = json_array_size(sl_field(object, key)); end > 0 && goes_on(self);) {
            size_t start = end > run ? end - run : 0;
            const json_t *items = sl_field(object, key);
            json_t *fewer = json_array();
            for (size_t i = 0; i < json_array_size(items); i++)
                if (i < start || i >= end)
                    json_array_append(fewer, json_array_get(items, i));
            if (json_array_size(fewer) > 0)
                try_field(self, line, object, key, json_incref(fewer));
            json_decref(fewer);
            end = start;
        }
    }
}

static void simplify_filter(sl_search *self, const sl_line *line, json_t *object, bool wider)
{
    for (bool gained = sl_may_change(&self->failure, line, "filter", wider); gained;) {
        json_t *simpler = sl_simpler_filters(sl_field(object, "filter"), wider);
        gained = false;
        for (size_t i = 0; i < json_array_size(simpler) && !gained; i++)
            gained = try_field(self, line, object, "filter", json_incref(json_array_get(simpler, i)));
        json_decref(simpler);
    }
}

static void lower(sl_search *self, const sl_line *line, const char *key)
{
    if (sl_number_of(line->step, key) > 2 && try_field(self, line, line->step, key, json_integer(1)))
        return;
    for (json_int_t by = sl_number_of(line->step, key) / 2; by > 0; by /= 2)
        while (sl_number_of(line->step, key) > by &&
               try_field(self, line, line->step, key, json_integer(sl_number_of(line->step, key) - by)))
            continue;
}

static void shorten_load(sl_search *self, const sl_line *line)
{
    json_t *step = line->step;
    lower(self, line, "rows");
    for (json_int_t by = sl_number_of(step, "rows") / 2; by > 0; by /= 2) {
        json_int_t rows = sl_number_of(step, "rows");
        json_object_set_new(step, "rows", json_integer(rows - by));
        if (rows <= by || !try_field(self, line, step, "from", json_integer(sl_number_of(step, "from") + by)))
            json_object_set_new(step, "rows", json_integer(rows));
    }
    lower(self, line, "value_bytes");
}

/* The scan would be disturbed without these too, but the test's code might then read it correctly.
 * `versions` is also the family's attribute. */
static bool client_needs(const sl_search *self, const char *key, const json_t *value)
{
    return self->failure.of_a_client &&
           ((sl_is_among(key, "cells ") && json_array_size(value) <= NARROW_ROW) ||
            sl_is_among(key, "batch ") ||
            (sl_is_among(key, "versions ") && sl_field(sl_failing_read(&self->scenario), "versions")));
}

static void remove_parts(sl_search *self, const sl_line *line, json_t *object)
{
    json_t *fields = json_copy(object), *value;
    const char *key;
    json_object_foreach (fields, key, value) {
        if (sl_is_among(key, "op table row scanner scanner_id seed only ") || strcmp(key, "NAME") == 0 ||
            (line->reads && strcmp(key, "quiet") == 0) || client_needs(self, key, value))
            continue;
        /* That a client stopped early is a part of its mistake. */
        if (!sl_is_among(key, "cells mutations rows families ") &&
            !(self->failure.of_a_client && sl_is_among(key, "n ")) &&
            sl_may_change(&self->failure, line, key, true) && try_field(self, line, object, key, NULL))
            continue;
        if (strcmp(key, "filter") == 0) {
            simplify_filter(self, line, object, true);
            simplify_filter(self, line, object, false);
        } else if (sl_is_among(key, "n caching batch limit ") && !sl_has_grounds(&self->failure)) {
            lower(self, line, key);
        } else if (sl_is_among(key, "config attributes if ")) {
            remove_parts(self, line, value);
        } else if (sl_is_among(key, "cells marks sent mutations rows columns families splits files ") &&
                   sl_may_change(&self->failure, line, key, false)) {
            remove_items(self, line, object, key);
            const json_t *items = sl_field(object, key);
            for (size_t i = 0; i < json_array_size(items); i++)
                if (json_is_object(json_array_get(items, i)))
                    remove_parts(self, line, json_array_get(items, i));
        }
    }
    json_decref(fields);
}

/* Those of the steps come first, and `in_steps` gets their number. */
static json_t *names_in(const sl_search *self, sl_name_kind kind, size_t *in_steps)
{
    json_t *strings = json_array();
    for (size_t i = 0; i < self->scenario.lines.count; i++)
        sl_gather_names(strings, self->scenario.lines.items[i].step, kind);
    *in_steps = json_array_size(strings);
    sl_gather_names(strings, self->failure.expected, kind);
    sl_gather_names(strings, self->failure.got, kind);
    return strings;
}

/* Takes over `renaming`, which is {old: new}. */
static bool try_names(sl_search *self, sl_name_kind kind, json_t *renaming)
{
    size_t i, in_steps, old_size = 0, new_size = 0;
    json_t *strings = names_in(self, kind, &in_steps), *before = json_deep_copy(strings), *each;
    json_array_foreach (strings, i, each) {
        const json_t *old = json_array_get(before, i), *name = sl_field(renaming, sl_string_of(old));
        if (name)
            json_string_set(each, sl_string_of(name));
        old_size += i < in_steps ? json_string_length(old) : 0;
        new_size += i < in_steps ? json_string_length(each) : 0;
    }
    bool stays = new_size < old_size && can_stay(self, NULL);
    for (i = 0; !stays && i < json_array_size(strings); i++)
        json_string_set(json_array_get(strings, i), sl_string_of(json_array_get(before, i)));
    json_decref(strings);
    json_decref(before);
    json_decref(renaming);
    return stays;
}

/* All at once and in order; or else, where nothing rests on them, each by half. */
static void shorten_names(sl_search *self, sl_name_kind kind)
{
    json_t *strings = names_in(self, kind, &(size_t){0}), *ranked = sl_ranked_names(strings, kind), *unused;
    json_decref(strings);
    bool is_read = self->failure.of_a_client;
    if ((is_read || !try_names(self, kind, json_incref(ranked))) && self->failure.kind != SL_WRONG_CELLS) {
        const char *name;
        json_object_foreach (ranked, name, unused) {
            size_t fixed = sl_fixed_part(name, kind), size = fixed + (strlen(name) - fixed + 1) / 2;
            json_t *half = json_stringn(name, size); /* NULL inside a character */
            if (half && (!is_read || strlen(name) > SHORT_NAME) && goes_on(self))
                try_names(self, kind, json_pack("{sO}", name, half));
            json_decref(half);
        }
    }
    json_decref(ranked);
}

/* After a rewrite, which `made` says there was. Undoes it from `before` unless the failure has stayed. */
static bool settle(sl_search *self, sl_lines before, bool made)
{
    bool stays = made && can_stay(self, NULL);
    sl_free_lines(stays ? &before : &self->scenario.lines);
    if (!stays)
        self->scenario.lines = before;
    return stays;
}

static void try_rewrite(sl_search *self, bool (*rewrite)(sl_scenario *scenario))
{
    if (!goes_on(self) || !sl_run_scenario(&self->scenario, ""))
        return;
    sl_lines before = sl_copy_lines(&self->scenario.lines);
    settle(self, before, rewrite(&self->scenario));
}

static bool has_seed(const sl_scenario *scenario)
{
    for (size_t i = 0; i < scenario->lines.count; i++)
        if (sl_field(scenario->lines.items[i].step, "seed"))
            return true;
    return false;
}

static bool list_for_failing_read(sl_scenario *scenario)
{
    return has_seed(scenario) && sl_shake_each_read(scenario, SL_THE_FAILING_READ);
}

static bool list_for_each_read(sl_scenario *scenario)
{
    return has_seed(scenario) && sl_shake_each_read(scenario, SL_EACH_READ);
}

static bool keep_last_list(sl_scenario *scenario)
{
    size_t before = scenario->lines.count;
    bool found = false;
    for (size_t i = before; i-- > 0;) {
        sl_line *line = &scenario->lines.items[i];
        line->removed = found && sl_is_op(line->step, "shake ");
        found |= sl_field(line->step, "only") != NULL;
    }
    sl_drop_removed(&scenario->lines);
    return scenario->lines.count < before;
}

/* With their numbers, no call of a scanner could go but its last. */
static bool forget_call_numbers(sl_scenario *scenario)
{
    bool found = false;
    for (size_t i = 0; i < scenario->lines.count; i++)
        if (sl_is_op(scenario->lines.items[i].step, "scan_call "))
            found |= json_object_del(scenario->lines.items[i].step, "call") == 0;
    return found;
}

/* Tries the plain steps before the read, then after each of its first results. */
static void make_plain(sl_search *self, size_t at)
{
    sl_words calm = self->failure.calm;
    for (json_int_t results = 0; results <= SMALL; results++)
        for (int cuts = 0; cuts < 2 && goes_on(self); cuts++) {
            sl_lines before = sl_copy_lines(&self->scenario.lines);
            if (settle(self, before,
                       sl_use_plain_steps(&self->scenario, at, results, cuts, &self->failure.calm)))
                return;
            self->failure.calm = calm;
        }
}

/* Leaves the fewest disturbances, and then as few of those as real HBase cannot be made to repeat. */
static void calm_down(sl_search *self)
{
    sl_scenario *scenario = &self->scenario;
    bool is_shaken = false;
    for (size_t i = 0; i < scenario->lines.count; i++)
        is_shaken |= sl_is_op(scenario->lines.items[i].step, "shake ");
    if (!is_shaken)
        return;
    try_rewrite(self, list_for_failing_read);
    try_rewrite(self, list_for_each_read);
    try_rewrite(self, keep_last_list);
    for (size_t i = scenario->lines.count; i-- > 0 && goes_on(self);) {
        const sl_line *line = &scenario->lines.items[i];
        if (!sl_field(line->step, "only"))
            continue;
        remove_items(self, line, line->step, "only");
        if (self->judge || self->failure.kind != SL_DISTURBED || !sl_run_scenario(scenario, ""))
            continue;
        if (!self->events)
            self->events = json_incref(sl_field(scenario->shaking, "events"));
        make_plain(self, i);
    }
}

static void shrink_once(sl_search *self)
{
    sl_scenario *scenario = &self->scenario;
    long before = self->gains;
    sl_take_facts(&self->failure, scenario);
    size_t grounds = 0;
    for (size_t i = 0; i < scenario->lines.count; i++)
        grounds += scenario->lines.items[i].facts != NULL;
    if (grounds > SMALL && self->failure.looseness != SL_LOOSEST)
        return;
    calm_down(self);
    try_rewrite(self, forget_call_numbers);
    sl_failure_kind kind = self->failure.kind;
    if (kind == SL_OFF_BY_AS_MUCH || (kind == SL_WRONG_CELLS && !self->failure.by_position))
        try_rewrite(self, sl_read_at_once);
    if (self->failure.of_a_client) /* or a cell's versions would share a timestamp once the clock has gone */
        try_rewrite(self, sl_pin_timestamps);
    remove_steps(self);
    try_rewrite(self, sl_join_clock_steps);
    for (size_t i = scenario->lines.count; i-- > 0 && goes_on(self);) {
        const sl_line *line = &scenario->lines.items[i];
        if (scenario->lines.count <= FEW_LINES || line->reads || (!line->facts && before == self->gains))
            remove_parts(self, line, line->step);
        if (sl_is_op(line->step, "load "))
            shorten_load(self, line);
    }
    if (self->recorded && !self->judge)
        try_rewrite(self, sl_pin_timestamps);
    if (before == self->gains && sl_may_rename(&self->failure, scenario))
        for (int names = 0; names < SL_NAME_KINDS; names++)
            shorten_names(self, (sl_name_kind)names);
}

void sl_shrink(sl_search *self)
{
    sl_scenario *scenario = &self->scenario;
    self->timeless = !sl_follows_wall_clock(scenario);
    self->recorded = sl_field(scenario->lines.items[0].step, "at");
    int64_t before = scenario->work;
    sl_run_scenario(scenario, "");
    self->patience = scenario->work + STRICT_RUNS * (scenario->work - before) + MOST_WORK / 100;
    do {
        for (long gains = -1; gains < self->gains && goes_on(self) && sl_still_fails(self);) {
            gains = self->gains;
            shrink_once(self);
        }
    } while (!self->stopped && !self->judge && is_large(self) && sl_loosen(&self->failure));
}
