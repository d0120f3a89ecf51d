java_test_scripts = tests/java/test_artifact.sh tests/java/test_example.sh tests/java/test_minicluster_example.sh
EXTRA_DIST += $(java_test_scripts) tests/java/maven.sh tests/java/on-real-hbase.sh tests/java/planted-bugs.sh \
	tests/java/example tests/java/other-builds.sh tests/java/both-miniclusters.sh \
	tests/java/bench/FirstScan.java tests/java/bench/StartupBench.java tests/java/bench/pom.xml \
	fixtures/java-example/README.md fixtures/java-example/pom.xml fixtures/java-example/src

if WITH_JAVA
TESTS += $(java_test_scripts)
LINT_TARGETS += lint-java
BENCH_TARGETS += bench-java

# One after the other, because two runs of Maven may not fill one local repository at once. Automake would
# drop its own rules for these logs if it saw their names as targets.
java_tests = tests/java
$(java_tests)/test_artifact.sh.log: tests/java/jar-if-shared
$(java_tests)/test_example.sh.log: tests/java/test_artifact.sh.log
$(java_tests)/test_minicluster_example.sh.log: tests/java/test_example.sh.log

# Without shared libraries there is no jar, and the tests say that they are skipped.
tests/java/jar-if-shared:
	$(AM_V_at)if $(LIBTOOL) --features | grep -q 'enable shared'; then $(MAKE) $(AM_MAKEFLAGS) java; fi

check-java-on-hbase: java
	$(AM_V_at)srcdir='$(srcdir)' $(srcdir)/tests/java/on-real-hbase.sh

check-planted-bugs: java scanlab src/java/target/classpath build/java/minicluster.classpath
	$(AM_V_at)srcdir='$(srcdir)' $(srcdir)/tests/java/planted-bugs.sh

check-minicluster-builds: java
	$(AM_V_at)srcdir='$(srcdir)' $(srcdir)/tests/java/other-builds.sh

bench-minicluster: java
	$(AM_V_at)srcdir='$(srcdir)' $(srcdir)/tests/java/both-miniclusters.sh

# Asks real HBase again what CoprocessorAnswersTest expects. build/java/record/in-full.txt lists each case's hooks.
record-coprocessors: src/java/target/classpath
	$(AM_V_at)$(java_maven) test-compile && rm -rf build/java/record && $(MKDIR_P) build/java/record
	$(AM_V_at)java --add-opens=java.base/java.nio=ALL-UNNAMED \
		-cp "src/java/target/classes:src/java/target/test-classes:$$(cat src/java/target/classpath)" \
		scanlab.CoprocessorAnswersTest '$(abs_builddir)/build/java/record' >build/java/record/log 2>&1
	$(AM_V_at)cp build/java/record/CoprocessorAnswers.txt $(srcdir)/src/java/src/test/resources/scanlab

build/java/minicluster.classpath: tests/java/bench/pom.xml
	$(AM_V_GEN)$(maven) --file $(srcdir)/tests/java/bench/pom.xml dependency:build-classpath \
		-Dmdep.outputFile='$(abs_builddir)/$@' && touch $@

# Of the categories left out, two are about the libraries' own jars, and `options` says that Java 8 is old.
lint-java: src/java/target/classpath build/java/minicluster.classpath
	$(AM_V_at)javac --release 8 -proc:none -Xlint:all,-classfile,-path,-options -Xdoclint:all,-missing -Werror \
		-d build/java/lint -cp "$$(cat src/java/target/classpath):$$(cat build/java/minicluster.classpath)" \
		$$(find $(srcdir)/src/java/src $(srcdir)/src/java/minicluster $(srcdir)/tests/java $(srcdir)/fixtures/java-example/src -name '*.java')
	$(AM_V_at)cd $(srcdir) && shellcheck -x src/java/bundle-native tests/java/*.sh

# `make bench-java JAVA_ROUNDS=1` is quicker.
JAVA_ROUNDS = 3
java_bench = $(abs_builddir)/build/java/bench
bench-java: java build/java/minicluster.classpath
	$(AM_V_at)rm -rf '$(java_bench)' && $(MKDIR_P) '$(java_bench)/scratch'
	$(AM_V_at)ours='$(java_bench):$(abs_builddir)/src/java/target/scanlab.jar' && \
		client=$$($(clients)/run-java client-2.6.4) && minicluster=$$(cat build/java/minicluster.classpath) && \
		javac -proc:none -d '$(java_bench)' -cp "$$ours:$$minicluster" $(srcdir)/tests/java/bench/*.java && \
		cd '$(java_bench)/scratch' && java -cp "$$ours:$$client" StartupBench $(JAVA_ROUNDS) "$$ours:$$minicluster"
	$(AM_V_at)rm -rf '$(java_bench)'
endif

.PHONY: tests/java/jar-if-shared check-java-on-hbase check-planted-bugs check-minicluster-builds record-coprocessors lint-java \
	bench-java bench-minicluster
