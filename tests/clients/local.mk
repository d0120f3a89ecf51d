if WITH_JAVA
TESTS += tests/clients/test_operator.sh
TESTS += tests/clients/test_admin.sh tests/clients/test_cluster.sh tests/clients/test_go.sh tests/clients/test_java.sh
BENCH_LONG_TARGETS += bench-clients
LINT_TARGETS += lint-clients
endif

EXTRA_DIST += \
	tests/clients/admin-transcript.txt \
	tests/clients/bench \
	tests/clients/cluster-transcript.txt \
	tests/clients/exchange-snapshots \
	tests/clients/go \
	tests/clients/java \
	tests/clients/log4j.properties \
	tests/clients/operator-transcript.txt \
	tests/clients/pom.xml \
	tests/clients/real-hbase \
	tests/clients/run-java \
	tests/clients/server \
	tests/clients/servers.sh \
	tests/clients/snapshots \
	tests/clients/test_admin.sh \
	tests/clients/test_cluster.sh \
	tests/clients/test_go.sh \
	tests/clients/test_java.sh \
	tests/clients/test_operator.sh

clients = $(srcdir)/tests/clients

# `make bench-clients CLIENT_ROUNDS=3` is quicker.
bench-clients: scanlab$(EXEEXT)
	@$(clients)/bench $(CLIENT_ROUNDS)

exchange-snapshots: scanlab$(EXEEXT)
	@$(clients)/exchange-snapshots

# HBase's jars name files and annotations that Maven leaves out, hence -path and -classfile.
lint_java = javac -Xlint:all,-path,-classfile -Werror -encoding UTF-8 -proc:none -d build/clients/lint
lint-clients:
	$(AM_V_at)$(lint_java) -cp "$$($(clients)/run-java client-2.6.4)" $(clients)/java/*.java \
		$(clients)/snapshots/*.java
	$(AM_V_at)$(lint_java) -cp "$$($(clients)/run-java server-2.6.4)" $(clients)/server/*.java
	$(AM_V_at)cd $(srcdir) && shellcheck tests/clients/*.sh tests/clients/bench tests/clients/real-hbase \
		tests/clients/run-java tests/clients/exchange-snapshots
	$(AM_V_at)! command -v gofmt >/dev/null || ! gofmt -l $(clients)/go | grep .

.PHONY: bench-clients exchange-snapshots lint-clients
