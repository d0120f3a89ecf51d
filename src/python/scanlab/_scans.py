"""What scans did, and why."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ._counters import Counters, read_counters
from ._values import escape, unescape


class ScanWarning(NamedTuple):
    """About a scan that HBase accepts and people regret. The message says what to do instead."""

    table: str
    name: str
    message: str

    def __str__(self) -> str:
        return f"Warning ({self.name}) on {self.table}: {self.message}"


@dataclass(frozen=True)
class Explanation:
    """Print it for a table of the calls. Its dicts are those of a step's `explain`."""

    calls: list[dict[str, Any]]
    files: list[dict[str, Any]]
    blocks: dict[str, int]
    cells: dict[str, Any]
    rows: dict[str, int]
    bytes: dict[str, int]
    warnings: list[ScanWarning]
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class ScanRecord:
    """A scan by any client, open or finished, as the server saw it."""

    number: int
    client: str
    id: bytes
    table: str
    start: bytes
    start_inclusive: bool
    stop: bytes
    stop_inclusive: bool
    reversed: bool
    open: bool
    big: bool
    """It has read more blocks from files than the threshold."""
    error: str | None
    counters: Counters
    warnings: list[ScanWarning]
    explanation: Explanation | None

    def __str__(self) -> str:
        facts = [f"Scan {self.number} of {self.table} by {self.client}"]
        if self.id:
            facts.append(f"id '{escape(self.id)}'")
        if self.start:
            facts.append(f"{'from' if self.start_inclusive else 'after'} '{escape(self.start)}'")
        if self.stop:
            facts.append(f"{'through' if self.stop_inclusive else 'until'} '{escape(self.stop)}'")
        facts += [flag for flag in ("reversed", "open", "big") if getattr(self, flag)]
        if self.error:
            facts.append(f"failed with {self.error}")
        details = self.explanation.text.splitlines() if self.explanation else self.warnings
        return "\n  ".join(map(str, [", ".join(facts), self.counters, *details]))


def _read_warnings(table: str, answer: Mapping[str, Any]) -> list[ScanWarning]:
    return [ScanWarning(table, warning["name"], warning["message"]) for warning in answer["warnings"]]


def read_explanation(table: str, answer: Mapping[str, Any]) -> Explanation:
    parts = {name: answer["explain"][name] for name in ("calls", "files", "blocks", "cells", "rows", "bytes")}
    return Explanation(**parts, warnings=_read_warnings(table, answer), text=answer["text"])


def read_record(scan: Mapping[str, Any]) -> ScanRecord:
    table = unescape(scan["table"]).decode()
    return ScanRecord(
        number=scan["number"],
        client=scan["client"],
        id=unescape(scan["id"]),
        table=table,
        start=unescape(scan["start"]),
        start_inclusive=scan["start_inclusive"],
        stop=unescape(scan["stop"]),
        stop_inclusive=scan["stop_inclusive"],
        reversed=scan["reversed"],
        open=scan["open"],
        big=scan["big"],
        error=scan.get("error"),
        counters=read_counters(scan["counters"]),
        warnings=_read_warnings(table, scan),
        explanation=read_explanation(table, scan) if "explain" in scan else None,
    )
