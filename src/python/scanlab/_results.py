"""What reads return."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ._values import Bytes, to_bytes, unescape


class Cell(NamedTuple):
    column: bytes
    timestamp: int
    value: bytes
    type: str = "Put"
    """Or, in a raw scan, Delete, DeleteColumn, DeleteFamily or DeleteFamilyVersion."""


@dataclass(frozen=True, eq=False)
class Result(Mapping[bytes, bytes]):
    """A row or a piece of one. As a mapping, it gives each column's newest value."""

    row: bytes
    cells: tuple[Cell, ...] = ()
    partial: bool = False
    """The row may have more cells."""
    cursor: bool = False
    """It has no cells, and says only how far the scan has got."""

    @cached_property
    def _newest(self) -> dict[bytes, bytes]:
        newest: dict[bytes, bytes] = {}
        for cell in self.cells:
            if cell.type == "Put":
                newest.setdefault(cell.column, cell.value)
        return newest

    def __getitem__(self, column: Bytes) -> bytes:
        return self._newest[to_bytes(column)]

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._newest)

    def __len__(self) -> int:
        return len(self._newest)

    def __bool__(self) -> bool:
        return bool(self.cells)

    def __eq__(self, other: object) -> bool:
        """Two results are compared in full; a result and a dict, by the newest values."""
        if not isinstance(other, Result):
            return super().__eq__(other)
        return all(getattr(self, name) == getattr(other, name) for name in self.__dataclass_fields__)


def read_results(answer: Mapping[str, Any]) -> list[Result]:
    return [
        Result(
            unescape(result["row"]),
            tuple(
                Cell(unescape(column), timestamp, unescape(value), *kind)
                for column, timestamp, value, *kind in result["cells"]
            ),
            partial="more" in result,
            cursor="cursor" in result,
        )
        for result in answer.get("results", ())
    ]
