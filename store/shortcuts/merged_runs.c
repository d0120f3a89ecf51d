/* The plain path compares whole keys for every cell, to keep its heap in order. This merges a row at a time,
 * and in it a column at a time, and mostly compares numbers. It does what the matcher and step_or_seek.c do
 * for a whole family without a filter. Any row in which a cursor would seek, or leave its block, ends the
 * run. */
#include "store/shortcuts/row_runs.h"
#include "store/shortcuts/runs.h"

enum {
    LONG_NAME = 8,
    MOST_VERSIONS = 64,  /* in a column, with its markers */
    ROOM_FOR_A_ROW = 64, /* cells, at least */
};

#define ROW_ENDED UINT64_MAX

/* A cursor's place in its block. The cursor itself is moved only at the end. */
typedef struct head {
    uint64_t row, column; /* the initials (see below) of the row at `first`, and of the qualifier at `at` */
    size_t first, at;     /* indexes of cells: the first of its row, and the next to be merged */
    int64_t timestamp;    /* of the cell at `at` */
    const uint8_t *key;   /* of that cell too */
    const uint8_t *data, *flags;
    const uint32_t *offsets;
    size_t last;    /* where the block's last row begins */
    uint64_t taken; /* from this row: the count of cells in the upper 32 bits, their size in the lower */
    bool can_step;  /* it knows where the next block begins */
    bool judged;    /* the matcher would have looked at one of its cells */
    bool charged;   /* that was in a row that the run has kept, so its block counts as scanned */
    sl_block_cursor *blocks;
} head;

typedef struct merging {
    sl_store_scanner *scanner;
    size_t family_size;
    sl_bytes prefix; /* of every row that a head can come to */
    size_t count;
    head heads[SL_MOST_MERGED]; /* the newest file first, which mostly has the newest versions */
    size_t row_size, in_row_count;
    head *in_row[SL_MOST_MERGED + 1];
} merging;

/* The first seven bytes of a row or a qualifier, and then its size up to LONG_NAME. Names sort as their
 * initials do, and only long ones can differ where those are equal. In a stored key, eight bytes can always
 * be read. */
static SL_ALWAYS_INLINE uint64_t initials_of(const uint8_t *name, size_t size)
{
    static const uint64_t masks[] = {0,           0xFFULL << 56, 0xFFFFULL << 48, 0xFFFFFFULL << 40,
                                     ~0ULL << 32, ~0ULL << 24,   ~0ULL << 16,     ~0ULL << 8,
                                     ~0ULL << 8};
    size = size < LONG_NAME ? size : LONG_NAME;
    return (sl_load_u64(name) & masks[size]) | size;
}

static inline sl_bytes row_of(const head *one)
{
    return sl_key_row(one->data + one->offsets[one->first]);
}

static inline void enter_row(head *one, size_t first, size_t prefix_size)
{
    one->first = first;
    sl_bytes row = row_of(one);
    one->row = initials_of(row.data + prefix_size, row.size - prefix_size);
}

static void shorten_prefix(sl_bytes *prefix, sl_bytes row)
{
    size_t size = 0;
    while (size < prefix->size && size < row.size && prefix->data[size] == row.data[size])
        size++;
    prefix->size = size;
}

static bool add_head(merging *self, sl_cursor *any)
{
    sl_file_cursor *cursor = sl_cursor_for_run(any);
    const sl_block_rows *rows = cursor ? sl_rows_for_run(self->scanner, cursor) : NULL;
    if (!rows || self->count == SL_MOST_MERGED || cursor->blocks.index >= rows->last ||
        !sl_bytes_equal(sl_cell_family(any->cell), sl_family_name(self->scanner->matcher.family)))
        return false;
    const sl_block *block = cursor->blocks.block;
    size_t at = self->count++;
    for (; at > 0 && self->heads[at - 1].blocks->base.rank < any->rank; at--)
        self->heads[at] = self->heads[at - 1];
    self->heads[at] = (head){.first = cursor->blocks.index,
                             .data = block->data.data + SL_KEY_VALUE_HEADER,
                             .flags = rows->flags,
                             .offsets = block->cell_offsets,
                             .last = rows->last,
                             .can_step = any->next_block_key != NULL,
                             .blocks = &cursor->blocks};
    if (self->count == 1)
        self->prefix = sl_cell_row(any->cell);
    shorten_prefix(&self->prefix, sl_cell_row(any->cell));
    shorten_prefix(&self->prefix, sl_row_in_block(block, rows->last));
    for (head *one = self->heads; one < self->heads + self->count; one++)
        enter_row(one, one->first, self->prefix.size);
    return true;
}

/* Fills `in_row` with the heads in the lowest row. No processor could predict which those are, so it takes no
 * branch on that. */
