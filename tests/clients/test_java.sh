#!/bin/sh
# The stock Java client against `scanlab serve`: 2.6 through both registries, and 2.4 through ZooKeeper.
set -eu
here=$(dirname "$0")
# shellcheck source=tests/clients/servers.sh
. "$here/servers.sh"
export JAVA_OPTS="-Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

for client in 2.6.4/rpc 2.6.4/zookeeper 2.4.18/zookeeper; do
    echo "Client $client"
    start_server ./scanlab serve --port 0 --zk-port 0 --control-port 0
    "$here/run-java" "client-${client%/*}" "$here/java/StockClient.java" "${client#*/}" \
        "$(address_of "${client#*/}")" "$(address_of control)"
    stop_servers
done
