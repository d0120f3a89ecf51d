/* Recording failures, and wording messages. */
#ifndef STORE_BASE_ERROR_H
#define STORE_BASE_ERROR_H

#include <stdarg.h>

#include "store/base/types.h"

#define SL_PRINTF(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))

/* A short text, to be used in place: puts(sl_say("%d rows", count).text). What does not fit is cut off. */
typedef struct sl_words {
    char text[256];
} sl_words;

sl_words sl_say(const char *format, ...) SL_PRINTF(1, 2);

void sl_error_set(sl_error *err, sl_status status, const char *format, ...) SL_PRINTF(3, 4);
void sl_error_set_from(sl_error *err, sl_status status, const char *format, va_list arguments)
    SL_PRINTF(3, 0);

/* Records a message in `err`, if there is one, and yields `status`. A macro, so that the analyser sees which.
 */
#define sl_fail(err, status, ...) (sl_error_set(err, status, __VA_ARGS__), status)

/* Whether a status is neither SL_OK nor SL_END. */
static inline bool sl_failed(sl_status status)
{
    return status > SL_END;
}

#define sl_out_of_memory(err) sl_fail(err, SL_NO_MEMORY, "out of memory")

#define sl_interrupted(err) sl_fail(err, SL_INTERRUPTED, "the call was interrupted")

/* Records a failed system call as "what path: reason", and yields SL_DISK_FULL or SL_IO. */
bool sl_error_set_system(sl_error *err, int error_number, const char *what, const char *path);
#define sl_fail_system(err, error_number, what, path) \
    (sl_error_set_system(err, error_number, what, path) ? SL_DISK_FULL : SL_IO)

/* Puts "text: " before the message that `err` already holds. */
void sl_error_prefix(sl_error *err, const char *format, ...) SL_PRINTF(2, 3);

/* The exception's name with its Java package. */
const char *sl_status_class(sl_status status);

/* Whether it is a DoNotRetryIOException, or no IOException at all: the Java client does not repeat such a
 * call. */
bool sl_status_is_final(sl_status status);

#endif
