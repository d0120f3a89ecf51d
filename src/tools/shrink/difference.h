/* How an answer differs from what was expected, and the same difference from another answer. */
#ifndef SRC_TOOLS_SHRINK_DIFFERENCE_H
#define SRC_TOOLS_SHRINK_DIFFERENCE_H

#include "src/tools/shrink/scenario.h"

/* The weightiest of them: an error outweighs the results, and those the counters, which differ with them. */
typedef struct sl_difference {
    sl_words key;        /* empty if nothing differs */
    const char *group;   /* for a counter, "metrics" or "cache"; otherwise NULL */
    json_int_t due, got; /* if it is a number */
} sl_difference;

sl_difference sl_main_difference(const json_t *expected, const json_t *answer);

/* What differs and in which direction, but not by how much. Empty if nothing does. */
sl_words sl_manner_of(const json_t *expected, const json_t *answer);

/* The cells of `answer` that `other` lacks, or only those of the first such row, as a set of [row, cell]. */
json_t *sl_disputed_cells(const json_t *answer, const json_t *other, bool first_row);
bool sl_has_more_cells(const json_t *answer, const json_t *other);

/* The next three return what to expect of `answer`, now that `got` was given in place of `expected`. They
 * return NULL if `answer` cannot be wrong in that way. Counters that are not the failure become null. */

/* The same cells are missing and surplus, or those of the first such rows. */
json_t *sl_expect_cells(const json_t *expected, const json_t *got, const json_t *answer, bool first_rows,
                        bool reversed);

/* The counter that differs is to be `due`. */
json_t *sl_expect_counter(const json_t *expected, const json_t *got, const json_t *answer, json_int_t due);

/* A number is off by as much, a list by the same items, and anything else is as it was. */
json_t *sl_expect_alike(const json_t *expected, const json_t *got, const json_t *answer);

/* A copy of `answer` that pins no more than `model` does, and with `counters` false none of them. */
json_t *sl_expectation_from(const json_t *answer, const json_t *model, bool counters);

#endif
