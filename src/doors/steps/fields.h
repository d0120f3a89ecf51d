/* Reading a step's fields and writing its answer. A reader that meets the wrong thing records the first
 * failure in the step and returns something harmless, so that an op reads all it needs and checks once. */
#ifndef SRC_DOORS_STEPS_FIELDS_H
#define SRC_DOORS_STEPS_FIELDS_H

#include <jansson.h>

#include "src/engine/cluster/cluster.h"

typedef struct sl_step_run {
    sl_server *server;
    const sl_allocator *memory;
    struct sl_session *session;
    const json_t *fields;
    const char *table;
    json_t *answer;
    sl_arena arena; /* for unescaped bytes */
    sl_buffer scratch;
    sl_error error; /* its status is the step's */
} sl_step_run;

static inline bool sl_step_ok(const sl_step_run *run)
{
    return run->error.status == SL_OK;
}

/* Unless it has failed already. */
void sl_step_refuse(sl_step_run *run, const char *format, ...) SL_PRINTF(2, 3);
void sl_step_out_of_memory(sl_step_run *run);

/* In the step's arena. When memory has run out the step fails, and these give NULL or empty text. */
void *sl_step_alloc(sl_step_run *run, size_t size);
sl_bytes sl_step_keep(sl_step_run *run, sl_bytes bytes);

/* Refuses a field that is not among the space-separated names. */
void sl_step_allow_fields(sl_step_run *run, const json_t *object, const char *names, const char *more_names);

/* NULL if it is absent or null. */
json_t *sl_field(const json_t *object, const char *key);
const json_t *sl_required_field(sl_step_run *run, const json_t *object, const char *key);

/* Whether the value is a whole number, written as 5, 5.0 or "5". */
bool sl_is_whole(const json_t *value, int64_t *number);

/* `what` names the value in messages. A NULL value gives `otherwise`, or nothing. As in the format's
 * reference reader, a number may be quoted and text may be a number. */
int64_t sl_as_long(sl_step_run *run, const json_t *value, const char *what, int64_t otherwise);
int32_t sl_as_int(sl_step_run *run, const json_t *value, const char *what, int32_t otherwise);
bool sl_as_bool(sl_step_run *run, const json_t *value, const char *what, bool otherwise);
const char *sl_as_text(sl_step_run *run, const json_t *value, const char *what);
sl_bytes sl_as_bytes(sl_step_run *run, const json_t *value, const char *what);
int sl_as_name(sl_step_run *run, const json_t *value, const char *what, const sl_names *names, int otherwise);

/* These give NULL for anything else, which jansson reads as empty. A tuple has from `least` to `most`
 * members. */
const json_t *sl_as_list(sl_step_run *run, const json_t *value, const char *what);
const json_t *sl_as_tuple(sl_step_run *run, const json_t *value, const char *what, size_t least, size_t most);
json_t *sl_as_object(sl_step_run *run, const json_t *value, const char *what);

/* "family:qualifier". Returns whether there is a colon. */
bool sl_as_column(sl_step_run *run, const json_t *value, const char *what, sl_bytes *family,
                  sl_bytes *qualifier);

/* The same for the step's own fields. */
int64_t sl_long_field(sl_step_run *run, const char *key, int64_t otherwise);
int32_t sl_int_field(sl_step_run *run, const char *key, int32_t otherwise);
bool sl_bool_field(sl_step_run *run, const char *key, bool otherwise);
const char *sl_text_field(sl_step_run *run, const char *key);
sl_bytes sl_binary_field(sl_step_run *run, const char *key);
int sl_name_field(sl_step_run *run, const char *key, const sl_names *names, int otherwise);
json_t *sl_object_field(sl_step_run *run, const char *key);
const json_t *sl_list_field(sl_step_run *run, const char *key);
const json_t *sl_required_list(sl_step_run *run, const char *key);
const char *sl_required_text(sl_step_run *run, const char *key);

/* [min, max]; returns whether there is one. */
bool sl_as_time_range(sl_step_run *run, const json_t *value, const char *what, sl_time_range *range);

/* These take over `value`, and record that memory has run out if either is NULL. */
void sl_answer_set(sl_step_run *run, json_t *object, const char *key, json_t *value);
void sl_answer_append(sl_step_run *run, json_t *list, json_t *value);

/* Sets an empty list, and lends it. NULL when memory has run out. */
json_t *sl_set_list(sl_step_run *run, json_t *object, const char *key);

/* Escaped as the shell prints it. NULL when memory has run out. */
json_t *sl_bytes_json(sl_step_run *run, sl_bytes bytes);

/* As it is, or escaped if it is not UTF-8. */
json_t *sl_text_json(sl_step_run *run, const char *text);
json_t *sl_settings_json(sl_step_run *run, const sl_settings *settings);

/* Sets "attributes" and "families". */
void sl_set_schema(sl_step_run *run, json_t *object, const sl_schema *schema);

/* "family:qualifier", or without a qualifier "family". A colon in the family is escaped. */
json_t *sl_column_json(sl_step_run *run, sl_bytes family, const sl_bytes *qualifier);

/* These leave out a value that is the default, which for a range is all time. */
void sl_set_long(sl_step_run *run, json_t *object, const char *key, int64_t value, int64_t otherwise);
void sl_set_bool(sl_step_run *run, json_t *object, const char *key, bool value, bool otherwise);
void sl_set_time_range(sl_step_run *run, json_t *object, const char *key, sl_time_range range);

#endif
