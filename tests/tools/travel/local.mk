travel_tests = tests/tools/travel
EXTRA_DIST += tests/tools/travel/SharedCluster.java tests/tools/travel/scenarios.py \
	tests/tools/travel/test_java.py tests/tools/travel/test_print.py

if WITH_PYTHON
TESTS += tests/tools/travel/test_print.py
if WITH_JAVA
TESTS += tests/tools/travel/test_java.py

# After the other runs of Maven, as in tests/java/local.mk.
$(travel_tests)/test_java.py.log: tests/tools/travel/classpath-last
tests/tools/travel/classpath-last: tests/java/test_minicluster_example.sh.log
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) build/java/minicluster.classpath

check-travel-on-hbase: scanlab$(EXEEXT) build/java/minicluster.classpath
	$(AM_V_at)srcdir='$(srcdir)' ON_HBASE=1 $(srcdir)/tests/tools/travel/test_java.py
endif
endif

if WITH_JAVA
LINT_TARGETS += lint-travel
endif
lint-travel: build/java/minicluster.classpath
	$(AM_V_at)javac --release 8 -proc:none -Xlint:all,-classfile,-path,-options -Werror -d build/java/lint-travel \
		-cp "$$(cat build/java/minicluster.classpath)" $(srcdir)/src/tools/travel/java/*.java \
		$(srcdir)/tests/tools/travel/SharedCluster.java

.PHONY: tests/tools/travel/classpath-last check-travel-on-hbase lint-travel
