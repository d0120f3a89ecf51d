#include "src/tools/shrink/failure.h"

#include "src/tools/shrink/difference.h"
#include "src/tools/shrink/rewrites.h"

const json_t *sl_failing_read(const sl_scenario *scenario)
{
    const sl_line *opener = sl_opener_of(scenario, sl_last_line(scenario));
    return (opener ? opener : sl_last_line(scenario))->step;
}

static bool is_about_counters(const json_t *expected, const json_t *answer)
{
    return sl_main_difference(expected, answer).group;
}

/* NULL if the failing step is not reached, or another now gets an error. */
static json_t *answer_without(sl_scenario *scenario, const char *ops)
{
    if (!sl_run_scenario(scenario, ops))
        return NULL;
    for (const sl_line *line = scenario->lines.items; line < sl_last_line(scenario); line++)
        if (!line->failed && sl_field(line->answer, "error") && !sl_is_op(line->step, "scan_call "))
            return NULL;
    return json_deep_copy(sl_last_line(scenario)->answer);
}

/* Looks for the cause among these lists of ops and options, up to a NULL. */
static bool is_met_when_calm(sl_failure *self, sl_scenario *scenario, const char *const *lists)
{
    for (; *lists; lists++) {
        json_t *answer = answer_without(scenario, *lists);
        bool met =
            answer &&
            (!*sl_manner_of(self->expected, answer).text ||
             (is_about_counters(self->expected, answer) && !is_about_counters(self->expected, self->got)));
        json_decref(answer);
        self->calm = sl_say("%s", *lists);
        if (met)
            return true;
    }
    return false;
}

/* Whether a missing cell was handed out before the failing step. */
static bool came_earlier(const sl_failure *self, const sl_scenario *scenario)
{
    bool came = false;
    json_t *missing = NULL, *place;
    for (const sl_line *line = scenario->lines.items; line < sl_last_line(scenario) && !came; line++) {
        if (!line->reads || sl_number_of(line->answer, "count") == 0)
            continue;
        missing = missing ? missing : sl_disputed_cells(self->expected, self->got, true);
        json_t *cells = sl_disputed_cells(line->answer, NULL, false);
        const char *key;
        json_object_foreach (missing, key, place) {
            came |= json_object_get(cells, key) != NULL;
        }
        json_decref(cells);
    }
    json_decref(missing);
    return came;
}

static bool has_wrong_cells(sl_failure *self)
{
    if (!sl_field(self->expected, "results") || !sl_field(self->got, "results"))
        return false;
    json_t *missing = sl_disputed_cells(self->expected, self->got, true),
           *surplus = sl_disputed_cells(self->got, self->expected, true);
    self->missing = json_object_size(missing) > 0;
    self->surplus = json_object_size(surplus) > 0;
    self->swapped = json_equal(json_array_get(json_object_iter_value(json_object_iter(missing)), 0),
                               json_array_get(json_object_iter_value(json_object_iter(surplus)), 0));
    json_decref(missing);
    json_decref(surplus);
    return self->missing || self->surplus;
}

static sl_failure_kind kind_of(sl_failure *self, sl_scenario *scenario)
{
    static const char *const disturbances[] = {SL_DISTURBING_OPS, SL_DISTURBING_OPS SL_MAINTAINING_OPS,
                                               SL_DISTURBING_OPS "expire_scanners max_result_size ", NULL};
    static const char *const other_causes[] = {"delete ", "clock ", "filter ", NULL};
    if (!self->expected)
        return SL_REFUSED;
    self->came_earlier = came_earlier(self, scenario);
    if (is_met_when_calm(self, scenario, disturbances))
        return SL_DISTURBED;
    if (sl_field(self->got, "error") && !json_object_get(self->expected, "error"))
        return SL_REFUSED;
    sl_difference difference = sl_main_difference(self->expected, self->got);
    if (difference.group)
        return sl_is_op(sl_last_line(scenario)->step, "get scan close ") && difference.due < difference.got
                   ? SL_TOO_COSTLY
                   : SL_WRONG_ANSWER;
    if (has_wrong_cells(self))
        return SL_WRONG_CELLS;
    return is_met_when_calm(self, scenario, other_causes) ? SL_DISTURBED : SL_WRONG_ANSWER;
}

