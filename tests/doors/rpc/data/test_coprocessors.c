/* The built-in endpoint, and the handing over of calls. The Java tests compare both with real HBase. */
#include <unistd.h>

#include "src/doors/net/network.h"
#include "tests/doors/net/sockets.h"
#include "tests/doors/rpc/data/client.h"

static const char *mutate_rows(fixture *f, const char *first, const char *second, SlPb__Condition *condition)
{
    SlPb__MutateRowsRequest *rows = NEW(mutate_rows_request);
    ADD(rows, mutations, new_mutation(f, PUT, first));
    ADD(rows, mutations, new_mutation(f, PUT, second));
    if (condition)
        ADD(rows, conditions, condition);
    uint8_t packed[512];
    SlPb__CoprocessorRequest *request = NEW(coprocessor_request);
    request->region = region_of(f, "a");
    request->call = NEW(coprocessor_call);
    request->call->service = "MultiRowMutationService";
    request->call->method = "MutateRows";
    SET(request->call, request,
        ((ProtobufCBinaryData){protobuf_c_message_pack(&rows->base, packed), packed}));
    wire_reply reply = send_call(f, "ExecService", request, &sl_pb__coprocessor_response__descriptor);
    const SlPb__CoprocessorResponse *response = reply.response;
    return !response ? reply.exception : response->value->value.data[1] ? "true" : "false";
}

static void rows_of_one_region_are_written_all_or_none(void **state)
{
    fixture *f = *state;
    assert_string_equal(mutate_rows(f, "a/f:q@1=1", "b/f:q@1=2", NULL), "UnknownProtocolException");
    step(f, "{'op':'alter','table':'t','attributes':"
            "{'coprocessor$1':'|org.apache.hadoop.hbase.coprocessor.MultiRowMutationEndpoint|1|'}}");
    assert_string_equal(mutate_rows(f, "a/f:q@1=1", "z/f:q@1=2", NULL), "DoNotRetryIOException");
    assert_string_equal(mutate_rows(f, "z/f:q@1=1", "a/f:q@1=2", NULL), "WrongRegionException");
    assert_string_equal(mutate_rows(f, "a/f:q@1=1", "b/x:q@1=2", NULL), "NoSuchColumnFamilyException");
    assert_string_equal(mutate_rows(f, "a/f:q@1=1", "b/f:q@1=2", if_equal(f, "c", "q", "3")), "false");
    assert_string_equal(stored(f), "");
    assert_string_equal(mutate_rows(f, "a/f:q@1=1", "b/f:q@1=2", if_equal(f, "c", "q", "")), "true");
    assert_string_equal(mutate_rows(f, "c/f:q@1=3", "d/f:q@1=4", if_equal(f, "b", "q", "2")), "true");
    assert_string_equal(stored(f), "{a/f:q@1=1}{b/f:q@1=2}{c/f:q@1=3}{d/f:q@1=4}");
}

static void give_t_an_observer(fixture *f)
{
    step(f, "{'op':'start','config':{'scanlab.coprocessor.host':'true'}}");
    create_table(f, "t");
    create_table(f, "plain");
    mutate(f, new_mutation(f, PUT, "a/f:q@1=1"), NULL);
    step(f, "{'op':'alter','table':'t','attributes':{'coprocessor$1':'|com.example.Observer|1|'}}");
}

static void a_table_whose_coprocessor_has_no_host_is_not_served(void **state)
{
    fixture *f = *state;
    give_t_an_observer(f);
    assert_string_equal(get(f, new_get(f, "a")), "NotServingRegionException");
    assert_contains(send_call(f, "OpenRegions", NULL, NULL).message, "not for clients");
}

/* It keeps one call. */
typedef struct test_host {
    sl_rpc_host host;
    uint64_t link;
    sl_buffer header, frame;
    int taken[2]; /* a pipe */
} test_host;

static bool take(sl_rpc_host *host, const sl_connection *from, sl_bytes header, sl_bytes frame)
{
    test_host *self = (test_host *)host;
    self->link = from->link;
    sl_buffer_set(&self->header, header, NULL);
    sl_buffer_set(&self->frame, frame, NULL);
    return write(self->taken[1], "", 1) == 1;
}

