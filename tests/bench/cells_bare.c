/* No store at all: the table's KeyValues lie in one array, each with a byte for its sequence id. */
#include <arpa/inet.h>
#include <stdlib.h>

#include "tests/bench/cells.h"

enum {
    HEADER_SIZE = 4 + 4,
    KEY_END_SIZE = 8 + 1, /* the timestamp and the type */
    KEY_SIZE = 2 + ROW_SIZE + 1 + sizeof FAMILY - 1 + QUALIFIER_SIZE + KEY_END_SIZE,
    CELL_SIZE = HEADER_SIZE + KEY_SIZE + VALUE_SIZE + 1,
};

static void *open_array(long rows)
{
    uint8_t *array = calloc((size_t)rows * COLUMNS, CELL_SIZE), *at = array;
    if (!array)
        bench_fail("the bare walk", "out of memory");
    for (long number = 0; number < rows; number++) {
        row_data row = make_row(number);
        for (int column = 0; column < COLUMNS; column++, at += CELL_SIZE) {
            uint8_t *key = at + HEADER_SIZE;
            at[3] = KEY_SIZE;
            at[7] = VALUE_SIZE;
            key[1] = ROW_SIZE;
            memcpy(key + 2, row.key, ROW_SIZE);
            key[2 + ROW_SIZE] = sizeof FAMILY - 1;
            memcpy(key + KEY_SIZE - KEY_END_SIZE - QUALIFIER_SIZE, row.qualifiers[column], QUALIFIER_SIZE);
            memcpy(key + KEY_SIZE, row.values[column], VALUE_SIZE);
        }
    }
    return array;
}

static void walk(void *array, reading kind, long rows, digest *seen)
{
    (void)kind;
    digest own = *seen;
    for (const uint8_t *at = array, *end = at + rows * COLUMNS * CELL_SIZE; at < end;) {
        __builtin_prefetch(at + 2048);
        uint32_t sizes[2];
        memcpy(sizes, at, sizeof sizes);
        const uint8_t *key = at + HEADER_SIZE;
        sl_bytes row = {key + 2, (size_t)key[0] << 8 | key[1]},
                 value = {key + ntohl(sizes[0]), ntohl(sizes[1])};
        const uint8_t *qualifier = row.data + row.size + 1 + row.data[row.size];
        touch(&own, row, (sl_bytes){qualifier, (size_t)(value.data - KEY_END_SIZE - qualifier)}, value);
        at = value.data + value.size + 1;
    }
    *seen = own;
}

static int64_t no_misses(void *array)
{
    (void)array;
    return 0;
}

const contender bare_contender = {
    .name = "bare walk", .open = open_array, .read = walk, .cache_misses = no_misses, .close = free};
