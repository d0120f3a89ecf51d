"""Writes and reads."""

from datetime import datetime, timedelta, timezone

import pytest

from scanlab import (
    Append,
    BadStep,
    Cell,
    Delete,
    IfColumn,
    IfFilter,
    IllegalArgumentException,
    Increment,
    NoSuchColumnFamilyException,
    Put,
    Result,
)

EVERY_BYTE = bytes(range(256))


def digits(results):
    return "".join(result["f:n"].decode() for result in results)


def timestamps(table):
    return [cell.timestamp for cell in table.get("r", versions=5).cells]


@pytest.fixture
def versions(table):
    for timestamp in (1, 2, 3):
        table.put("r", {"f:q": f"v{timestamp}"}, timestamp=timestamp)
    return table


@pytest.mark.parametrize("data", [EVERY_BYTE, rb"\x41", b"\\", rb"\n\u0041\N{DASH}", b"\0", b'":'])
def test_any_bytes_come_back_as_written(table, data):
    table.put(data, {b"f:" + data: data}, timestamp=7)
    expected = Result(data, (Cell(b"f:" + data, 7, data),))
    assert table.get(data, columns=[b"f:" + data]) == expected
    assert list(table.scan(prefix=data, filter=["ValueFilter", "=", b"binary:" + data])) == [expected]


def test_text_is_utf8_and_a_backslash_is_no_escape(table):
    table.put("é🙂", {"f:ü": r"\x41"})
    assert table.get(b"\xc3\xa9\xf0\x9f\x99\x82") == {b"f:\xc3\xbc": b"\\x41"}
    assert table.exists("é🙂", filter=r"ValueFilter(=, 'binary:\x41')")
    assert not table.exists("é🙂", filter="ValueFilter(=, 'binary:A')")


@pytest.mark.parametrize("value", [5, None, 1.5, ["a"]])
def test_a_value_that_is_not_bytes_or_text_is_refused(table, value):
    with pytest.raises(TypeError, match="expected bytes or str"):
        table.put("r", {"f:a": "fine", "f:q": value})
    assert not table.exists("r")


def test_one_name_is_not_taken_for_a_list_of_letters(scanlab, ten):
    for mistake in (
        lambda: ten.get("r1", columns="fg"),
        lambda: ten.get_many("r1"),
        lambda: ten.delete("r1", "f"),
        lambda: scanlab.create_table("u", "cf"),
    ):
        with pytest.raises(TypeError, match="expected a list"):
            mistake()


def test_an_absent_row_is_empty_and_false(ten):
    assert ten.get("none") == Result(b"none")
    assert not ten.get("none")
    assert digits(ten.get_many(["r7", "none", "r2"])) == "72"


def test_a_result_maps_columns_to_their_newest_values(versions):
    result = versions.get("r", versions=2)
    assert result.cells == (Cell(b"f:q", 3, b"v3"), Cell(b"f:q", 2, b"v2"))
    assert dict(result) == {b"f:q": b"v3"}
    assert "f:q" in result and result.get("f:other") is None
    assert result != versions.get("r")


def test_times_may_be_datetimes(table):
    at = datetime(2001, 9, 9, 1, 46, 40, 123999, tzinfo=timezone.utc)
    table.put("r", {"f:q": "v"}, timestamp=at)
    assert timestamps(table) == [1_000_000_000_123]
    assert not table.exists("r", time_range=(0, at))
    assert table.exists("r", time_range=(0, 1), family_time_ranges={"f": (at, at + timedelta(seconds=1))})


@pytest.mark.parametrize(
    ("columns", "options", "left"),
    [
        (None, {}, []),
        (None, {"timestamp": 1}, [3, 2]),
        (["f:q"], {}, []),
        (["f:q"], {"timestamp": 2}, [3]),
        (["f:q"], {"one_version": True}, [2, 1]),
        (["f:q"], {"timestamp": 2, "one_version": True}, [3, 1]),
        (["f"], {"timestamp": 2}, [3]),
        (["f"], {"timestamp": 2, "one_version": True}, [3, 1]),
        (["f:", "g"], {}, [3, 2, 1]),
    ],
)
def test_a_delete_covers_what_it_names(versions, columns, options, left):
    versions.delete("r", columns, **options)
    assert timestamps(versions) == left


