libcore_la_SOURCES += \
	src/doors/zk/zookeeper.c
protos += src/doors/zk/nodes.proto
