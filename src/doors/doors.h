/* The protocols that sl_listen() can serve. A new door adds one here and in doors.c. */
#ifndef SRC_DOORS_DOORS_H
#define SRC_DOORS_DOORS_H

#include "src/doors/net/protocol.h"

extern const sl_protocol sl_rpc_protocol, sl_zookeeper_protocol, sl_thrift_protocol, sl_control_protocol;

#endif
