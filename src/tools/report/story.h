/* What happened in a run, in a few sentences of plain text. Every claim comes from a run. */
#ifndef SRC_TOOLS_REPORT_STORY_H
#define SRC_TOOLS_REPORT_STORY_H

#include "src/tools/report/words.h"

/* Who did it and what it cost. */
void sl_tell_outcome(sl_buffer *out, const sl_run *run);

/* What would have prevented it. Adds nothing if there was no harm, or no remedy has been found. */
void sl_tell_remedy(sl_buffer *out, const sl_run *run);

enum {
    SL_MOST_WARNINGS = 10,
};

typedef struct sl_warning_group {
    const char *message;
    const sl_seen_scan *first;
    int64_t scans;
} sl_warning_group;

/* The first few distinct warnings of the run's scans. Returns how many, or one more than fit. */
size_t sl_group_warnings(const sl_run *run, sl_warning_group groups[SL_MOST_WARNINGS]);

/* Scan "s0" and 6 others */
sl_words sl_say_warned(const sl_warning_group *group);

#endif
