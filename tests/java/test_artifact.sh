#!/usr/bin/env bash
# The JUnit tests in src/java, under -Xcheck:jni.
# shellcheck source=tests/java/maven.sh
. "$(dirname "$0")/maven.sh"
reports=src/java/target/surefire-reports

version=$(./scanlab --version)
grep -qx "version=${version##* }" src/java/target/maven-archiver/pom.properties ||
    fail "src/java/pom.xml does not have the version of $version"

[[ $(jar --list --file "$jar" | grep -cxE 'META-INF/(LICENSE|NOTICE)') == 2 ]] || fail "the jar lacks its notices"
jar --list --file "$jar" | grep -x 'META-INF/licenses/libjansson.*/copyright' || fail "the jar lacks its libraries' licences"
[[ $(java -jar "$jar" --version) == "$version" ]] || fail "the jar's program does not run"
answer=$(echo '{"op": "nonsense"}' | java -jar "$jar" replay - 2>&1) && fail "the jar loses the program's exit status"
[[ $answer == *nonsense* ]] || fail "the jar's program does not get its input"

rm -rf "$reports"
maven --file "$sources/src/java/pom.xml" -Dscanlab.builddir="$PWD/src/java" test
require_quiet_jvm "$reports"
list_passed "$reports"
