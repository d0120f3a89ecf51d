#include "src/net/protocol.h"

static size_t serve(sl_connection *connection, sl_bytes input)
{
    connection->hang_up = true;
    return input.size;
}

const sl_protocol sl_thrift_protocol = {.serve = serve};
