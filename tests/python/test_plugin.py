"""The fixtures and markers, and what pytest says of a test that fails."""

import json
import re
import socket
import subprocess
from pathlib import Path

import happybase
import pytest

from scanlab import IllegalArgumentException, IOException

pytestmark = pytest.mark.scanlab_settings({"hfile.block.cache.memory.size": 1 << 20})

# The second test takes each result for a whole row, which holds until a reply ends within one.
SHAKEN = """
import pytest

@pytest.fixture
def wide(scanlab):
    table = scanlab.create_table("wide", ["f"])
    for row in range(10):
        table.put(f"r{row}", {f"f:{n}": "v" for n in range(10)})
    return table

@pytest.mark.shake
def test_sound(wide, hbase):
    assert [len(result) for result in wide.scan()] == [10] * 10
    assert [len(cells) for _, cells in hbase.table("wide").scan()] == [10] * 10

@pytest.mark.shake(runs=10, seed=100)
def test_buggy(wide):
    assert len(list(wide.scan(allow_partial=True))) == 10

def test_buggy_but_unshaken(wide):
    assert len(list(wide.scan(allow_partial=True))) == 10
"""


@pytest.fixture
def pytest_on(pytester):
    def run(source, *arguments):
        pytester.makepyfile(test_user=source)
        return pytester.runpytest_subprocess(*arguments)

    return run


@pytest.mark.parametrize("again", range(2))
def test_each_test_has_an_empty_server_behind_both_fixtures(scanlab, hbase, again):
    assert isinstance(hbase, happybase.Connection)
    assert hbase.tables() == []
    hbase.create_table("t", {"f": {}})
    hbase.table("t").put(b"r", {b"f:q": b"\xff"})
    assert scanlab.table("t").get("r") == {b"f:q": b"\xff"}


def test_more_clients_use_the_same_port(scanlab, hbase):
    scanlab.create_table("app_t", ["f"])
    assert scanlab.listen("thrift") == scanlab.listen("thrift", hbase.port) == hbase.port
    assert scanlab.connect(table_prefix="app", transport="framed", protocol="compact").tables() == [b"t"]


def test_a_door_opens_where_it_is_asked_or_says_why_not(scanlab):
    with socket.create_connection((scanlab.host, scanlab.listen("control"))) as control:
        control.sendall(b'{"op": "tables"}\n')
        assert json.loads(control.recv(100)) == {"tables": []}
    with pytest.raises(IOException, match="in use"):
        scanlab.listen("thrift", scanlab.listen("control"))
    for door, port in (("thrift", 2**32), ("rest", 0)):
        with pytest.raises(IllegalArgumentException):
            scanlab.listen(door, port)
    assert scanlab.listen("zookeeper") != scanlab.listen("rpc")


@pytest.mark.scanlab_settings({"hbase.client.scanner.caching": 2})
def test_a_tests_settings_add_to_its_modules(scanlab, ten):
    next(ten.scan())
    assert ten.counters("scans").rows_scanned == 2
    assert scanlab.cache.capacity() == 1 << 20


@pytest.mark.scanlab_settings({"hfile.block.cache.memory.size": "2m"})
def test_the_closest_setting_wins(scanlab):
    assert scanlab.cache.capacity() == 2 << 20


@pytest.mark.scanlab_settings({"hfile.block.cache.memory.size": "2m", "hbase.client.scanner.caching": 2})
@pytest.mark.shake(runs=1, seed=5)
class Base:
    pass


@pytest.mark.scanlab_settings({"hfile.block.cache.memory.size": "3m"})
@pytest.mark.shake(runs=1, seed=6)
class TestSubclass(Base):
    def test_its_markers_win_and_its_bases_settings_stay(self, scanlab, ten):
        assert scanlab.cache.capacity() == 3 << 20
        assert scanlab.shaking().seed == 6
        scanlab.stop_shaking()
        next(ten.scan())
        assert ten.counters("scans").rows_scanned == 2