static void send_get(fixture *f, int socket, uint32_t id, const char *table_and_row)
{
    SlPb__GetRequest *request = NEW(get_request);
    request->region = region_of(f, table_and_row);
    request->get = new_get(f, "a");
    sl_buffer out = {.memory = &sl_system_allocator};
    if (id == 1)
        wire_add_greeting(&out, "ClientService", NULL);
    wire_add_call(&out, id, 0, "Get", request, (sl_bytes){0});
    send_bytes(socket, sl_buffer_bytes(&out));
    sl_buffer_free(&out);
}

static void assert_got(fixture *f, int socket, uint32_t id, const char *cells)
{
    sl_buffer frame = {.memory = &sl_system_allocator};
    assert_true(receive_frame(socket, &frame));
    wire_reply reply =
        wire_read_reply(&f->client.arena, sl_buffer_bytes(&frame), &sl_pb__get_response__descriptor);
    assert_int_equal(reply.id, id);
    assert_string_equal(show_result(f, ((SlPb__GetResponse *)reply.response)->result, &reply.cell_block),
                        cells);
    sl_buffer_free(&frame);
}

static void other_calls_are_answered_while_the_host_has_one(void **state)
{
    fixture *f = *state;
    sl_error err;
    give_t_an_observer(f);
    int port;
    assert_ok(sl_listen(f->server, SL_DOOR_RPC, NULL, 0, &port, &err));
    static test_host host; /* it outlives the server */
    host = (test_host){
        .host.take = take, .header.memory = &sl_system_allocator, .frame.memory = &sl_system_allocator};
    assert_int_equal(pipe(host.taken), 0);
    sl_connection own;
    assert_ok(sl_network_connect(f->server, &own, &err));
    sl_network_post(own.endpoint, 1, NULL); /* without a host, this has no effect, now or later */
    own.endpoint->host = &host.host;

    int socket = dial(port);
    send_get(f, socket, 1, "a");
    send_get(f, socket, 2, "plain,a");
    assert_got(f, socket, 2, "");
    assert_int_equal(read(host.taken[0], &(char){0}, 1), 1);
    sl_rpc_serve_for_host(&own, SL_FROM_CLIENT, sl_buffer_bytes(&host.header), sl_buffer_bytes(&host.frame));
    sl_bytes reply = sl_buffer_bytes(&own.output);
    sl_network_post(own.endpoint, host.link + 1, &reply); /* to nobody */
    sl_network_post(own.endpoint, host.link, &reply);
    assert_got(f, socket, 1, "a/f:q@1=1");
    send_get(f, socket, 3, "plain,a");
    assert_got(f, socket, 3, "");

    sl_network_post(own.endpoint, host.link, NULL);
    assert_hung_up(socket);
    sl_network_post(own.endpoint, host.link, &reply);

    /* A client whose reply there is no memory for does not wait, and no other is disturbed. */
    int other = dial(port);
    socket = dial(port);
    send_get(f, socket, 1, "a");
    send_get(f, socket, 2, "plain,a");
    assert_got(f, socket, 2, "");
    assert_int_equal(read(host.taken[0], &(char){0}, 1), 1);
    send_get(f, other, 1, "plain,a");
    assert_got(f, other, 1, "");
    pthread_mutex_lock(&own.endpoint->serving);
    faulty_env_arm(&f->env, 1, 0);
    pthread_mutex_unlock(&own.endpoint->serving);
    sl_network_post(own.endpoint, host.link, &reply);
    assert_hung_up(socket);
    send_get(f, other, 2, "plain,a");
    assert_got(f, other, 2, "");
    close(other);
    sl_buffer_free(&own.output);
    sl_buffer_free(&host.header);
    sl_buffer_free(&host.frame);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        INSIDE(rows_of_one_region_are_written_all_or_none),
        ONE_WAY(a_table_whose_coprocessor_has_no_host_is_not_served),
        ONE_WAY(other_calls_are_answered_while_the_host_has_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
