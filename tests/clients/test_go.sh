#!/bin/sh
# gohbase against `scanlab serve`.
set -eu
here=$(dirname "$0")
command -v go >/dev/null || exit 77
# shellcheck source=tests/clients/servers.sh
. "$here/servers.sh"

start_server ./scanlab serve --port 0 --zk-port 0
cd "$here/go"
go run . "$(address_of zookeeper)"