@pytest.mark.scanlab_settings({"hfile.block.cache.memory.size": "2m"})
@pytest.mark.parametrize(
    "megabytes",
    [2, pytest.param(3, marks=pytest.mark.scanlab_settings({"hfile.block.cache.memory.size": "3m"}))],
)
def test_a_parameters_settings_win_over_its_functions(scanlab, megabytes):
    assert scanlab.cache.capacity() == megabytes << 20


def test_a_test_that_passed_without_its_markers_fails(pytest_on):
    result = pytest_on("""
        import pytest

        @pytest.mark.scanlab_settings({"a": 1})
        def test_without_a_server(): pass

        def test_too_late(scanlab, request):
            request.applymarker(pytest.mark.scanlab_settings({"a": 1}))

        @pytest.mark.scanlab_settings({"a": 1})
        class TestOwnFixture:
            @pytest.fixture
            def scanlab(self): pass

            def test_with_it(self, scanlab): pass

            def test_that_needs_no_server(self): pass

        def test_shaken_too_late(scanlab, request):
            request.applymarker(pytest.mark.shake)

        @pytest.mark.shake(runs=1)
        @pytest.mark.parametrize("n", [pytest.param(1, marks=pytest.mark.shake(runs=50))])
        def test_runs_of_a_parameter(scanlab, n): pass
    """)
    result.assert_outcomes(failed=4, errors=1, passed=1)
    result.stdout.fnmatch_lines(["the settings reached no server*"] * 3 + ["nothing would be shaken*"])


def test_a_failure_is_reported_with_its_scans(pytester, pytest_on):
    source = """
        def test_few(scanlab, hbase):
            scanlab.create_table("orders", ["f"]).put("b", {"f:q": "v"})
            list(hbase.table("orders").scan(row_start=b"a"))
            scanlab.explain_scans()
            assert list(scanlab.table("orders").scan(start="z", stop="a"))

        def test_many(scanlab):
            table = scanlab.create_table("t", ["f"])
            assert [row for _ in range(30) for row in table.scan()]

        def test_closed(scanlab):
            scanlab.close()
            assert False

        def test_refused(hbase):
            hbase.table("t").row(b"")

        def test_passing(scanlab):
            list(scanlab.create_table("unmentioned", ["f"]).scan())
    """
    result = pytest_on(source, "-rA", "--show-capture=no", "--junitxml=report.xml")
    result.assert_outcomes(failed=4, passed=1)
    result.stdout.fnmatch_lines(
        [
            "*- scanlab: scans -*",
            "Scan 1 of orders by 127.0.0.1:*, from 'a'",
            "  Counters(rpc_calls=1, regions_scanned=1, rows_scanned=1, *)",
            "Scan 2 of orders by local, from 'z', until 'a'",
            "  Warning (*",
            "*- scanlab: 20 of 30 scans -*",
            "Scan 30 of t by local",
            "*- scanlab: Thrift's error -*",
            "*getRowWithColumns: Row length is 0",
        ]
    )
    result.stdout.no_fnmatch_line("*of unmentioned*")
    assert "Scan 1 of orders" in (pytester.path / "report.xml").read_text()


def test_shaking_finds_a_bug_under_xdist_and_its_seed_repeats_it(pytester, pytest_on):
    first = pytest_on(SHAKEN, "-n2")
    outcomes = first.parseoutcomes()
    assert outcomes["failed"] + outcomes["passed"] == 31
    assert set(re.findall(r"^FAILED \S+::(\w+)", first.stdout.str(), re.M)) == {"test_buggy"}

    section = r"scanlab: shaken with seed (\d+) -*\n(.+?)\nTo repeat it: pytest '(\S+)' (--shake-seed=\1)\n"
    found = re.search(section, first.stdout.str(), re.S)
    assert 100 <= int(found[1]) < 110 and "wide" in found[2]
    again = pytester.runpytest_subprocess(found[3], found[4])
    again.assert_outcomes(failed=1)
    assert re.search(section, again.stdout.str(), re.S).groups() == found.groups()


PROGRAM = Path("scanlab").resolve()


