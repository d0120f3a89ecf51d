libcore_la_SOURCES += \
	src/doors/zk/zookeeper.c src/doors/zk/zookeeper.h
protos += src/doors/zk/nodes.proto
