/* Protocols, transports and bad input. The sample messages are as thriftpy2 writes them. */
#include "src/doors/doors.h"
#include "src/doors/thrift/walk.h"
#include "tests/doors/thrift/client.h"

#define BYTES(literal) ((sl_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* clang-format off */
#define BINARY_ARGUMENTS "\13\0\1\0\0\0\1t\13\0\2\0\0\0\1r\15\0\3\13\13\0\0\0\1\0\0\0\1k\0\0\0\1v\0"
#define STRICT_HEADER    "\200\1\0\1\0\0\0\6getRow\0\0\1\54"
#define LAX_HEADER       "\0\0\0\6getRow\1\0\0\1\54"
#define COMPACT_HEADER   "\202\41\254\2\6getRow"
#define COMPACT_CALL     COMPACT_HEADER "\30\1t\30\1r\33\1\210\1k\1v\0"
#define BINARY_REPLY     "\200\1\0\2\0\0\0\6getRow\0\0\1\54\17\0\0\14\0\0\0\1\13\0\1\0\0\0\1r\15\0\2\13\14\0\0\0\1" \
                         "\0\0\0\3f:a\13\0\1\0\0\0\1v\12\0\2\0\0\0\0\0\0\3\350\0\0\0"
#define COMPACT_REPLY    "\202\101\254\2\6getRow\11\0\34\30\1r\33\1\214\3f:a\30\1v\26\320\17\0\0\0"
/* clang-format on */

static sl_buffer in_transport(sl_bytes message, bool framed)
{
    sl_buffer bytes = {.memory = &sl_system_allocator};
    if (framed)
        sl_buffer_add_u32(&bytes, (uint32_t)message.size);
    sl_buffer_add(&bytes, message);
    return bytes;
}

static size_t serve(sl_connection *connection, const sl_buffer *input, size_t size)
{
    return sl_thrift_protocol.serve(connection, (sl_bytes){input->data, size});
}

static void check_exchange(client *self, sl_bytes request_message, sl_bytes reply_message, bool framed)
{
    sl_buffer request = in_transport(request_message, framed), reply = in_transport(reply_message, framed);
    sl_connection *connection = reconnect(self, BINARY);
    for (int turn = 0; turn < 2; turn++) {
        for (size_t size = 1; size < request.size; size++)
            assert_int_equal(serve(connection, &request, size), 0);
        assert_int_equal(connection->output.size, 0);
        assert_int_equal(serve(connection, &request, request.size), request.size);
        assert_int_equal(connection->output.size, reply.size);
        assert_memory_equal(connection->output.data, reply.data, reply.size);
        sl_buffer_clear(&connection->output);
    }
    sl_buffer_free(&request);
    sl_buffer_free(&reply);
}

static void every_dialect_is_recognised_even_a_byte_at_a_time(void **state)
{
    assert_reply(call(*state, "mutateRowTs", "1:'t' 2:'r' 3:[{2:'f:a' 3:'v'}] 4:1000L"), "");
    for (int framed = 0; framed < 2; framed++) {
        check_exchange(*state, BYTES(STRICT_HEADER BINARY_ARGUMENTS), BYTES(BINARY_REPLY), framed);
        check_exchange(*state, BYTES(LAX_HEADER BINARY_ARGUMENTS), BYTES(BINARY_REPLY), framed);
        check_exchange(*state, BYTES(COMPACT_CALL), BYTES(COMPACT_REPLY), framed);
    }
}

static void only_the_first_of_several_requests_is_served(void **state)
{
    for (dialect kind = 0; kind < DIALECTS; kind++) {
        sl_buffer both = encode_call(kind, "getTableNames", ""), second = encode_call(kind, "other", "");
        size_t first_size = both.size;
        sl_buffer_add(&both, sl_buffer_bytes(&second));
        assert_int_equal(serve(reconnect(*state, kind), &both, both.size), first_size);
        assert_reply(take_reply(*state, kind), "0:['t']");
        sl_buffer_free(&both);
        sl_buffer_free(&second);
    }
}

/* What has been read is spoilt before more arrives, and so a second reading would fail. */
static void a_request_in_pieces_is_walked_once(void **state)
{
    sl_buffer request = encode_call(BINARY, "getRows", "1:'t' 2:['a' 'b' 'c' 'd' 'e' 'f' 'g' 'h']");
    sl_connection *connection = reconnect(*state, BINARY);
    size_t first_field = 4 + 4 + strlen("getRows") + 4;
    assert_int_equal(serve(connection, &request, request.size - 20), 0);
    request.data[first_field] = 0x77;
    assert_int_equal(serve(connection, &request, request.size - 10), 0);
    assert_false(connection->hang_up);
    request.data[first_field] = SL_THRIFT_BYTES;
    assert_int_equal(serve(connection, &request, request.size), request.size);
    assert_reply(take_reply(*state, BINARY), "0:[]");
    sl_buffer_free(&request);
}

static const char *send_message(client *self, dialect kind, sl_bytes message)
{
    sl_buffer request = in_transport(message, kind >= FRAMED_BINARY);
    assert_int_equal(serve(reconnect(self, kind), &request, request.size), request.size);
    sl_buffer_free(&request);
    return take_reply(self, kind);
}

static void unknown_fields_of_every_type_are_skipped(void **state)
{
    /* A boolean, a byte, an i16, a double, a set of two booleans, an empty map, a UUID and a struct. */
    assert_reply(send_message(*state, COMPACT,
                              BYTES(COMPACT_HEADER "\101\23\7\24\3\27"
                                                   "12345678\32\41\1\2\33\0\35"
                                                   "1234567890123456\34\22\0\10\2\1t\30\1r\0")),
                 "0:[]");
    for (int i = 0; i < DIALECTS; i++)
        assert_reply(call(*state, "isTableEnabled", "1:'t' 2:F 3:[{1:[[1L] []]}] 9:<1 2> 12:-5"), "0:T");
}

