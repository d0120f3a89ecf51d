/* Comparing an answer with a step's `expect`. */
#include <string.h>

#include "src/doors/steps/fields.h"
#include "src/doors/steps/step.h"

typedef struct comparison {
    json_t *differences;
    json_t *absent; /* what a key that is left out stands for */
    bool failed;
} comparison;

bool sl_says_the_same(const json_t *expected, const json_t *got)
{
    int64_t number;
    if (json_is_number(got) && sl_is_whole(expected, &number))
        return json_is_integer(got) ? number == json_integer_value(got)
                                    : (double)number == json_real_value(got);
    if (json_is_array(expected) && json_is_array(got)) {
        bool same = json_array_size(expected) == json_array_size(got);
        for (size_t i = 0; same && i < json_array_size(got); i++)
            same = sl_says_the_same(json_array_get(expected, i), json_array_get(got, i));
        return same;
    }
    if (!json_is_object(expected) || !json_is_object(got))
        return json_equal(expected, got);
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)got, key, value) {
        if (!sl_says_the_same(json_object_get(expected, key), value))
            return false;
    }
    return json_object_size(expected) == json_object_size(got);
}

static void compare_objects(comparison *self, const json_t *expected, const json_t *got);

static void compare_key(comparison *self, const char *key, const json_t *expected, const json_t *got)
{
    if (json_is_null(expected) || strcmp(key, "message") == 0)
        return;
    bool holds_counters = strcmp(key, "metrics") == 0 || strcmp(key, "cache") == 0;
    if (holds_counters && !json_is_integer(self->absent) && (!expected || json_is_object(expected))) {
        comparison counters = {self->differences, json_integer(0), false};
        compare_objects(&counters, expected, got);
        self->failed |= counters.failed;
        json_decref(counters.absent);
        return;
    }
    expected = expected ? expected : self->absent;
    got = got ? got : self->absent;
    if (!sl_says_the_same(expected, got))
        self->failed |= json_array_append_new(self->differences, json_pack("[sOO]", key, expected, got)) != 0;
}

static void compare_objects(comparison *self, const json_t *expected, const json_t *got)
{
    const char *key;
    const json_t *value;
    json_object_foreach ((json_t *)expected, key, value) {
        compare_key(self, key, value, json_object_get(got, key));
    }
    json_object_foreach ((json_t *)got, key, value) {
        if (!json_object_get(expected, key))
            compare_key(self, key, NULL, value);
    }
}

json_t *sl_answer_differences(const json_t *expected, const json_t *answer)
{
    comparison self = {json_array(), json_null(), false};
    compare_objects(&self, expected, answer);
    if (!self.failed)
        return self.differences;
    json_decref(self.differences);
    return NULL;
}
