/* The Thrift door: which protocol and transport a connection speaks, and where each request ends. */
#include "src/doors/doors.h"
#include "src/doors/thrift/call.h"
#include "src/doors/thrift/walk.h"

enum {
    FRAME_HEADER_SIZE = 4,
};

typedef struct session {
    bool recognised, framed, compact;
    sl_thrift_walk walk; /* under way while a request has arrived in part */
} session;

static bool is_mark(uint8_t byte)
{
    return byte == SL_THRIFT_STRICT_MARK || byte == SL_THRIFT_COMPACT_MARK;
}

/* Without a mark the input starts with a size. That of a frame is followed by a mark, or by the zero that
 * begins the size of a method's name; that of a name is followed by a letter. */
static bool recognise(session *self, sl_bytes input)
{
    if (input.size <= FRAME_HEADER_SIZE)
        return false;
    uint8_t after_size = input.data[FRAME_HEADER_SIZE];
    self->framed = !is_mark(input.data[0]) && (is_mark(after_size) || after_size == 0);
    self->compact = (self->framed ? after_size : input.data[0]) == SL_THRIFT_COMPACT_MARK;
    self->recognised = true;
    return true;
}

/* Ends the reader's input at the end of the frame, once that has arrived. */
static void enter_frame(sl_thrift_reader *in)
{
    sl_bytes header = sl_thrift_read_raw(in, FRAME_HEADER_SIZE);
    if (header.data)
        sl_thrift_read_raw(in, sl_load_u32(header.data));
    if (!sl_thrift_can_read(in))
        return;
    in->limit = in->input.size = in->at;
    in->at = FRAME_HEADER_SIZE;
}

/* Returns the offset of the request's end, and leaves the reader at its arguments, unless it stops. */
static size_t find_request(session *self, sl_thrift_reader *in, sl_thrift_header *request)
{
    if (self->framed)
        enter_frame(in);
    *request = sl_thrift_read_header(in);
    if (request->type != SL_THRIFT_CALL)
        sl_thrift_reject(in, "it is not a call");
    if (!sl_thrift_can_read(in))
        return 0;
    size_t arguments = in->at;
    if (self->walk.depth == 0)
        sl_thrift_start_walk(&self->walk, arguments, SL_THRIFT_STRUCT);
    if (sl_thrift_walk_on(&self->walk, in) && self->framed && in->at < in->limit)
        sl_thrift_reject(in, "it is shorter than its frame");
    in->at = arguments;
    return self->walk.at;
}

static void hang_up(sl_connection *connection, sl_thrift_header request, const sl_thrift_reader *in)
{
    sl_thrift_refuse((sl_thrift_writer){.buffer = &connection->output, .compact = in->compact}, request,
                     SL_THRIFT_PROTOCOL_ERROR, sl_say("the request is malformed: %s", in->fault).text);
    connection->hang_up = true;
}

static size_t serve(sl_connection *connection, sl_bytes input)
{
    session *self = connection->session;
    if (!self->recognised && !recognise(self, input))
        return 0;
    sl_thrift_reader in = {
        .input = input, .limit = connection->endpoint->max_request_size, .compact = self->compact};
    sl_thrift_header request;
    size_t end = find_request(self, &in, &request);
    if (in.starved)
        return 0;

    sl_buffer *output = &connection->output;
    size_t frame = output->size;
    if (self->framed)
        sl_buffer_add_u32(output, 0);
    if (in.fault)
        hang_up(connection, request, &in);
    else
        sl_thrift_answer(connection, request, &in);
    if (self->framed && !output->failed)
        sl_store_u32(output->data + frame, (uint32_t)(output->size - frame - FRAME_HEADER_SIZE));
    return connection->hang_up ? input.size : end;
}

static void close_door(sl_endpoint *endpoint, void *door)
{
    (void)endpoint;
    sl_thrift_scanners *scanners = door;
    while (scanners->count > 0)
        sl_thrift_remove_scanner(scanners, &scanners->open[scanners->count - 1]);
}

const sl_protocol sl_thrift_protocol = {
    .door_size = sizeof(sl_thrift_scanners),
    .session_size = sizeof(session),
    .serve = serve,
    .close_door = close_door,
};