def run_printed(result, label):
    arguments = re.search(rf"^To {label} it: \S+ (.*)", result.stdout.str(), re.M)[1]
    return subprocess.run(f"'{PROGRAM}' {arguments}", shell=True, capture_output=True, text=True, check=False)


def test_only_a_failure_leaves_a_scenario_and_it_holds_no_secret(pytester, pytest_on):
    source = """
        import pytest

        @pytest.mark.scanlab_settings({"fs.s3a.secret.key": "hunter2"})
        @pytest.mark.parametrize("rows", [1, 2])
        def test_it(hbase, rows):
            hbase.create_table("t", {"f": {}})
            hbase.table("t").put(b"r", {b"f:q": b"v"})
            assert len(list(hbase.table("t").scan())) == rows
    """
    pytest_on(source, "--scanlab-scenarios=off").stdout.no_fnmatch_line("*To replay*")
    assert list(pytester.path.rglob("*.jsonl")) == []
    result = pytest_on(source)
    [saved] = pytester.path.rglob("*.jsonl")
    assert "test_it_2" in saved.name and "hunter2" not in saved.read_text()
    replayed = run_printed(result, "replay")
    assert replayed.returncode == 0 and "answers are as expected" in replayed.stdout


def test_a_shaken_failure_shrinks_to_the_scan_that_breaks_the_code(pytester, pytest_on):
    source = """
        import pytest

        @pytest.mark.shake(runs=6)
        def test_it(scanlab, hbase):
            table = scanlab.create_table("t", ["f"])
            for row in range(50):
                table.put(f"r{row:02}", {"f:a": "v", "f:b": "v"})
            page = list(hbase.table("t").scan(filter="PageFilter(20)"))
            assert sum(map(len, table.scan(allow_partial=True))) == 100
            assert len(page) == 20
    """
    result = pytest_on(source, "--scanlab-scenarios", "it's here")
    assert sum(result.parseoutcomes().values()) == 6
    assert len(list(pytester.path.glob("it's here/*"))) == 1
    assert run_printed(result, "shrink").returncode == 0
    [small] = [path.read_text() for path in pytester.path.glob("it's here/*.small.jsonl")]
    assert "PageFilter" in small and "allow_partial" not in small and small.count("\n") <= 8


@pytest.mark.shake(runs=10)
def test_happybase_gets_the_same_rows_and_pieces_when_shaken(scanlab, hbase):
    hbase.create_table("t", {"f": {}})
    table = hbase.table("t")
    rows = [(b"r%d" % row, {b"f:%d" % n: b"v" for n in range(row + 1)}) for row in range(8)]
    for row, cells in rows:
        table.put(row, cells)
    pieces = [
        (row, dict(list(cells.items())[at : at + 3])) for row, cells in rows for at in range(0, len(cells), 3)
    ]
    assert list(table.scan(batch_size=3)) == rows
    assert list(table.scan(reverse=True)) == rows[::-1]
    assert list(table.scan(scan_batching=3)) == pieces
    assert scanlab.shaking().events


def test_shaking_finds_happybase_code_that_takes_a_page_filter_for_a_limit(scanlab, hbase, ten):
    def first_three():
        return len(list(hbase.table("t").scan(filter="PageFilter(3)")))

    assert first_three() == 3
    counts = set()
    for seed in range(10):
        scanlab.shake(seed)
        counts.add(first_three())
    assert max(counts) > 3


def test_a_marker_that_would_do_nothing_is_an_error(pytest_on):
    result = pytest_on("""
        import pytest, unittest

        @pytest.mark.shake
        def test_without_a_server(): pass

        @pytest.mark.shake
        @pytest.mark.usefixtures("scanlab")
        class Old(unittest.TestCase):
            def test_it(self): pass

        @pytest.mark.scanlab_settings({"hbase.client.scanner.caching": "many"})
        def test_with_a_bad_setting(scanlab): pass
    """)
    result.assert_outcomes(errors=3)
    result.stdout.fnmatch_lines(["nothing would be shaken*"] * 2 + ["*IllegalArgumentException*caching*"])
