#!/usr/bin/env bash
# Each bug of PlantedBugs.java goes from a shaken test of over 1,000 steps to a few, and from there to real HBase.
# shellcheck source=tests/java/maven.sh
. "$(dirname "$0")/maven.sh"
work=$PWD/build/java/planted-bugs
own=$sources/src/java/src/test/java/scanlab
ours=$work/ours:$jar:$(cat src/java/target/classpath)
hbases=$work/printed:$(cat build/java/minicluster.classpath)

rm -rf "$work"
mkdir -p "$work/ours" "$work/printed"
javac -J"$brief_jvm" -proc:none -d "$work/ours" -cp "$ours" "$own"/{Outcomes,PlantedBugs,PlantedBugsTest}.java
echo log4j.rootLogger=OFF >"$work/ours/log4j.properties"
time java "$brief_jvm" -cp "$ours" scanlab.PlantedBugsTest "$work/bugs" 2>"$work/shaken.log" || fail "see $work/shaken.log"

# One minicluster serves them all.
print_test() {
    ./scanlab print junit --class "$1" "$2" |
        sed 's/HBaseTestingUtility util = new HBaseTestingUtility/SharedCluster util = new SharedCluster/' \
            >"$work/printed/$1.java"
    echo "$1" >>"$work/tests"
}

# The first test of each pair expects what the code assumed, and the second what scanlab answered.
for folder in "$work"/bugs/*; do
    bug=${folder##*/}
    cp "$folder"/*.small.jsonl "$work/$bug.jsonl"
    print_test "$bug" "$work/$bug.jsonl"
    cp "$work/$bug.jsonl" "$folder/answered.jsonl"
    ./scanlab replay --update "$folder/answered.jsonl" >/dev/null
    print_test "${bug}_AS_ANSWERED" "$folder/answered.jsonl"
done
cd "$work"
javac -J"$brief_jvm" -proc:none -nowarn -d printed -cp "$hbases" printed/*.java "$sources/tests/tools/travel/SharedCluster.java"
opens=(--add-opens=java.base/{java.lang,java.lang.reflect,java.io,java.nio,java.util,sun.nio.ch,jdk.internal.{misc,ref}}"=ALL-UNNAMED")
java "$brief_jvm" "${opens[@]}" -cp "$hbases" SharedCluster tests 2>hbase.log | grep -E '^[A-Z_]+ (passed|failed)' | tee outcomes

for folder in bugs/*; do
    bug=${folder##*/}
    grep -q "^$bug failed: .*line $(wc -l <"$bug.jsonl" | xargs)\b" outcomes || fail "$bug does not fail at its last step"
    grep -qx "${bug}_AS_ANSWERED passed" outcomes || fail "HBase answers $bug otherwise than scanlab"
done
