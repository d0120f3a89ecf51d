/* A server with one table, a client of its ClientService, and short ways to build and read messages.
 *
 * The table "t" has the families f (three versions) and g, and two regions that meet at "m". The clock stands
 * still. Cells are written as "row/family:qualifier@timestamp=value", where the timestamp may be left out,
 * "now" is the clock's time, and a marker has its type in place of "=value": "a/f:@3#14". */
#ifndef TESTS_DOORS_RPC_DATA_CLIENT_H
#define TESTS_DOORS_RPC_DATA_CLIENT_H

#include "src/doors/rpc/data/client.pb-c.h"
#include "tests/doors/rpc/wire_client.h"

enum {
    APPEND,
    INCREMENT,
    PUT,
    DELETE
};

#define ONE "\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x01"
#define TWO "\\x00\\x00\\x00\\x00\\x00\\x00\\x00\\x02"

typedef struct fixture {
    faulty_env env;
    sl_server *server;
    wire_door door;
    wire_client client;
    sl_buffer block; /* for the next call */
} fixture;

int with_cell_blocks(void **state);
int without_cell_blocks(void **state);
int tear_down(void **state);

/* A test that is run both ways. */
#define BOTH_WAYS(test)                                                 \
    cmocka_unit_test_setup_teardown(test, with_cell_blocks, tear_down), \
        cmocka_unit_test_setup_teardown(test, without_cell_blocks, tear_down)
#define ONE_WAY(test) cmocka_unit_test_setup_teardown(test, with_cell_blocks, tear_down)
#define INSIDE(test) cmocka_unit_test_setup_teardown(test, without_cell_blocks, tear_down)

/* JSON with ' for ". Returns the answer. */
const char *step(fixture *f, const char *text);
void create_table(fixture *f, const char *name);

/* All that follows lasts until the test ends. */
void *new_message(fixture *f, const ProtobufCMessageDescriptor *type);
#define NEW(type) new_message(f, &sl_pb__##type##__descriptor)

/* Frees the buffer. */
const char *kept_text(fixture *f, sl_buffer *text);

/* Appends to a repeated field. */
void *grown(fixture *f, const void *items, size_t count, size_t item_size);
#define ADD(message, field, item)                                                                 \
    ((message)->field =                                                                           \
         grown(f, (message)->field, (message)->n_##field, sizeof(__typeof__(*(message)->field))), \
     (message)->field[(message)->n_##field] = (item), (message)->n_##field++)
#define SET(message, field, value) ((message)->has_##field = true, (message)->field = (value))

ProtobufCBinaryData unescaped(fixture *f, const char *text);
SlPb__NameBytesPair *attribute(fixture *f, const char *name, const char *value);
SlPb__Column *column(fixture *f, const char *family, const char *qualifier);
SlPb__TimeRange *time_range(fixture *f, uint64_t from, uint64_t to);
SlPb__Filter *filter(fixture *f, const char *name, const char *serialized);

/* Of "t", or of the table in front of a comma; the row "hbase:meta" gives that region. */
SlPb__RegionSpecifier *region_of(fixture *f, const char *row);

SlPb__Get *new_get(fixture *f, const char *row);

/* `cells` are separated by spaces, or are just a row. With a codec they go into the next call's cell block.
 */
SlPb__Mutation *new_mutation(fixture *f, uint32_t type, const char *cells);
SlPb__Condition *if_equal(fixture *f, const char *row, const char *qualifier, const char *value);

wire_reply send_call(fixture *f, const char *method, const void *request,
                     const ProtobufCMessageDescriptor *response);

/* Its cells, some of which may be in the block, which moves past them. */
const char *show_result(fixture *f, const SlPb__Result *result, sl_bytes *block);

/* Each gives the cells that it got, or the exception's name. */
const char *get_in(fixture *f, SlPb__RegionSpecifier *region, SlPb__Get *message);
const char *get(fixture *f, SlPb__Get *message);
const char *mutate(fixture *f, SlPb__Mutation *message, SlPb__Condition *condition); /* "true|false" first */

SlPb__ScanRequest *new_scan(fixture *f, const char *region_row, int32_t results);
SlPb__ScanRequest *next_call(fixture *f, uint64_t scanner, int64_t number, int32_t results);

/* Results in braces, with "+" after a partial one. `out` may be NULL. */
const char *scan(fixture *f, const SlPb__ScanRequest *request, SlPb__ScanResponse **out);

/* Every cell and marker of the first region. */
const char *stored(fixture *f);

#endif
