#include "src/doors/doors.h"

#include "src/doors/net/network.h"

sl_status sl_listen(sl_server *server, sl_door door, const char *address, int port, int *bound_port,
                    sl_error *err)
{
    static const sl_protocol *const protocols[] = {
        [SL_DOOR_RPC] = &sl_rpc_protocol,
        [SL_DOOR_ZOOKEEPER] = &sl_zookeeper_protocol,
        [SL_DOOR_THRIFT] = &sl_thrift_protocol,
        [SL_DOOR_CONTROL] = &sl_control_protocol,
    };
    if ((size_t)door >= SL_COUNT_OF(protocols))
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "there is no door %d", (int)door);
    if (port < 0 || port > UINT16_MAX)
        return sl_fail(err, SL_ILLEGAL_ARGUMENT, "there is no port %d", port);
    sl_status status =
        sl_network_listen(server, protocols[door], address ? address : "127.0.0.1", &port, err);
    if (status == SL_OK && bound_port)
        *bound_port = port;
    return status;
}
