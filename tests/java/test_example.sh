#!/usr/bin/env bash
# The example project, built from the installed jar as a user would build it.
# shellcheck source=tests/java/maven.sh
. "$(dirname "$0")/maven.sh"
reports=target/surefire-reports

install_example "$PWD/build/java/example"

mkdir ../tmp
TMPDIR=$(cd ../tmp && pwd) maven test -DargLine="$brief_jvm -Xcheck:jni -Djava.io.tmpdir=../tmp"
require_quiet_jvm "$reports"
list_passed "$reports"
grep -q 'Tests run: 1000, Failures: 0, Errors: 0, Skipped: 0' "$reports/example.BasketTotalsTest.txt" ||
    fail "the correct code was not shaken 1,000 times"
left=$(find ../tmp -mindepth 1 ! -name 'scanlab-servers-*')
[[ -z $left ]] || fail "the tests left $left behind"

# Prints the demo's one failure, from the seed to the last event.
planted_bug() {
    local report=$reports/example.PlantedBugDemo.txt
    rm -f "$report"
    ! maven surefire:test -DforkCount=0 -Dtest=PlantedBugDemo "$@" >planted.log 2>&1 ||
        fail "shaking missed the planted bug"
    grep -q 'Failures: 1, Errors: 0,' "$report" || fail "not just one test failed: $(cat planted.log)"
    sed -n '/^Caused by/q; /shaken with seed/,$p' "$report" | grep -v $'^\t'
}

found=$(planted_bug)
echo "$found"
seed=$(sed -n 's/.*-Dscanlab.shake.seed=\([0-9]*\).*/\1/p' <<<"$found")
((seed >= 1 && seed <= 20)) || fail "the planted bug was not found within 20 runs"
grep -q '^  [^ ]' <<<"$found" || fail "the failure names no event"
echo "[       OK ] shaking_finds_the_planted_bug_within_20_runs"

shrink=$(sed -n 's/^[[:space:]]*To shrink it: //p' "$reports/example.PlantedBugDemo.txt")
sh -c "$shrink" || fail "the printed command does not work: $shrink"
(($(cat target/scanlab/*.small.jsonl | wc -l) <= 12)) || fail "the scenario is not small"
echo "[       OK ] the_printed_command_shrinks_it"

again=$(planted_bug -Dscanlab.shake.seed="$seed")
[[ $again == "$found" ]] || fail "the seed gave another failure: $again"
grep -q 'Tests run: 2,' "$reports/example.PlantedBugDemo.txt" || fail "other seeds ran too"
echo "[       OK ] the_seed_reproduces_it"
