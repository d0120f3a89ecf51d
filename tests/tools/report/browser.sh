#!/bin/sh
# Loads pages in headless Chromium, at a desktop's and a phone's width, and fails on any console message.
set -eu

command -v chromium >/dev/null || { echo "chromium is not on PATH"; exit 77; }
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/pages"

for scenario in "$here"/../../../fixtures/reports/*.jsonl; do
    ./scanlab report "$scenario" --html "$work/pages/$(basename "$scenario" .jsonl).html"
done
./scanlab report - --html "$work/pages/empty.html" </dev/null
for script in "$here"/../../../fixtures/labs/*.hbase; do
    lab=$(basename "$script" .hbase)
    ./scanlab lab "$lab" --html "$work/pages/lab-$lab.html" >/dev/null
done

loads=0
for page in "$work"/pages/*.html; do
    { echo '<script>'; cat "$here/probe.js"; echo '</script>'; } >>"$page"
    for width in 1200 360; do
        echo "<iframe src='pages/${page##*/}' width='$width' height='800'></iframe>"
        loads=$((loads + 1))
    done
done >"$work/all.html"

# Chromium will not start as root with its sandbox.
[ "$(id -u)" != 0 ] || set -- --no-sandbox
chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --user-data-dir="$work/profile" --enable-logging=stderr \
    "$@" --dump-dom "file://$work/all.html" >/dev/null 2>"$work/log" || { cat "$work/log"; exit 1; }

if grep CONSOLE "$work/log" | grep -v '"probe passed"'; then
    exit 1
fi
passed=$(grep -c '"probe passed"' "$work/log" || true)
echo "$passed of $loads loads passed"
[ "$passed" = "$loads" ]
