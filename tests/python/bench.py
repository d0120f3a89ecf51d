"""What a small test costs, from the set-up of its fixtures to their teardown, as pytest itself times it."""

import statistics
import sys
import time
from collections import defaultdict

import pytest

RUNS = 200
ROWS = [b"row-%03d" % n for n in range(100)]
pytestmark = pytest.mark.parametrize("run", range(RUNS))


def test_empty_test_without_fixtures(run):
    pass


def test_scanlab_fixture_with_100_puts(scanlab, run):
    table = scanlab.create_table("t", ["f"])
    for row in ROWS:
        table.put(row, {b"f:q": b"value"})
    assert [result.row for result in table.scan()] == ROWS


def test_hbase_fixture_with_a_batch_of_100(hbase, run):
    hbase.create_table("t", {"f": {}})
    table = hbase.table("t")
    with table.batch() as batch:
        for row in ROWS:
            batch.put(row, {b"f:q": b"value"})
    assert [row for row, _ in table.scan()] == ROWS


def test_hbase_fixture_with_100_puts(hbase, run):
    hbase.create_table("t", {"f": {}})
    table = hbase.table("t")
    for row in ROWS:
        table.put(row, {b"f:q": b"value"})
    assert [row for row, _ in table.scan()] == ROWS


def title(test):
    return test.removeprefix("test_").partition("[")[0].replace("_", " ")


def other_threads_time():
    return time.process_time() - time.thread_time()


class Timer:
    def __init__(self):
        self.milliseconds = defaultdict(lambda: defaultdict(list))
        self.serving = defaultdict(list)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        before = other_threads_time()
        yield
        self.serving[title(item.name)].append(max(0, other_threads_time() - before) * 1000)

    def pytest_runtest_logreport(self, report):
        self.milliseconds[title(report.head_line)][report.when].append(report.duration * 1000)
        if report.failed:
            print(report.longreprtext, file=sys.stderr)


def main():
    timer = Timer()
    status = pytest.main([__file__, "-x", "-p", "no:terminal"], plugins=[timer])
    if status != 0:
        return status
    print(f"A pytest test that creates a table, writes 100 rows and scans them: ms, median of {RUNS}")
    print(f"  {'':36}{'set-up':>10}{'test':>10}{'teardown':>10}{'in all':>10}{'serving':>10}")
    for name, phases in timer.milliseconds.items():
        columns = [*phases.values(), map(sum, zip(*phases.values(), strict=True)), timer.serving[name]]
        print(f"  {name:36}" + "".join(f"{statistics.median(times):10.2f}" for times in columns))
    print("Serving is the CPU time of the server's thread. The rest of a test of hbase is happybase's.")


if __name__ == "__main__":
    sys.exit(main())