static inline sl_bytes find_lowest_row(merging *self)
{
    head *end = self->heads + self->count, **in_row = self->in_row;
    uint64_t lowest = UINT64_MAX;
    for (const head *one = self->heads; one < end; one++)
        lowest = one->row < lowest ? one->row : lowest;
    size_t count = 0;
    for (head *one = self->heads; one < end; one++) {
        in_row[count] = one;
        count += one->row == lowest;
    }
    if (lowest & LONG_NAME) {
        size_t alike = count;
        count = 1;
        for (size_t i = 1; i < alike; i++) {
            int order = sl_bytes_compare(row_of(in_row[i]), row_of(in_row[0]));
            count = order < 0 ? 0 : count;
            if (order <= 0)
                in_row[count++] = in_row[i];
        }
    }
    self->in_row_count = count;
    in_row[count] = NULL;
    return row_of(in_row[0]);
}

/* A waiting cursor gets a head when the run comes to its row. False if it cannot. */
static inline bool gather_row(merging *self)
{
    sl_merge *merge = &self->scanner->sources.merge;
    for (;; sl_merge_take_next(merge)) {
        sl_bytes row = find_lowest_row(self);
        self->row_size = row.size;
        if (merge->waiting.count == 0 || sl_compare_row_to(merge->waiting.items[0]->cell, row) > 0)
            return true;
        if (!add_head(self, merge->waiting.items[0]))
            return false;
    }
}

/* `before` is the size of all that comes before the qualifier. */
static SL_ALWAYS_INLINE sl_bytes qualifier_in(const uint8_t *key, size_t before)
{
    return (sl_bytes){key + before, sl_load_u32(key - 8) - before - 9};
}

static SL_ALWAYS_INLINE void stand_on(head *one, size_t at, size_t before)
{
    const uint8_t *key = one->data + one->offsets[at];
    __builtin_prefetch(key + SL_LOOK_AHEAD / 2);
    sl_bytes qualifier = qualifier_in(key, before);
    one->key = key;
    one->timestamp = (int64_t)sl_load_u64(qualifier.data + qualifier.size);
    one->column = initials_of(qualifier.data, qualifier.size);
}

typedef struct version {
    int64_t timestamp;
    const uint8_t *key;
    head *of;
} version;

/* Whether `b` must be read before `a`. They have the same timestamp, and `a` was gathered first: it is in a
 * newer file, or earlier in the same one. */
__attribute__((noinline)) static bool overtakes(version b, version a)
{
    sl_cell cells[2];
    for (int i = 0; i < 2; i++) {
        const version *one = i == 0 ? &a : &b;
        const uint8_t *end = sl_cell_read_key_value(&cells[i], one->key - SL_KEY_VALUE_HEADER);
        cells[i].sequence_id = one->of->blocks->format.has_sequence_ids ? sl_load_sequence_id(end) : 0;
    }
    return a.of != b.of && sl_compare_cells(&cells[1], &cells[0]) < 0;
}

__attribute__((noinline)) static void sort_versions(version *versions, const version *end)
{
    for (version *next = versions + 1; next < end; next++) {
        version one = *next, *at = next;
        for (; at > versions && at[-1].timestamp <= one.timestamp &&
               (at[-1].timestamp < one.timestamp || overtakes(one, at[-1]));
             at--)
            at[0] = at[-1];
        *at = one;
    }
}

/* Among the heads whose qualifiers have the initials `column`. */
__attribute__((noinline)) static sl_bytes lowest_long_qualifier(const merging *self, uint64_t column,
                                                                size_t before)
{
    sl_bytes lowest = {0};
    for (size_t i = 0; i < self->in_row_count; i++) {
        const head *one = self->in_row[i];
        if (one->column == column &&
            (!lowest.data || sl_bytes_compare(qualifier_in(one->key, before), lowest) < 0))
            lowest = qualifier_in(one->key, before);
    }
    return lowest;
}

/* Moves the heads past a column, puts its cells in order, and sets `column` to the next. Returns their end,
 * or NULL if there are too many. `whole` is the column's qualifier, if that is long. */
static SL_ALWAYS_INLINE version *gather_column(merging *self, uint64_t *column, const sl_bytes *whole,
                                               size_t before, version *versions)
{
    uint64_t wanted = *column, next = ROW_ENDED;
    version *end = versions;
    int64_t older_than = SL_LATEST;
    bool in_order = true;
    for (head *const *each = self->in_row, *one; (one = *each); each++) {
        while (one->column == wanted && (!whole || sl_bytes_equal(qualifier_in(one->key, before), *whole))) {
            if (end == versions + MOST_VERSIONS)
                return NULL;
            in_order &= one->timestamp < older_than;
            *end++ = (version){older_than = one->timestamp, one->key, one};
            size_t index = ++one->at;
            if (one->flags[index] & SL_BEGINS_ROW) {
                one->column = ROW_ENDED;
                break;
            }
            stand_on(one, index, before);
        }
        next = one->column < next ? one->column : next;
    }
    if (!in_order)
        sort_versions(versions, end);
    *column = next;
    return end;
}

