/* What happened in a run, in a few sentences of plain text. Every claim comes from a run. */
#ifndef SRC_REPORT_STORY_H
#define SRC_REPORT_STORY_H

#include "src/report/run.h"

/* Who did it and what it cost. */
void sl_tell_outcome(sl_buffer *out, const sl_run *run);

/* What would have prevented it. Adds nothing if there was no harm, or no remedy has been found. */
void sl_tell_remedy(sl_buffer *out, const sl_run *run);

#endif
