"""happybase against `scanlab serve`."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import happybase
import pytest
from Hbase_thrift import AlreadyExists  # importing happybase has made this module
from Hbase_thrift import IOError as HBaseIOError
from serving import serving
from thriftpy2.thrift import TApplicationException

PAIRS = [
    {"protocol": protocol, "transport": transport}
    for protocol, transport in itertools.product(["binary", "compact"], ["buffered", "framed"])
]


@pytest.fixture
def address():
    with serving() as port:
        yield {"host": "127.0.0.1", "port": port, "timeout": 60_000}


@pytest.fixture(params=PAIRS, ids=lambda pair: "-".join(pair.values()))
def connection(request, address):
    connection = happybase.Connection(**address, **request.param)
    connection.create_table("t", {"f": {}, "g": {"max_versions": 1, "in_memory": True}})
    yield connection
    connection.close()


def test_a_table_is_described_written_and_read(connection):
    table = connection.table("t")
    families = table.families()
    assert [(f["max_versions"], f["in_memory"]) for f in families.values()] == [(3, False), (1, True)]
    assert [(region["start_key"], region["end_key"]) for region in table.regions()] == [(b"", b"")]

    rows = [(b"r%03d" % i, {b"f:\xff": bytes([i]), b"g:": b""}) for i in range(100)]
    with table.batch(timestamp=5) as batch:
        for key, cells in rows:
            batch.put(key, cells)
    assert list(table.scan(batch_size=17)) == rows
    assert list(table.scan(reverse=True, limit=2, sorted_columns=True)) == rows[:-3:-1]
    assert table.rows([b"r007", b"none", b"r002"]) == [rows[7], rows[2]]
    assert table.cells(b"r001", b"f:\xff", include_timestamp=True) == [(b"\x01", 5)]
    assert table.counter_dec(b"counter", b"f:n", 2**40) == -(2**40)
    table.delete(b"r001")
    assert table.row(b"r001") == {}


def test_the_connection_survives_errors(connection):
    with pytest.raises(HBaseIOError, match="Filter Name Nope not supported"):
        list(connection.table("t").scan(filter="Nope()"))
    with pytest.raises(HBaseIOError, match="TableNotFoundException"):
        connection.table("none").row(b"r")
    with pytest.raises(AlreadyExists):
        connection.create_table("t", {"f": {}})
    with pytest.raises(TApplicationException) as refusal:
        connection.client.getRowOrBefore(b"t", b"r", b"f")
    assert refusal.value.message == b"Invalid method name: 'getRowOrBefore'"
    assert connection.tables() == [b"t"]


def test_a_large_request_arrives_in_pieces(connection):
    cells = {b"f:%d" % i: bytes([i % 256]) * 4000 for i in range(2000)}
    connection.table("t").put(b"r", cells)
    assert connection.table("t").row(b"r") == cells


@pytest.mark.parametrize("compat", happybase.connection.COMPAT_MODES)
def test_every_compatibility_mode_scans(address, compat):
    connection = happybase.Connection(**address, compat=compat)
    connection.create_table("t", {"f": {}})
    table = connection.table("t")
    for time, key in enumerate([b"a", b"b", b"c"]):
        table.put(key, {b"f:": key}, timestamp=time)

    def keys(**options):
        return b"".join(key for key, _ in table.scan(**options))

    assert [keys(), keys(row_stop=b"c"), keys(timestamp=1)] == [b"abc", b"ab", b"a"]
    assert keys(row_start=b"b", row_stop=b"z", timestamp=2) == b"b"


def test_pools_of_every_pair_share_the_port_and_lose_no_write(address):
    pools = [happybase.ConnectionPool(3, **address, **pair) for pair in PAIRS]
    with pools[0].connection() as connection:
        connection.create_table("t", {"f": {}})

    def count_and_write(turn):
        with pools[turn % len(pools)].connection() as connection:
            table = connection.table("t")
            key = b"r%03d" % turn
            table.put(key, {b"f:": key})
            assert list(table.scan(row_prefix=key)) == [(key, {b"f:": key})]
            return table.counter_inc(b"counter", b"f:")

    with ThreadPoolExecutor(16) as threads:
        assert sorted(threads.map(count_and_write, range(400))) == list(range(1, 401))
