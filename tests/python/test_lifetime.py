"""Closed servers and scanners raise. Whatever could crash is tried in a process of its own."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import pytest

from scanlab import IllegalStateException, Put

PRELUDE = """
import gc, os, signal, sys, threading
from scanlab import *

def loaded():
    table = Server().create_table("t", ["f"])
    table.batch(Put(f"r{n}", {"f:q": "v"}) for n in range(100))
    table.flush()
    table.server.listen("thrift")
    return table

def directories():
    return os.listdir(f"{os.environ['TMPDIR']}/scanlab-servers-{os.geteuid()}")

def collect():
    # While the thread of the last flush is collecting, gc.collect() does nothing.
    for thread in set(threading.enumerate()) - {threading.main_thread()}:
        thread.join()
    gc.collect()

def scan_until_closed(table, started):
    try:
        while True:
            for result in table.scan(caching=3):
                started.set()
    except IllegalStateException:
        pass
"""


@pytest.fixture
def survives(tmp_path):
    """Runs a program, which must end well, say nothing, and leave no server's directory."""

    def run(program):
        command = [sys.executable, "-X", "dev", "-Wignore:This process", "-c", PRELUDE + dedent(program)]
        environment = {**os.environ, "TMPDIR": str(tmp_path)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
        assert (done.returncode, done.stdout + done.stderr) == (0, "")
        assert list(tmp_path.glob("*/*")) == []

    return run


def test_everything_of_a_closed_server_raises(scanlab, ten):
    scanner = ten.scan()
    next(scanner)
    scanlab.listen("thrift")
    scanlab.close()
    assert scanlab.closed
    for use in (scanlab.tables, scanlab.clock.now, scanlab.connect, ten.scan, ten.flush, scanner.__next__):
        with pytest.raises(IllegalStateException, match="the server is closed"):
            use()
    scanner.close()
    scanlab.close()


def test_a_closed_scanner_raises_but_keeps_its_metrics(ten):
    with ten.scan(caching=4) as scanner:
        next(scanner)
    with pytest.raises(IllegalStateException, match="the scanner is closed"):
        next(scanner)
    scanner.close()
    assert scanner.metrics.rows_scanned == 4


def test_a_dropped_scanner_is_closed(ten):
    next(ten.scan(caching=1))
    assert ten.counters("scans").rpc_calls == 2


def test_threads_share_a_server_and_a_scanner(table):
    table.batch(Put(f"r{n:03}", {"f:q": "v"}) for n in range(500))
    scanner = table.scan(caching=7)
    with ThreadPoolExecutor(4) as pool:
        shares = list(pool.map(lambda _: [result.row for result in scanner], range(4)))
        counts = list(pool.map(lambda _: table.increment("n", {"f:n": 1})[b"f:n"], range(200)))
    assert sorted(sum(shares, [])) == [b"r%03d" % n for n in range(500)]
    assert sorted(counts) == list(range(1, 201))


def test_closing_under_other_threads(survives):
    survives("""
        for _ in range(20):
            table, started = loaded(), threading.Event()
            threads = [threading.Thread(target=scan_until_closed, args=(table, started)) for _ in range(3)]
            for thread in threads:
                thread.start()
            started.wait()
            threads.append(threading.Thread(target=table.server.close))
            threads[-1].start()
            table.server.close()
            for thread in threads:
                thread.join()
    """)


def test_closing_from_a_signal_handler(survives):
    survives("""
        for _ in range(50):
            table = loaded()
            signal.signal(signal.SIGALRM, lambda *_: table.server.close())
            signal.setitimer(signal.ITIMER_REAL, 0.002)
            scan_until_closed(table, threading.Event())
    """)


def test_ctrl_c_ends_a_long_step_and_the_server_goes_on(survives):
    survives("""
        table = loaded()
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        load = dict(op="load", table="t", prefix="r", rows=10**7, columns=["f:q"], value_bytes=1)
        try:
            table.server.step(load)
            sys.exit("the load was not interrupted")
        except KeyboardInterrupt:
            table.put("after", {"f:q": "v"})
        assert len(list(table.scan(limit=5))) == 5
    """)


def test_a_scanner_or_a_connection_keeps_its_server_alive(survives):
    survives("""
        scanner, connection = loaded().scan(caching=1), loaded().server.connect()
        collect()
        assert len(list(scanner)) == 100 and connection.tables() == [b"t"]
        del scanner, connection
        assert directories() == []
    """)


def test_garbage_in_cycles_is_collected_at_any_moment(survives):
    survives("""
        gc.set_threshold(1)
        for _ in range(20):
            table = loaded()
            for _ in range(10):
                cycle = [table, table.scan(caching=1)]
                cycle.append(cycle)
                next(cycle[1])
        del table, cycle
        collect()
        assert directories() == []
    """)


def test_exit_closes_a_server_that_is_still_in_use(survives):
    survives("""
        table, started = loaded(), threading.Event()
        scanner, connection = table.scan(caching=1), table.server.connect()
        next(scanner)
        threading.Thread(target=scan_until_closed, args=(table, started), daemon=True).start()
        started.wait()
    """)


def test_a_forked_child_is_refused_and_leaves_the_parents_server_alone(survives):
    survives("""
        import happybase
        table, started = loaded(), threading.Event()
        scanner, port = table.scan(caching=1), table.server.listen("thrift")
        next(scanner)
        busy = threading.Thread(target=scan_until_closed, args=(table, started), daemon=True)
        busy.start()
        started.wait()
        for _ in range(5):
            if child := os.fork():
                assert os.waitpid(child, 0)[1] == 0
                continue
            for use in (table.flush, scanner.__next__, table.server.connect):
                try:
                    sys.exit(f"no error, but {use()}")
                except IllegalStateException as error:
                    assert "forked" in str(error)
            assert happybase.Connection("127.0.0.1", port).tables() == [b"t"]
            assert loaded().exists("r1")
            scanner.close()
            table.server.close()
            sys.exit()
        assert len(directories()) == 1 and len(list(scanner)) == 99
        assert table.server.connect().tables() == [b"t"]
    """)