static void a_bad_call_is_refused_and_the_connection_lives(void **state)
{
    for (int i = 0; i < DIALECTS; i++)
        assert_reply(call(*state, "getRowOrBefore", "1:'t'"),
                     "!1:'Invalid method name: 'getRowOrBefore'' 2:1");
    assert_internal_error(call(*state, "getRow", "1:'t'"), "getRow: row is missing");
    assert_internal_error(call(*state, "getRow", "1:'t' 2:5"), "row has the wrong type");
    assert_internal_error(call(*state, "getRows", "1:'t' 2:[5]"), "rows has the wrong type");
    assert_internal_error(call(*state, "getRow", "1:'t' 2:'r' 3:<1 2>"), "attributes has the wrong type");
    assert_internal_error(call(*state, "mutateRow", "1:'t' 2:'r' 3:[{2:'f:a'} {}]"), "column is missing");
    assert_reply(call(*state, "getRow", "1:'t' 2:'r' 3:<>"), "0:[]");
}

static void check_malformed(client *self, dialect kind, sl_bytes message, const char *why)
{
    assert_shape(send_message(self, kind, message), "!1:'the request is malformed: ", why, " 2:7");
    assert_true(self->connections[kind].hang_up);
}

static void malformed_input_is_named_and_closes_the_connection(void **state)
{
    check_malformed(*state, BINARY, BYTES("GET / HTTP/1.1\r\n"), "longer than");
    check_malformed(*state, BINARY, BYTES("\0\0\1\0name"), "name is too long");
    check_malformed(*state, BINARY, BYTES("\200\2\0\1\0"), "version");
    check_malformed(*state, COMPACT, BYTES("\202\42\0\1a"), "version");
    check_malformed(*state, BINARY, BYTES(BINARY_REPLY), "not a call");
    check_malformed(*state, BINARY, BYTES(STRICT_HEADER "\5\0\1"), "unknown type");
    check_malformed(*state, COMPACT, BYTES(COMPACT_HEADER "\31\20"), "unknown type");
    check_malformed(*state, BINARY, BYTES(STRICT_HEADER "\13\0\1\377\377\377\377"), "negative");
    check_malformed(*state, COMPACT, BYTES(COMPACT_HEADER "\25\377\377\377\377\37"), "too large");
    check_malformed(*state, FRAMED_BINARY, BYTES(STRICT_HEADER "\13\0\1\0\0\0\2t"), "longer than its frame");
    check_malformed(*state, FRAMED_COMPACT, BYTES(COMPACT_CALL "x"), "shorter than its frame");
}

static void limits_are_enforced_before_the_rest_arrives(void **state)
{
    client *self = *state;
    check_malformed(self, BINARY, BYTES(STRICT_HEADER "\13\0\1\20\0\0\0"), "hbase.ipc.max.request.size");
    check_malformed(self, BINARY, BYTES(STRICT_HEADER "\17\0\1\14\0\100\0\1"), "4194304 items");

    sl_connection *connection = reconnect(self, FRAMED_BINARY);
    sl_thrift_protocol.serve(connection, BYTES("\20\0\0\1\200"));
    assert_contains(take_reply(self, FRAMED_BINARY), "hbase.ipc.max.request.size");
    assert_true(connection->hang_up);

    sl_buffer nested = in_transport(BYTES(COMPACT_HEADER), false);
    for (int depth = 1; depth < SL_THRIFT_MAX_DEPTH; depth++)
        sl_buffer_add_u8(&nested, 0x1C);
    assert_int_equal(serve(reconnect(self, COMPACT), &nested, nested.size), 0);
    sl_buffer_add_u8(&nested, 0x1C);
    check_malformed(self, COMPACT, sl_buffer_bytes(&nested), "nested");
    sl_buffer_free(&nested);
}

static void damaged_requests_get_a_reply_or_are_waited_for(void **state)
{
    static const char *const calls[][2] = {
        {"mutateRowsTs", "1:'t' 2:[{1:'r' 2:[{1:F 2:'f:a' 3:'v'} {1:T 2:'g'}]}] 3:9L 4:<'_ttl' '12345678'>"},
        {"scannerOpenWithScan", "1:'t' 2:{1:'a' 3:7L 4:['f:a' 'g'] 5:2 6:'KeyOnlyFilter()' 7:1 9:T}"},
        {"append", "1:{1:'t' 2:'r' 3:['f:a'] 4:['v']}"},
    };
    client *self = *state;
    uint64_t seed = 1;
    for (size_t turn = 0; turn < 6000; turn++) {
        dialect kind = turn % DIALECTS;
        sl_buffer request = encode_call(kind, calls[turn % 3][0], calls[turn % 3][1]);
        request.data[5 + random_below(&seed, request.size - 5)] = (uint8_t)random_below(&seed, 256);
        sl_connection *connection = reconnect(self, kind);
        size_t served = serve(connection, &request, request.size);
        assert_true(served <= request.size);
        if (served > 0)
            take_reply(self, kind);
        assert_int_equal(connection->output.size, 0);
        sl_buffer_free(&request);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        client_test(every_dialect_is_recognised_even_a_byte_at_a_time),
        client_test(only_the_first_of_several_requests_is_served),
        client_test(a_request_in_pieces_is_walked_once),
        client_test(unknown_fields_of_every_type_are_skipped),
        client_test(a_bad_call_is_refused_and_the_connection_lives),
        client_test(malformed_input_is_named_and_closes_the_connection),
        client_test(limits_are_enforced_before_the_rest_arrives),
        client_test(damaged_requests_get_a_reply_or_are_waited_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
