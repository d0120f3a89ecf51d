#!/bin/sh
# Usage: test_admin.sh [real]
# Admin and AsyncAdmin must get from `scanlab serve` what they got from real HBase. `real` checks the record itself.
set -eu
here=$(dirname "$0")
# shellcheck source=tests/clients/servers.sh
. "$here/servers.sh"
export JAVA_OPTS="-Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

if [ "${1:-}" = real ]; then
    start_server "$here/real-hbase"
else
    start_server ./scanlab serve --port 0
fi
"$here/run-java" client-2.6.4 "$here/java/AdminTranscript.java" rpc "$(address_of rpc)" |
    diff -u "$here/admin-transcript.txt" -
