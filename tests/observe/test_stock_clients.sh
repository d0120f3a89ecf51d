#!/bin/sh
# Usage: test_stock_clients.sh [SEEDS]
# The stock Java clients get the same cells when shaken, and each of their scans is listed once.
set -eu
here=$(dirname "$0")
# shellcheck source=tests/clients/servers.sh
. "$here/../clients/servers.sh"
export JAVA_OPTS="-Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

start_server ./scanlab serve --port 0 --control-port 0
"$here/../clients/run-java" client-2.6.4 "$here/java/ShakenClients.java" "$(address_of rpc)" \
    "$(address_of control)" "${1:-70}"
