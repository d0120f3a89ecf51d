/* HBase's native protocol. */
#ifndef SRC_DOORS_RPC_DOOR_H
#define SRC_DOORS_RPC_DOOR_H

#include "src/doors/net/protocol.h"

extern const sl_protocol sl_rpc_protocol;

#endif
