# shellcheck shell=sh
# For scripts that need servers. Those that it starts are stopped when the script exits.

server_pids=
stop_servers() {
    for pid in $server_pids; do
        kill "$pid"
        wait "$pid" || :
    done
    server_pids=
}
trap stop_servers EXIT
trap 'exit 1' HUP INT TERM

# start_server COMMAND...: runs `scanlab serve` or real-hbase, and waits for its ready line.
start_server() {
    pipe_directory=$(mktemp -d)
    mkfifo "$pipe_directory/ready"
    "$@" >"$pipe_directory/ready" &
    server_pids="$server_pids $!"
    read -r ready_line <"$pipe_directory/ready" || :
    rm -r "$pipe_directory"
    [ -n "$ready_line" ] || {
        echo "$1 did not start" >&2
        exit 1
    }
}

# address_of rpc|zookeeper|control: of the server that was started last.
address_of() {
    echo "$ready_line" | sed "s/.*\"$1\":\"\([^\"]*\)\".*/\1/"
}