@pytest.mark.parametrize("options", [{"columns": []}, {"one_version": True}])
def test_a_delete_of_no_columns_does_not_take_the_row(versions, options):
    with pytest.raises(IllegalArgumentException):
        versions.delete("r", **options)
    assert timestamps(versions) == [3, 2, 1]


def test_a_raw_scan_shows_markers_which_are_not_values(table):
    table.delete("r", ["f:q"], timestamp=4)
    (result,) = table.scan(raw=True)
    assert result.cells == (Cell(b"f:q", 4, b"", "DeleteColumn"),)
    assert result and dict(result) == {}


def test_increments_and_appends_return_the_new_values(table):
    table.batch([Increment("r", {"f:n": 2}), Append("r", {"f:s": "a"})])
    assert table.increment("r", {"f:n": -5}) == {b"f:n": -3}
    assert table.append("r", {"f:s": "b"}) == {b"f:s": b"ab"}


def test_a_number_that_does_not_fit_is_refused(table):
    with pytest.raises(BadStep):
        table.put("r", {"f:q": "v"}, timestamp=2**64 + 1)
    with pytest.raises(BadStep, match="32 bits"):
        table.scan(limit=2**32 + 1)


def test_mutate_row_is_all_or_none(ten):
    with pytest.raises(NoSuchColumnFamilyException):
        ten.mutate_row([Delete("r1"), Put("r1", {"nope:q": "v"})])
    assert ten.exists("r1")
    ten.mutate_row([Delete("r1", ["f"]), Put("r1", {"g:q": "v"})])
    assert ten.get("r1") == {b"g:q": b"v"}


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        (IfColumn("f:n", "5"), True),
        (IfColumn("f:n", "6"), False),
        (IfColumn("f:n", "4", compare="<"), True),
        (IfColumn("f:n", None), False),
        (IfColumn("f:n", None, time_range=(0, 1)), True),
        (IfFilter("ValueFilter(=, 'binary:5')"), True),
        (IfFilter("ValueFilter(=, 'binary:5')", time_range=(0, 1)), False),
    ],
)
def test_a_condition_decides_whether_a_row_changes(ten, condition, holds):
    assert ten.check_and_mutate(condition, [Put("r5", {"g:q": "v"})]) is holds
    assert ten.exists("r5", columns=["g"]) is holds


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"start": None, "filter": None}, "0123456789"),
        ({"start": "r2", "stop": b"r5"}, "234"),
        ({"start": "r2", "start_inclusive": False, "stop": "r5", "stop_inclusive": True}, "345"),
        ({"reversed": True, "limit": 3}, "987"),
        ({"columns": ["g"]}, ""),
        ({"filter": b"ValueFilter(>, 'binary:7')"}, "89"),
        ({"filter": ("OR", ["PrefixFilter", b"r1"], "PrefixFilter('r8')")}, "18"),
    ],
)
def test_a_scan_takes_its_options_as_keywords(ten, options, expected):
    assert digits(ten.scan(**options)) == expected


def test_a_misspelt_option_is_named(table):
    with pytest.raises(TypeError, match="'row_start'.*start, "):
        table.scan(row_start="a")
    with pytest.raises(TypeError, match="'limit'"):
        table.get("r", limit=1)


def test_pieces_of_a_row_say_that_more_may_follow(table):
    table.put("r", {"f:a": "1", "f:b": "2", "f:c": "3"})
    pieces = [(list(piece), piece.partial) for piece in table.scan(batch=2)]
    assert pieces == [([b"f:a", b"f:b"], True), ([b"f:c"], False)]


def test_a_scanner_fetches_no_more_than_it_is_asked_for(ten):
    scanner = ten.scan(caching=2)
    assert ten.counters("scans").rpc_calls == 0
    assert digits([next(scanner), next(scanner)]) == "01"
    assert ten.counters("scans").rows_scanned == 2
    assert digits(scanner) == "23456789"
    assert list(scanner) == []
