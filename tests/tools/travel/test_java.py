#!/usr/bin/env python3
"""Runs printed JUnit tests and `scanlab confirm` on scanlab, or with ON_HBASE=1 on real HBase."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import unittest
from pathlib import Path

import scenarios
from scenarios import CREATE, NOW, PROGRAM, SOURCES, Case, hidden_put, page_after, put, result, scan

ON_HBASE = bool(os.environ.get("ON_HBASE"))
STAND_IN = [Path(f"src/java/target/scanlab{part}.jar").resolve() for part in ("-minicluster", "")]
BRIEF = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
OPENED = (
    "java.lang java.lang.reflect java.io java.nio java.util java.util.concurrent sun.nio.ch jdk.internal.misc"
)
DISTURBANCES = {
    "Lease": {"op": "expire_scanners"},
    "Reopen": {"op": "reopen", "table": "t"},
    "Split": {"op": "split", "table": "t", "row": "d"},
    "LostReply": {"op": "fault", "table": "t", "kind": "reply_lost"},
    "Moved": {"op": "fault", "table": "t", "kind": "region_moved"},
}


def hbase_jars():
    return Path("build/java/minicluster.classpath").read_text().strip()


def expiry():
    cell = ["f:a", NOW, "x"]
    increment = {"op": "increment", "table": "t", "row": "b", "cells": [["f:a", 65]]}
    counter = result("b", ["f:a", NOW, "\\x00" * 7 + "A"])
    steps = [
        CREATE,
        {**put("a", ["f:a", None, "x"]), "ttl": 5000},
        increment,
        scan(result("a", cell), counter),
    ]
    return [*steps, {"op": "clock", "advance": 6000}, scan(counter)]


def large():
    """More than one method and one string can hold."""
    rows = [result(f"r{n:04}", ["f:a", 5, "v" * 50]) for n in range(1500)]
    puts = [{"op": "put", **row} for row in rows]
    return [CREATE, {"op": "batch", "table": "t", "mutations": puts}, scan(*rows)]


class JUnit(Case):
    def outcomes(self, named):
        for name, steps in named.items():
            java = self.printed("junit", steps, "--class", name)
            self.assertNotRegex(java, r"import scanlab|scanlab\.[A-Z]")
            if name != "AsPrinted":
                java = java.replace(
                    "HBaseTestingUtility util = new HBaseTestingUtility",
                    "SharedCluster util = new SharedCluster",
                )
            (self.folder / f"{name}.java").write_text(java)
        (self.folder / "list").write_text("\n".join(named))
        sources = [*self.folder.glob("*.java"), SOURCES / "tests/tools/travel/SharedCluster.java"]
        javac = ["javac", *(f"-J{flag}" for flag in BRIEF), "--release", "8", "-nowarn", "-proc:none"]
        subprocess.run([*javac, "-cp", hbase_jars(), "-d", self.folder, *sources], check=True)

        path = [
            ".",
            SOURCES / "tests/java/example/src/test/resources",
            *([] if ON_HBASE else STAND_IN),
            hbase_jars(),
        ]
        flags = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED.split()]
        flags += ["-Dread.at.start=^hbase.server.scanner|scanner.timeout"] * ON_HBASE
        command = ["java", *BRIEF, *flags, "-cp", ":".join(map(str, path)), "SharedCluster", "list"]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr[-3000:])
        return dict(line.split(" ", 1) for line in run.stdout.splitlines())

    def test_a_test_passes_or_fails_at_the_line_where_its_scenario_does(self):
        counted = [CREATE, put("a", ["f:a", 5, "x"]), scan(result("a", ["f:a", 5, "x"]))]
        counted[2]["expect"]["metrics"] = {"ROWS_SCANNED": 2}
        cut = [CREATE, put("a", ["f:a", 5, "x"], ["f:b", 5, "y"])]
        cut += [scan(result("a", *cut[1]["cells"]), allow_partial=True, max_result_size=1)]
        two_servers = [{"op": "start", "config": {"scanlab.servers": 2}}]
        failing = {
            "AsPrinted": (hidden_put(), "line 4"),
            "Counted": (counted, "line 3 .*ROWS_SCANNED"),
            "Cut": (cut, "line 3 .*more"),
            "NoError": ([CREATE, {**scan(), "expect": {"error": "IOException"}}], "line 2 .*no error"),
            **{name: (page_after(step), "line 9 .*c: f:a") for name, step in DISTURBANCES.items()},
            "Move": (two_servers + page_after({"op": "move", "table": "t"}), "line 10 .*c: f:a"),
        }
        passing = {
            "Undisturbed": page_after(),
            "Awkward": scenarios.awkward(),
            "Recording": scenarios.recording(),
        }
        passing |= {"Expiry": expiry(), "Large": large()}
        for name in ["conditions", "batches", "families", "deltas"] + [
            "splits",
            "tables",
            "comparators",
        ] * ON_HBASE:
            passing[name.title()] = scenarios.verified(name)[0]

        outcomes = self.outcomes({name: steps for name, (steps, _) in failing.items()} | passing)
        for name, (_, message) in failing.items():
            self.assertRegex(outcomes[name], f"^failed: org.junit.ComparisonFailure: {message}", name)
        self.assertEqual({name: outcomes[name] for name in passing}, dict.fromkeys(passing, "passed"))


class Confirm(Case):
    @classmethod
    def setUpClass(cls):
        serve = [PROGRAM, "serve", "--port", "0", "--zk-port", "0", "--control-port", "0"]
        cls.server = subprocess.Popen(
            [SOURCES / "tests/clients/real-hbase"] if ON_HBASE else serve, stdout=subprocess.PIPE
        )
        cls.ports = json.loads(cls.server.stdout.readline())

    @classmethod
    def tearDownClass(cls):
        with cls.server:
            cls.server.terminate()

    def ask(self, **step):
        host, port = self.ports["control"].split(":")
        with socket.create_connection((host, int(port))) as control, control.makefile("rw") as lines:
            print(json.dumps(step), file=lines, flush=True)
            return json.loads(lines.readline())

    def holdings(self):
        """Real HBase cannot be asked in this way. There, a namespace that stays shows as a message."""
        return (
            [] if ON_HBASE else [self.ask(op=op) for op in ("namespaces", "tables", "snapshots", "switches")]
        )

    def confirm(self, steps, cluster=None):
        options = ["--cluster", cluster or self.ports["zookeeper"], "--classpath", hbase_jars()]
        environment = os.environ | {"JAVA_OPTS": " ".join(BRIEF), "TMPDIR": str(self.folder)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [PROGRAM, "confirm", *options, self.save(steps)], cwd=self.folder, env=environment, **pipes
        )

    def test_it_shows_the_differences_and_touches_nothing_else(self):
        if not ON_HBASE:
            self.ask(**CREATE)
            self.ask(op="snapshot", table="t", snapshot="kept")
        before = self.holdings()
        beyond = [
            {"op": "start"},
            {"op": "switch", "of": "balancer", "on": False},
            {"op": "create_namespace", "namespace": "n"},
            {**CREATE, "table": "n:t"},
            {"op": "snapshot", "table": "n:t", "snapshot": "kept"},
            {"op": "clone_snapshot", "table": "t", "snapshot": "kept"},
            {"op": "delete_snapshot", "snapshot": "kept"},
            {"op": "snapshot", "table": "t", "snapshot": "other"},
            {"op": "disable", "table": "t"},
        ]
        steps = hidden_put()
        for more in (expiry(), page_after(DISTURBANCES["Lease"]), scenarios.recording(), scenarios.awkward()):
            steps += [{"op": "start"}, *more]
        run = self.confirm(steps + beyond)
        output, errors = run.communicate()
        self.assertEqual((run.returncode, errors), (1, ""), output)
        self.assertEqual(re.findall(r"line (\d+): \w+ differs", output), ["4", "21"], output)
        self.assertIn(
            "  expected a: f:a/7=x\n  got      nothing\n  scanlab gives the same as the cluster\n", output
        )
        self.assertIn("line 11: scan is not compared: line 10: clock", output)
        self.assertIn("left out: switch", output)
        self.assertEqual(self.holdings(), before)
        self.assertEqual(list(self.folder.rglob("Cluster.*")), [])

    def test_it_tidies_up_when_it_is_interrupted(self):
        before = self.holdings()
        failing = hidden_put() + [{"op": "compact", "table": "t"}] * 60  # a second each
        # A background job ignores SIGINT, and so would its children.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        run = self.confirm(failing)
        self.assertTrue(any("differs" in line for line in run.stdout))
        run.send_signal(signal.SIGINT)
        self.assertEqual(run.communicate()[1], "scanlab: interrupted\n")
        self.assertEqual(run.returncode, 1)
        self.assertEqual(self.holdings(), before)

    @unittest.skipUnless(ON_HBASE, "it waits for 20 seconds")
    def test_it_gives_up_on_a_cluster_that_does_not_answer(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            run = self.confirm([CREATE], f"127.0.0.1:{silent.getsockname()[1]}")
            self.assertIn("no HBase answers at 127.0.0.1", run.communicate()[1])
        self.assertEqual(run.returncode, 1)


if __name__ == "__main__":
    if not STAND_IN[0].exists() and not ON_HBASE:
        sys.exit(77)
    unittest.main(verbosity=2)
