"""The keyword arguments of gets and scans. They are the fields of the steps, under the same names."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypedDict

from ._values import Bytes, Filter, Time, escape, escape_all, escape_filter, time_range


class GetOptions(TypedDict, total=False):
    columns: Iterable[Bytes] | None
    versions: int | None
    time_range: tuple[Time, Time] | None
    family_time_ranges: Mapping[str, tuple[Time, Time]] | None
    filter: Filter | None
    family_limit: int | None
    family_offset: int | None
    cache_blocks: bool | None
    load_on_demand: bool | None


class ScanOptions(GetOptions, total=False):
    start: Bytes | None
    start_inclusive: bool | None
    stop: Bytes | None
    stop_inclusive: bool | None
    prefix: Bytes | None
    reversed: bool | None
    raw: bool | None
    caching: int | None
    max_result_size: int | None
    batch: int | None
    allow_partial: bool | None
    limit: int | None
    read_type: Literal["DEFAULT", "PREAD", "STREAM"] | None
    need_cursor: bool | None
    id: Bytes | None


_WRITERS: dict[str, Callable[[Any], object]] = {
    "columns": escape_all,
    "time_range": time_range,
    "family_time_ranges": lambda ranges: {family: time_range(bounds) for family, bounds in ranges.items()},
    "filter": escape_filter,
    "start": escape,
    "stop": escape,
    "prefix": escape,
    "id": escape,
}


def fields(options: Mapping[str, object], kind: type[GetOptions]) -> dict[str, object]:
    for name in options.keys() - kind.__annotations__.keys():
        raise TypeError(f"unknown option {name!r}; there are {', '.join(kind.__annotations__)}")
    return {
        name: _WRITERS[name](value) if name in _WRITERS else value
        for name, value in options.items()
        if value is not None
    }
