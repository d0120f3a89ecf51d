/* A random table "t", and a naive model of it: a list of each row's puts and markers, searched anew for each
 * read.
 *
 * In two cases HBase's own answer depends on flushes or compactions, so they are never written:
 *   - a put that an earlier marker covers, which is hidden only until a major compaction drops the marker;
 *   - a version delete or a time range in a family with few VERSIONS, which uncovers surplus versions only
 *     until a flush drops them.
 * Four faults of HBase's, which scanlab shares (fixtures/cases/quirks.jsonl), are kept out too:
 *   - a forward scan that names columns can return one family's cells before their turn;
 *   - a scan that names columns can pass a family marker together with an empty qualifier's cell;
 *   - a reversed scan can lose or repeat cells if writes made after it began are flushed;
 *   - a scan that resumes at a region's edge takes one region's read point to the other. */
#ifndef TESTS_ENGINE_MODEL_H
#define TESTS_ENGINE_MODEL_H

#include "tests/engine/engine.h"

enum {
    MODEL_FEW_ROWS = 14,
    MODEL_MANY_ROWS = 2800, /* enough for runs of rows, over many blocks */
    MODEL_FAMILIES = 3,
    MODEL_QUALIFIERS = 4,
    MODEL_TIMES = 24,
    MODEL_WRITES = 40000,
};

typedef struct model_write {
    int row, family, qualifier, timestamp;
    sl_cell_type type;
    int previous; /* the index of the write before it in its row, or -1 */
} model_write;

typedef struct model {
    uint64_t random;
    sl_server *server;
    int row_count;
    int last_in_row[MODEL_MANY_ROWS]; /* the index of a write, or -1 */
    model_write writes[MODEL_WRITES]; /* a put's value tells its index */
    int write_count;
} model;

/* What decides a read's cells. Rows are indexes, -1 for no bound. */
typedef struct model_read {
    int low, high;
    bool include_low, include_high, reversed;
    int versions;
    unsigned columns[MODEL_FAMILIES]; /* a bit for each qualifier; all of them ask for the whole family */
    int min_time, max_time;
    bool filtered; /* a SingleColumnValueFilter on the read's only family drops most rows */
} model_read;

sl_bytes model_row(const model *self, int row);
int model_pick(model *self, int bound);
sl_bytes model_random_row(model *self);

/* Creates a table of few rows, with random block sizes, blooms, encodings and compression. */
void model_open(model *self, uint64_t seed, bool pre_split);
void model_close(model *self);

/* Only the table, on a server that lacks it. The model forgets every write. */
void model_create(model *self, int row_count, bool pre_split);

/* A put or a marker, which the model takes only if the table does. */
sl_status model_write_one(model *self, sl_error *err);

/* Fills the rows from `first` up to `end` of one family, as a job that loads a table would. One row in
 * `marked` gets a marker as well. It stops early if the model is full. */
void model_write_rows(model *self, int family, int first, int end, int marked);

/* Puts and markers, to both the table and the model, and if asked with flushes and compactions between. */
void model_write_some(model *self, int count, bool maintain);

/* A flush, a compaction or a major compaction. */
void model_maintain(model *self);

/* Writes to a family that no read selects, until any region's read point sees every region's cells. */
void model_raise_read_points(const model *self);

model_read model_whole_table(void);
model_read model_random_get(model *self);
model_read model_random_scan(model *self);

/* The read as a scan, with random values for all that should not change its cells. */
sl_scan *model_scan(model *self, const model_read *read);

/* What describe_scan() should give. */
void model_describe(const model *self, const model_read *read, sl_buffer *text);

/* Whether `got` is that text or, unless the read was `whole`, its first cells. If not, `why` shows where they
 * part. Frees `got`. */
bool model_agrees(const model *self, const model_read *read, sl_buffer *got, bool whole, sl_error *why);

#endif
