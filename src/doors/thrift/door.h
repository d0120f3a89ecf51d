/* HBase's Thrift 1 service. */
#ifndef SRC_DOORS_THRIFT_DOOR_H
#define SRC_DOORS_THRIFT_DOOR_H

#include "src/doors/net/protocol.h"

extern const sl_protocol sl_thrift_protocol;

#endif
