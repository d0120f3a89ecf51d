/* The part of ZooKeeper's protocol by which clients find HBase. */
#ifndef SRC_DOORS_ZK_ZOOKEEPER_H
#define SRC_DOORS_ZK_ZOOKEEPER_H

#include "src/doors/net/protocol.h"

extern const sl_protocol sl_zookeeper_protocol;

#endif
