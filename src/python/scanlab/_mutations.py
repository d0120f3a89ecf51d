"""Changes to a row, and conditions on them."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeAlias

from ._values import (
    Bytes,
    Duration,
    Filter,
    Time,
    escape,
    escape_all,
    escape_filter,
    milliseconds,
    since_1970,
    time_range,
)
from .errors import IllegalArgumentException

# A mapping's key type is invariant, so Mapping[Bytes, ...] would refuse a dict[str, ...].
Values: TypeAlias = Mapping[str, Bytes] | Mapping[bytes, Bytes]
Amounts: TypeAlias = Mapping[str, int] | Mapping[bytes, int]


@dataclass(frozen=True)
class Put:
    row: Bytes
    values: Values
    _: KW_ONLY
    timestamp: Time | None = None
    ttl: Duration | None = None

    def _step(self) -> dict[str, object]:
        timestamp = since_1970(self.timestamp)
        cells = [[escape(column), timestamp, escape(value)] for column, value in self.values.items()]
        return {"op": "put", "row": escape(self.row), "cells": cells, "ttl": milliseconds(self.ttl)}


@dataclass(frozen=True)
class Delete:
    """Deletes these columns and families, or else the row, up to and including the timestamp.

    With `one_version` it deletes only the version at the timestamp, or else a column's newest.
    """

    row: Bytes
    columns: Iterable[Bytes] | None = None
    _: KW_ONLY
    timestamp: Time | None = None
    one_version: bool = False

    def __post_init__(self) -> None:
        # Kept as a tuple, so that a generator serves for a second use too.
        if self.columns is not None and not isinstance(self.columns, Bytes):
            object.__setattr__(self, "columns", tuple(self.columns))

    def _step(self) -> dict[str, object]:
        timestamp = since_1970(self.timestamp)
        step: dict[str, object] = {"op": "delete", "row": escape(self.row)}
        if self.columns is None and not self.one_version:
            return {**step, "ts": timestamp}
        columns = escape_all(() if self.columns is None else self.columns)
        if not columns:
            raise IllegalArgumentException("no column is named, so this would delete the whole row")
        of_column, of_family = (
            ("Delete", "DeleteFamilyVersion") if self.one_version else ("DeleteColumn", "DeleteFamily")
        )
        return {**step, "marks": [[at, timestamp, of_column if ":" in at else of_family] for at in columns]}


@dataclass(frozen=True)
class Increment:
    row: Bytes
    amounts: Amounts
    _: KW_ONLY
    ttl: Duration | None = None

    def _step(self) -> dict[str, object]:
        cells = [[escape(column), amount] for column, amount in self.amounts.items()]
        return {"op": "increment", "row": escape(self.row), "cells": cells, "ttl": milliseconds(self.ttl)}


@dataclass(frozen=True)
class Append:
    row: Bytes
    values: Values
    _: KW_ONLY
    ttl: Duration | None = None

    def _step(self) -> dict[str, object]:
        cells = [[escape(column), escape(value)] for column, value in self.values.items()]
        return {"op": "append", "row": escape(self.row), "cells": cells, "ttl": milliseconds(self.ttl)}


Mutation: TypeAlias = Put | Delete | Increment | Append


@dataclass(frozen=True)
class IfColumn:
    """Holds if `value compare newest`: HBase puts them that way round. None means absent or empty."""

    column: Bytes
    value: Bytes | None
    _: KW_ONLY
    compare: Literal["<", "<=", "=", "!=", ">=", ">"] = "="
    time_range: tuple[Time, Time] | None = None

    def _step(self) -> dict[str, object]:
        return {
            "column": escape(self.column),
            "value": None if self.value is None else escape(self.value),
            "compare": self.compare,
            "time_range": time_range(self.time_range),
        }


@dataclass(frozen=True)
class IfFilter:
    """Holds if the filter lets any cell of the row through."""

    filter: Filter
    _: KW_ONLY
    time_range: tuple[Time, Time] | None = None

    def _step(self) -> dict[str, object]:
        return {"filter": escape_filter(self.filter), "time_range": time_range(self.time_range)}
