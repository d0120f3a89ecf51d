import pytest

from scanlab import Put


@pytest.fixture
def table(scanlab):
    return scanlab.create_table("t", {"f": {"VERSIONS": 5}, "g": {}})


@pytest.fixture
def ten(table):
    """The rows r0 to r9, each with its digit in f:n."""
    table.batch(Put(f"r{n}", {"f:n": str(n)}) for n in range(10))
    return table