/* Ends the scenario with the last read whose results shaking changes. */
static bool find_shaken_read(sl_failure *self, sl_scenario *scenario)
{
    json_t *calm = json_array();
    bool ran = sl_run_scenario(scenario, "shake ");
    for (size_t i = 0; ran && i < scenario->lines.count; i++) {
        const json_t *answer = scenario->lines.items[i].answer;
        json_array_append_new(calm, answer ? json_incref((json_t *)answer) : json_null());
    }
    ran = ran && sl_run_scenario(scenario, "");
    sl_link_lines(scenario);
    size_t last = 0;
    for (size_t i = 0; ran && i < scenario->lines.count; i++) {
        const sl_line *line = &scenario->lines.items[i];
        const json_t *due = sl_field(json_array_get(calm, i), "results");
        if (due && sl_is_op(line->step, "scan next ") &&
            !json_equal(due, sl_field(line->answer, "results"))) {
            self->suspects++;
            last = i;
        }
    }
    if (self->suspects > 0) {
        self->expected = sl_expectation_from(json_array_get(calm, last), NULL, false);
        self->got = json_incref(scenario->lines.items[last].answer);
        sl_end_with(scenario, last);
    }
    json_decref(calm);
    return self->expected;
}

/* The test's code is not here, but what it took for granted is: the answers of a run without shaking. */
static const char *find_clients_failure(sl_failure *self, sl_scenario *scenario)
{
    *self = (sl_failure){SL_DISTURBED, .calm = sl_say("shake "), .of_a_client = true};
    sl_shake_each_read(scenario, SL_EACH_AS_THE_CLIENTS);
    if (find_shaken_read(self, scenario))
        return NULL;
    self->by_reply = true;
    if (sl_read_one_reply(scenario) && find_shaken_read(self, scenario))
        return NULL;
    return "has no scan whose results are changed by shaking";
}

static bool fails(const sl_line *line)
{
    const json_t *expected = json_object_get(line->step, "expect");
    return expected ? json_is_object(expected) && *sl_main_difference(expected, line->answer).key.text
                    : line->failed;
}

/* The first trial of a shaken test has no disturbances, and is saved if it fails. */
static const char *why_none_fails(const sl_scenario *scenario)
{
    for (const sl_line *line = scenario->lines.items; line <= sl_last_line(scenario); line++)
        if (json_is_array(sl_field(line->step, "only")) && json_array_size(sl_field(line->step, "only")) == 0)
            return "is of a test that fails without shaking too, and no answer differs from its \"expect\"";
    return "does not fail: no answer differs from its \"expect\"";
}

const char *sl_find_failure(sl_failure *self, sl_scenario *scenario)
{
    sl_line *lines = scenario->lines.items, *last = sl_last_line(scenario), *failing = lines;
    while (failing <= last && !fails(failing))
        failing++;
    if (failing > last)
        return why_none_fails(scenario);
    const json_t *events = sl_field(sl_field(last->step, "expect"), "events");
    bool blames_shaking = events && json_array_size(events) == 0 && fails(last) && !failing->failed;
    if (!blames_shaking) {
        self->expected = json_incref(sl_field(failing->step, "expect"));
        self->got = json_incref(failing->answer);
    }
    for (sl_line *line = lines; line <= last; line++)
        json_object_del(line->step, "expect");
    if (blames_shaking)
        return find_clients_failure(self, scenario);
    sl_end_with(scenario, (size_t)(failing - lines));
    self->kind = kind_of(self, scenario);
    return NULL;
}

bool sl_loosen(sl_failure *self)
{
    if (!sl_has_grounds(self) || self->looseness == SL_LOOSEST)
        return false;
    self->looseness++;
    if (self->kind != SL_WRONG_CELLS)
        self->kind = SL_OFF_BY_AS_MUCH;
    return true;
}

static bool is_same_answer(const sl_failure *self, const json_t *answer, bool counters)
{
    json_t *before = sl_expectation_from(self->got, NULL, counters);
    if (!counters)
        json_object_update_new(before, json_pack("{snsn}", "metrics", "cache"));
    json_object_set_new(before, "scanner_id", json_null());
    bool same = !*sl_main_difference(before, answer).key.text;
    json_decref(before);
    return same;
}

/* A write at another time has another timestamp. */
static bool keeps_times(const sl_scenario *scenario)
{
    for (const sl_line *line = scenario->lines.items; line <= sl_last_line(scenario); line++)
        if (line->facts && (!line->answer || (line->time >= 0 && line->time != line->now)))
            return false;
    return true;
}

