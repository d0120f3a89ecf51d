libcore_la_SOURCES += \
	src/doors/net/endpoint.c src/doors/net/endpoint.h \
	src/doors/net/link.c src/doors/net/link.h \
	src/doors/net/network.c src/doors/net/network.h \
	src/doors/net/protocol.h
