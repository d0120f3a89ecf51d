#!/usr/bin/env bash
# The example's tests on real HBase, which confirms the rows and metrics that they expect.
# shellcheck source=tests/java/maven.sh
. "$(dirname "$0")/maven.sh"
# shellcheck source=tests/clients/servers.sh
. "$sources/tests/clients/servers.sh"
work=$PWD/build/java/on-real-hbase

(install_example "$work" && maven compile)

# HBase loads filters from the jars in ${hbase.rootdir}/lib, and expands that name from system properties.
mkdir "$work/lib"
jar --create --file "$work/lib/orders.jar" -C "$work/project/target/classes" .
JAVA_OPTS="${JAVA_OPTS:-} -Dhbase.rootdir=file://$work -Dhbase.tmp.dir=$work/tmp" \
    start_server "$sources/tests/clients/real-hbase"

cd "$work/project"
maven test -Dscanlab.cluster="$(address_of zookeeper)"
grep -h 'Tests run' target/surefire-reports/*.txt
grep -q 'Skipped: 0' target/surefire-reports/example.CustomFilterTest.txt || fail "the filters' tests were skipped"
