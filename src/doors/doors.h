/* The protocols that sl_listen() can serve. A new door adds one here and in doors.c. */
#ifndef SRC_DOORS_DOORS_H
#define SRC_DOORS_DOORS_H

#include "src/doors/net/protocol.h"
#include "src/doors/rpc/door.h"
#include "src/doors/thrift/door.h"
#include "src/doors/zk/zookeeper.h"

extern const sl_protocol sl_control_protocol;

#endif
