EXTRA_DIST += \
	tests/clients/log4j.properties \
	tests/clients/pom.xml \
	tests/clients/real-hbase \
	tests/clients/run-java \
	tests/clients/server \
	tests/clients/servers.sh
