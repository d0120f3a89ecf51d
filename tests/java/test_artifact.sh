#!/usr/bin/env bash
# The JUnit tests in src/java, under -Xcheck:jni.
# shellcheck source=tests/java/maven.sh
. "$(dirname "$0")/maven.sh"
reports=src/java/target/surefire-reports

version=$(./scanlab --version)
grep -qx "version=${version##* }" src/java/target/maven-archiver/pom.properties ||
    fail "src/java/pom.xml does not have the version of $version"

[[ $(jar --list --file "$jar" | grep -cxE 'META-INF/(LICENSE|NOTICE)') == 2 ]] || fail "the jar lacks its notices"
while read -r library; do
    [[ $library == libscanlab* ]] || grep -qF " ${library%%.so*} " "$sources/NOTICE" || fail "NOTICE lacks $library"
done <src/java/native/index

rm -rf "$reports"
maven --file "$sources/src/java/pom.xml" -Dscanlab.builddir="$PWD/src/java" test
require_quiet_jvm "$reports"
list_passed "$reports"
