libcore_la_SOURCES += src/zk/zookeeper.c
protos += src/zk/nodes.proto
