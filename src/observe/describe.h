/* Scans as JSON, under the server's lock. docs/reference/explanations.md has the shapes. */
#ifndef SRC_OBSERVE_DESCRIBE_H
#define SRC_OBSERVE_DESCRIBE_H

#include "src/observe/history.h"

/* The counters from `first` to `last` that are not zero; NULL when memory has run out. */
json_t *sl_counts_json(const sl_counts *counts, sl_counter first, sl_counter last);

/* An entry of the list of scans; NULL when memory has run out. It is big with more than `threshold` blocks.
 */
json_t *sl_describe_scan(const sl_scan_record *record, int64_t threshold);

/* Sets "explain", "warnings" and "text", also for a scan that has made no call yet. It takes the lock itself.
 */
sl_status sl_scanner_add_explanation(const sl_scanner *scanner, json_t *object, sl_error *err);

#endif