__attribute__((noinline)) static version *gather_long_column(merging *self, uint64_t *column, size_t before,
                                                             version *versions)
{
    sl_bytes whole = lowest_long_qualifier(self, *column, before);
    return gather_column(self, column, &whole, before, versions);
}

__attribute__((noinline)) static version *gather_short_column(merging *self, uint64_t *column, size_t before,
                                                              version *versions)
{
    return gather_column(self, column, NULL, before, versions);
}

/* What the matcher would say of the cell. SL_MOVE_NEXT_ROW means that memory has run out. */
__attribute__((noinline)) static sl_match judge_by_markers(sl_delete_tracker *deletes, const uint8_t *key)
{
    sl_cell cell;
    sl_cell_read_key(&cell, key, sl_load_u32(key - 8));
    if (cell.type != SL_PUT)
        return sl_skip(SL_SKIP_MARKER, sl_deletes_add(deletes, &cell) ? SL_MOVE_NEXT_CELL : SL_MOVE_NEXT_ROW);
    sl_hidden hidden = sl_deletes_check(deletes, &cell);
    if (hidden == SL_VISIBLE)
        return sl_include(SL_MOVE_NEXT_CELL);
    return sl_skip(SL_SKIP_DELETED, hidden == SL_VERSION_HIDDEN ? SL_MOVE_NEXT_CELL : SL_MOVE_NEXT_COLUMN);
}

/* The result of one row, as it grows. It has copies of the two sizes, so that they can stay in registers. */
typedef struct merged_row {
    size_t row_size, family_size;
    bool has_markers;
    sl_cell *end; /* of its cells */
    int64_t weight_in_client, columns_passed;
} merged_row;

static SL_ALWAYS_INLINE void take(const version *one, merged_row *row)
{
    const uint8_t *key = one->key;
    uint32_t size = SL_KEY_VALUE_HEADER + sl_load_u32(key - 8) + sl_load_u32(key - 4);
    one->of->taken += (uint64_t)1 << 32 | size;
    sl_cell *cell = row->end++;
    sl_point_at_key(cell, key, row->row_size, row->family_size);
    sl_make_plain(cell);
    row->weight_in_client += (int64_t)sl_jvm_cell_with_own_array(size);
}

/* Takes the column's visible versions. False if the plain path would seek to pass the others. */
static SL_ALWAYS_INLINE bool judge_column(sl_matcher *matcher, const version *one, const version *end,
                                          merged_row *row)
{
    const version *counted = NULL;
    for (int32_t wanted = matcher->columns.max_versions; one < end; one++) {
        one->of->judged = true;
        if (row->has_markers || one->key[sl_load_u32(one->key - 8) - 1] != SL_PUT) {
            row->has_markers = true;
            sl_match match = judge_by_markers(&matcher->deletes, one->key);
            if (match.move == SL_MOVE_NEXT_ROW)
                return false;
            if (match.move == SL_MOVE_NEXT_COLUMN)
                break;
            if (match.skipped)
                continue;
        }
        if (counted && one->timestamp == counted->timestamp)
            continue;
        if (wanted-- == 0)
            break;
        take(counted = one, row);
    }
    row->columns_passed += one < end;
    for (; one < end; one++)
        if (!one->of->can_step)
            return false;
    return true;
}

/* Moves each of the row's heads past its cells in that row. False if the row is left to the plain path. */
__attribute__((noinline)) static bool merge_row(merging *self, const sl_cell *end_of_room, merged_row *out)
{
    sl_matcher *matcher = &self->scanner->matcher;
    size_t before = 3 + self->row_size + self->family_size;
    uint64_t column = ROW_ENDED;
    for (size_t i = 0; i < self->in_row_count; i++) {
        head *one = self->in_row[i];
        if (one->first >= one->last)
            return false;
        one->taken = 0;
        stand_on(one, one->at = one->first, before);
        column = one->column < column ? one->column : column;
    }
    sl_deletes_reset(&matcher->deletes);
    merged_row row = *out;
    while (column != ROW_ENDED) {
        version versions[MOST_VERSIONS];
        const version *end =
            (column & LONG_NAME ? gather_long_column : gather_short_column)(self, &column, before, versions);
        if (!end || row.end + MOST_VERSIONS > end_of_room || !judge_column(matcher, versions, end, &row))
            return false;
    }
    *out = row;
    return true;
}

