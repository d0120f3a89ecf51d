#include "src/tools/cli/expect_text.h"

#include "src/doors/steps/fields.h"
#include "src/doors/steps/step.h"
#include "src/observe/json_text.h"

typedef enum level {
    STEP,
    ANSWER,
    COUNTERS
} level;

typedef struct editor {
    sl_buffer *out;
    const uint8_t *at, *end;
    bool spaced; /* the line has a space after its first colon, so what is added has too */
} editor;

static sl_bytes take_any_of(editor *self, const char *bytes)
{
    const uint8_t *from = self->at;
    while (self->at < self->end && *self->at && strchr(bytes, *self->at))
        self->at++;
    return (sl_bytes){from, (size_t)(self->at - from)};
}

static json_t *take_value(editor *self, sl_bytes *text)
{
    json_error_t read;
    json_t *value = json_loadb((const char *)self->at, (size_t)(self->end - self->at),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &read);
    *text = (sl_bytes){self->at, value ? (size_t)read.position : 0};
    self->at += text->size;
    self->out->failed |= !value;
    return value;
}

static void add_value(editor *self, const json_t *value)
{
    sl_write_json(self->out, value, JSON_ENCODE_ANY | (self->spaced ? 0 : JSON_COMPACT));
}

static void edit_object(editor *self, const json_t *wanted, level depth);

/* Writes the value that stands next, or what replaces it. False if its member has to go. */
static bool edit_value(editor *self, const char *key, const json_t *wanted, level depth, bool same_error)
{
    sl_bytes text;
    json_t *old = take_value(self, &text);
    bool holds_counters = depth == ANSWER && (strcmp(key, "metrics") == 0 || strcmp(key, "cache") == 0);
    int64_t number;
    bool stays = json_is_null(old) || sl_says_the_same(old, wanted) || (depth == STEP && !wanted) ||
                 (depth == COUNTERS && !wanted && sl_is_whole(old, &number) && number == 0) ||
                 (depth == ANSWER && same_error && strcmp(key, "message") == 0);
    bool descends = !stays && json_is_object(old) && (depth == STEP || holds_counters);
    json_decref(old);
    if (stays) {
        sl_buffer_add(self->out, text);
    } else if (descends) {
        self->at = text.data;
        edit_object(self, wanted, depth == STEP ? ANSWER : COUNTERS);
    } else if (wanted) {
        add_value(self, wanted);
    }
    return stays || descends || wanted;
}

/* From an opening brace to its closing one. */
static void edit_object(editor *self, const json_t *wanted, level depth)
{
    sl_buffer *out = self->out;
    json_t *to_add = wanted ? json_copy((json_t *)wanted) : json_object(), *value;
    out->failed |= !to_add;
    const uint8_t *opening = self->at;
    sl_buffer_add_u8(out, *self->at++);
    sl_buffer_add(out, take_any_of(self, " \t\r"));
    size_t written = 0;
    sl_bytes whole;
    editor ahead = *self;
    ahead.at = opening;
    json_t *old = depth == ANSWER ? take_value(&ahead, &whole) : NULL;
    const json_t *error = json_object_get(old, "error");
    bool same_error = !error || json_is_null(error) || json_equal(error, json_object_get(wanted, "error"));
    json_decref(old);
    sl_bytes gap = {0};
    while (!out->failed && *self->at != '}') {
        size_t start = out->size;
        sl_bytes name;
        json_t *key = take_value(self, &name);
        const char *text = key ? json_string_value(key) : "";
        sl_bytes colon = take_any_of(self, " \t\r:");
        if (depth == STEP && written == 0)
            self->spaced = colon.size > 1;
        if (written > 0)
            sl_buffer_add(out, gap);
        sl_buffer_add(out, name);
        sl_buffer_add(out, colon);
        if (edit_value(self, text, json_object_get(wanted, text), depth, same_error))
            written++;
        else
            out->size = start;
        json_object_del(to_add, text);
        json_decref(key);
        gap = take_any_of(self, " \t\r,");
    }
    json_object_del(to_add, "message"); /* never compared */
    const char *key, *space = self->spaced ? " " : "";
    json_object_foreach (to_add, key, value) {
        if (written++ > 0)
            sl_buffer_printf(out, ",%s", space);
        sl_buffer_printf(out, "\"%s\":%s", key, space);
        add_value(self, value);
    }
    json_decref(to_add);
    sl_buffer_add(out, gap);
    if (!out->failed)
        sl_buffer_add_u8(out, *self->at++);
}

void sl_write_expecting(sl_buffer *out, sl_bytes line, const json_t *answer)
{
    editor self = {out, line.data, line.data + line.size, false};
    json_t *wanted = json_pack("{sO}", "expect", answer);
    out->failed |= !wanted;
    sl_buffer_add(out, take_any_of(&self, "\xEF\xBB\xBF \t\r"));
    edit_object(&self, wanted, STEP);
    sl_buffer_add(out, (sl_bytes){self.at, (size_t)(self.end - self.at)});
    json_decref(wanted);
}
