/* A scenario that is being shrunk, and one run of it on a server of its own. */
#ifndef SRC_TOOLS_SHRINK_SCENARIO_H
#define SRC_TOOLS_SHRINK_SCENARIO_H

#include "src/doors/steps/fields.h"
#include "src/doors/steps/step.h"
#include "src/observe/json_text.h"
#include "src/tools/cli/options.h"
#include "store/base/vector.h"

typedef struct sl_line {
    json_t *step;
    long number;   /* in the user's file */
    long id;       /* of this line alone */
    long opener;   /* the id of the line that opened the scanner that this one uses, or 0 */
    bool removed;  /* for good, or on trial */
    bool failed;   /* in the user's file, its answer was an error */
    bool reads;    /* it is the failing step, or uses the same scanner */
    bool kept;     /* it wrote the row that broke the user's code */
    json_t *facts; /* what the failing step's expectation takes from it, or NULL */
    int64_t time;  /* on the server's clock, when the facts were taken */

    /* From the latest run. */
    json_t *answer; /* NULL if it did not run */
    int64_t now;
    uint64_t scan;    /* if it opened a scanner, the number of that one's scan */
    size_t disturbed; /* how many disturbances there had been when it ended */
} sl_line;

typedef SL_VECTOR(sl_line) sl_lines;

typedef struct sl_scenario {
    sl_lines lines;
    long last_id;
    const sl_arguments *arguments;
    json_t *shaking; /* the `events` and `disturbances` of the latest run */
    int64_t work;    /* steps, rows and cells, in all runs */
    long bad_line;   /* the step that ended the latest run early */
    sl_error error;  /* and why */
    bool broken;     /* the machine is to blame, so nothing runs any more */
} sl_scenario;

/* Lists of ops, for sl_is_op(). */
#define SL_DISTURBING_OPS "shake fault clear_faults "
#define SL_MAINTAINING_OPS "flush compact major_compact split merge move reopen on_region "
#define SL_SCANNING_OPS "scan open next close scan_call "

/* The search edits its lines at every turn, and has nothing to save, so it ends when memory runs out. */
void *sl_allocate_or_end(size_t size);

/* `words` end in a space each. Case is ignored. */
bool sl_is_among(const char *word, const char *words);

/* "" for what is no string. */
const char *sl_string_of(const json_t *value);

/* Removes each of the `keys`, which end in a space. */
void sl_remove_fields(json_t *object, const char *keys);

/* Compares two escaped strings as bytes. */
int sl_compare_escaped(const char *a, const char *b);

static inline sl_line *sl_last_line(const sl_scenario *scenario)
{
    return &scenario->lines.items[scenario->lines.count - 1];
}

/* The line itself if it uses no other's scanner. NULL if the opening has gone. */
sl_line *sl_opener_of(const sl_scenario *scenario, sl_line *line);

/* Takes over the step. The lines may move. */
sl_line *sl_insert_line(sl_scenario *scenario, size_t at, json_t *step, long number);

/* For a change of many lines that may have to be undone. The copy has no answers. */
sl_lines sl_copy_lines(const sl_lines *lines);
void sl_free_lines(sl_lines *lines);

/* Runs it but for the ops `without`, and for such fields of the failing read. It gives each `scan_call` the
 * id that its scanner now has. Calls whose opening has gone do not run. False if a step is malformed or the
 * user has interrupted. */
bool sl_run_scenario(sl_scenario *scenario, const char *without);

/* After the first run: notes which steps failed, and which line opened each scanner. */
void sl_link_lines(sl_scenario *scenario);

/* Drops the lines after this one, which is then the failing step. */
void sl_end_with(sl_scenario *scenario, size_t last);

/* Whether some step would see the real time, so that two runs could differ. */
bool sl_follows_wall_clock(const sl_scenario *scenario);

/* Forgets the lines that are marked as removed. */
void sl_drop_removed(sl_lines *lines);

/* Prints the steps of the latest run. */
bool sl_print_scenario(const sl_scenario *scenario, FILE *file);

#endif
