libcore_la_SOURCES += src/zk/zookeeper.c
