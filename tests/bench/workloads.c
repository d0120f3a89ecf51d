/* The rows that every section writes, and what each way of reading them must return. */
#include "tests/bench/cells.h"

enum {
    ROWS_PER_GET = 10,
};

const char *const reading_names[READING_COUNT] = {
    [FULL_SCAN] = "full scan",
    [REVERSED_SCAN] = "reversed scan",
    [RANDOM_GETS] = "random gets",
    [DROPPING_SCAN] = "filter drops every row",
    [ROW_SET_SCAN] = "RowSetFilter",
    [NEWEST_VERSIONS] = "eight files, newest version",
    [ALL_VERSIONS] = "eight files, three versions",
};

static uint64_t mix(uint64_t x)
{
    x = (x ^ x >> 32) * 0x9E3779B97F4A7C15;
    x = (x ^ x >> 29) * 0x9E3779B97F4A7C15;
    return x ^ x >> 32;
}

row_data make_version(int round, long number)
{
    row_data row = {.key = "row"};
    for (long at = ROW_SIZE, rest = number; at-- > (long)strlen("row"); rest /= 10)
        row.key[at] = (uint8_t)('0' + rest % 10);
    for (int column = 0; column < COLUMNS; column++) {
        uint64_t bits =
            mix((uint64_t)number * COLUMNS + (uint64_t)column) + (uint64_t)round * 0x0101010101010101;
        const uint64_t words[] = {bits, ~bits, bits >> 7};
        row.qualifiers[column][0] = 'c';
        row.qualifiers[column][1] = (uint8_t)('0' + column);
        memcpy(row.values[column], words, VALUE_SIZE);
    }
    return row;
}

row_data make_row(long number)
{
    return make_version(0, number);
}

change change_in(int round, long number)
{
    uint64_t bits = mix((uint64_t)number + 1);
    change last = bits % 10 == 0 ? DELETE_ROW : bits % 10 == 1 ? DELETE_COLUMN : NO_CHANGE;
    unsigned taken = 0;
    for (int drawn = 0; drawn <= HISTORY_VERSIONS;) {
        bits = mix(bits + 1);
        unsigned its_round = bits % HISTORY_FILES;
        if (its_round == (unsigned)round)
            return drawn < HISTORY_VERSIONS ? PUT_ROW : last;
        drawn += !(taken >> its_round & 1);
        taken |= 1U << its_round;
    }
    return NO_CHANGE;
}

long random_row(long nth, long rows)
{
    return (long)(mix((uint64_t)nth + 1) % (uint64_t)rows);
}

static uint64_t hash_bytes(uint64_t hash, sl_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = hash * 257 + bytes.data[i];
    return mix(hash + bytes.size);
}

uint64_t hash_cell(sl_bytes row, sl_bytes qualifier, sl_bytes value)
{
    return hash_bytes(hash_bytes(hash_bytes(0, row), qualifier), value);
}

long rows_read(reading kind, long rows)
{
    switch (kind) {
    case RANDOM_GETS:
        return (rows + ROWS_PER_GET - 1) / ROWS_PER_GET;
    case DROPPING_SCAN:
        return 0;
    case ROW_SET_SCAN:
        return rows < SET_SIZE ? rows : SET_SIZE;
    default:
        return rows;
    }
}

long row_in_set(long nth, long rows)
{
    long stride = rows / rows_read(ROW_SET_SCAN, rows);
    return nth * stride + random_row(nth, stride);
}

static void touch_column(digest *seen, const row_data *row, int column)
{
    touch(seen, (sl_bytes){row->key, ROW_SIZE}, (sl_bytes){row->qualifiers[column], QUALIFIER_SIZE},
          (sl_bytes){row->values[column], VALUE_SIZE});
}

static void touch_history(digest *seen, long number, int versions)
{
    int counted[COLUMNS] = {0};
    for (int round = HISTORY_FILES; round-- > 0;) {
        change made = change_in(round, number);
        row_data row = made == PUT_ROW ? make_version(round, number) : (row_data){0};
        for (int column = 0; column < COLUMNS; column++) {
            if (deletes(made, column))
                counted[column] = versions;
            else if (made == PUT_ROW && counted[column]++ < versions)
                touch_column(seen, &row, column);
        }
    }
}

digest expected_of(reading kind, long rows, bool every_byte)
{
    digest expected = {.every_byte = every_byte};
    for (long i = 0, count = rows_read(kind, rows); i < count; i++) {
        if (kind >= NEWEST_VERSIONS) {
            touch_history(&expected, i, kind == ALL_VERSIONS ? HISTORY_VERSIONS : 1);
            continue;
        }
        row_data row = make_row(kind == RANDOM_GETS    ? random_row(i, rows)
                                : kind == ROW_SET_SCAN ? row_in_set(i, rows)
                                                       : i);
        for (int column = 0; column < COLUMNS; column++)
            touch_column(&expected, &row, column);
    }
    return expected;
}

double time_reading(const contender *is, void *store, reading kind, long rows, digest expected)
{
    digest seen = {.every_byte = expected.every_byte};
    double start = bench_cpu_seconds();
    is->read(store, kind, rows, &seen);
    double seconds = bench_cpu_seconds() - start;
    if (seen.cells != expected.cells || seen.sum != expected.sum)
        bench_fail(is->name, "the cells read are not the cells written");
    return seconds;
}

double time_warm_reading(const contender *is, void *store, reading kind, long rows, digest expected)
{
    int64_t misses = is->cache_misses(store);
    double seconds = time_reading(is, store, kind, rows, expected);
    if (is->cache_misses(store) != misses)
        bench_fail(is->name, "a timed run missed the cache");
    return seconds;
}

double time_load(const contender *is, void *store, long rows)
{
    double start = bench_cpu_seconds();
    is->load_and_flush(store, rows);
    return bench_cpu_seconds() - start;
}
