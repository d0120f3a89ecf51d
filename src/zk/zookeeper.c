#include "src/net/protocol.h"

static size_t serve(sl_connection *connection, sl_bytes input)
{
    connection->hang_up = true;
    return input.size;
}

const sl_protocol sl_zookeeper_protocol = {.serve = serve};