/* Counts the row and moves its heads on, unless it would reach a limit or could be the scan's last. */
static inline bool commit_row(merging *self, const merged_row *row, int64_t *spare,
                              sl_scanner_context *context)
{
    int64_t seen = row->columns_passed, bytes = 0, heap_bytes = 0;
    for (size_t i = 0; i < self->in_row_count; i++) {
        const head *one = self->in_row[i];
        uint32_t cells = (uint32_t)(one->taken >> 32), size = (uint32_t)one->taken;
        seen += (int64_t)(one->at - one->first);
        bytes += size + 4 * (int64_t)cells;
        heap_bytes += (int64_t)sl_block_untagged_weight(&one->blocks->format, cells, size,
                                                        one->blocks->fetched.off_heap);
    }
    sl_bytes stop = self->scanner->read.read->stop;
    const head *any = self->in_row[0];
    if ((*spare -= bytes + heap_bytes) <= 0 ||
        (stop.size > 0 &&
         sl_bytes_compare(sl_row_in_block(any->blocks->block, (uint32_t)any->at), stop) >= 0))
        return false;
    sl_count_run(self->scanner, seen, bytes, heap_bytes, context);
    for (size_t i = 0; i < self->in_row_count; i++) {
        head *one = self->in_row[i];
        one->charged = one->judged;
        __builtin_prefetch(one->offsets + one->at + 32);
        __builtin_prefetch(one->flags + one->at + 64);
        enter_row(one, one->at, self->prefix.size);
    }
    return true;
}

static void charge_block(sl_cursor *cursor, sl_scanner_context *context)
{
    context->block_bytes += cursor->uncharged_block_bytes;
    cursor->uncharged_block_bytes = 0;
}

/* Moves the cursors to where their heads are. The plain path would have looked at the new front cell, to see
 * that the last row had ended, so that cell's block counts too. */
static void give_back(merging *self, sl_merged_run *run, sl_scanner_context *context)
{
    sl_merge *merge = &self->scanner->sources.merge;
    sl_cursor *cursors[SL_MOST_MERGED];
    for (size_t i = 0; i < self->count; i++) {
        const head *one = &self->heads[i];
        cursors[i] = &one->blocks->base;
        run->blocks[run->block_count++] = one->blocks->block;
        sl_block_cursor_stand_on(one->blocks, (uint32_t)one->first);
        if (one->charged)
            charge_block(cursors[i], context);
    }
    sl_merge_give_back(merge, cursors, self->count);
    charge_block(merge->front, context);
}

/* Whether the call stays within its limit on blocks, whichever cursors are looked at. */
static bool can_charge_all(const sl_merge *merge, const sl_scanner_context *context)
{
    int64_t bytes = context->block_bytes;
    for (size_t i = 0; i < merge->waiting.count; i++)
        bytes += merge->waiting.items[i]->uncharged_block_bytes;
    return context->size_limit <= 0 || bytes < context->block_limit;
}

void sl_take_merged_run(sl_store_scanner *scanner, int64_t most_rows, sl_scanner_context *context,
                        sl_merged_run *run, sl_cells *out)
{
    run->rows = run->block_count = 0;
    merging self;
    self.scanner = scanner;
    self.family_size = scanner->matcher.family->name_size;
    self.count = 0;
    sl_merge *merge = &scanner->sources.merge;
    if (!sl_cursor_for_long_run(scanner, context) || scanner->read.read->raw ||
        scanner->sources.ranks_may_tie || !add_head(&self, merge->front) || !can_charge_all(merge, context))
        return;
    const sl_allocator *memory = scanner->sources.store->context->memory;
    int64_t spare = sl_bytes_to_spare(scanner, 0, context);
    uint64_t empty_rows = 0;
    while ((int64_t)run->rows < sl_least(most_rows, SL_LONGEST_MERGED_RUN) && gather_row(&self) &&
           sl_vector_reserve(memory, out, MOST_VERSIONS + ROOM_FOR_A_ROW)) {
        merged_row row = {self.row_size, self.family_size, .end = out->items + out->count};
        if (!merge_row(&self, out->items + out->capacity, &row) || !commit_row(&self, &row, &spare, context))
            break;
        size_t cells = (size_t)(row.end - out->items) - out->count;
        out->count += cells;
        run->row[run->rows].cells = cells;
        run->row[run->rows].weight_in_client = row.weight_in_client;
        run->rows += cells > 0;
        empty_rows += cells == 0;
    }
    give_back(&self, run, context);
    context->rows_filtered += empty_rows;
    if (run->rows + empty_rows > 0)
        sl_end_row_run(scanner, run->rows + empty_rows, SL_MERGED_RUN, context);
}