/* `calm` is the answer without the disturbances, and `results` the read's number of those. NULL if the answer
 * is not wrong in the same way. */
static json_t *expectation_of(const sl_failure *self, const sl_scenario *scenario, const json_t *answer,
                              const json_t *calm, int64_t results)
{
    sl_difference was = sl_main_difference(self->expected, self->got);
    if (self->kind == SL_DISTURBED) {
        json_t *expected = sl_expectation_from(calm, self->expected, was.group);
        if (!was.group && sl_field(answer, "cache"))
            json_object_set_new(expected, "cache", json_null());
        if (strcmp(sl_manner_of(expected, answer).text, sl_manner_of(self->expected, self->got).text) == 0)
            return expected;
        json_decref(expected);
        return NULL;
    }
    if (self->kind == SL_WRONG_CELLS) {
        bool moved = self->by_position &&
                     (sl_has_more_cells(answer, self->got) || sl_has_more_cells(self->got, answer));
        if (moved || (!self->came_earlier && came_earlier(self, scenario)))
            return NULL;
        return sl_expect_cells(self->expected, self->got, answer,
                               self->swapped || self->looseness != SL_STRICT ||
                                   (self->disputed && !self->by_position),
                               sl_flag_of(sl_failing_read(scenario), "reversed", false));
    }
    if (self->kind == SL_TOO_COSTLY)
        return is_same_answer(self, answer, false) && (results == self->results || !self->disputed)
                   ? sl_expect_counter(self->expected, self->got, answer, was.due)
                   : NULL;
    if (self->kind == SL_WRONG_ANSWER && !is_same_answer(self, answer, was.group))
        return NULL;
    /* A cost that is far too high has a cause, which stays if fewer results may cost only their share. */
    if (self->kind == SL_OFF_BY_AS_MUCH && was.group && was.due <= was.got / 2 && was.due > 0 &&
        self->results > 0) {
        json_int_t share = (json_int_t)((double)was.due * (double)results / (double)self->results);
        return results == 0 ? NULL : sl_expect_counter(self->expected, self->got, answer, share);
    }
    return sl_expect_alike(self->expected, self->got, answer);
}

bool sl_fails_alike(sl_failure *self, sl_scenario *scenario)
{
    json_t *calm = self->kind == SL_DISTURBED ? answer_without(scenario, self->calm.text) : NULL;
    json_t *answer = self->kind == SL_DISTURBED && !calm ? NULL : answer_without(scenario, ""),
           *expected = NULL;
    int64_t results = 0;
    for (const sl_line *line = scenario->lines.items; line <= sl_last_line(scenario); line++)
        results += line->reads ? sl_number_of(line->answer, "count") : 0;
    bool alike = answer && keeps_times(scenario);
    if (alike && self->kind == SL_REFUSED) {
        expected = json_incref(self->expected);
        alike = json_equal(sl_field(answer, "error"), sl_field(self->got, "error")) &&
                json_equal(sl_field(answer, "message"), sl_field(self->got, "message"));
    } else if (alike) {
        expected = expectation_of(self, scenario, answer, calm, results);
        alike = expected && strcmp(sl_main_difference(expected, answer).key.text,
                                   sl_main_difference(self->expected, self->got).key.text) == 0;
    }
    json_decref(calm);
    json_decref(alike ? self->expected : expected);
    json_decref(alike ? self->got : answer);
    if (alike) {
        self->expected = expected;
        self->got = answer;
        self->results = results;
    }
    return alike;
}

void sl_restore_expectations(const sl_failure *self, const sl_scenario *scenario)
{
    for (const sl_line *line = scenario->lines.items; line < sl_last_line(scenario); line++)
        if (sl_field(line->answer, "error"))
            json_object_set_new(line->step, "expect",
                                json_pack("{sOsn}", "error", sl_field(line->answer, "error"), "cache"));
    json_t *expected = self->expected ? json_copy(self->expected)
                                      : json_pack("{snsnsnsn}", "count", "results", "metrics", "cache");
    if (self->kind == SL_REFUSED) /* any answer but an error will do, as the data may have gone */
        for (void *at = json_object_iter(expected); at; at = json_object_iter_next(expected, at))
            json_object_iter_set_new(expected, at, json_null());
    json_object_set_new(sl_last_line(scenario)->step, "expect", expected);
}
