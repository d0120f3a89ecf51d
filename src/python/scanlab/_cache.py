"""The block cache."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from ._counters import Traffic

if TYPE_CHECKING:
    from ._server import Server


class CachedBlocks(NamedTuple):
    table: str | None
    """None for dropped tables."""
    cache: Literal["lru", "bucket"]
    priority: Literal["single", "multi", "memory"]
    blocks: int
    bytes: int


class Eviction(NamedTuple):
    """One table's traffic pushed out blocks that another's had brought in."""

    by_table: str | None
    by_traffic: Traffic
    by_scanner: int | None
    of_table: str | None
    of_traffic: Traffic
    blocks: int


class Cache:
    def __init__(self, server: "Server") -> None:
        self._server = server

    def capacity(self) -> int:
        """In bytes."""
        return int(self._server.step({"op": "describe_cache"})["capacity"])

    def blocks(self) -> dict[str, int]:
        """How many blocks each table has in it now."""
        return dict(self._server.step({"op": "describe_cache"})["tables"])

    def contents(self) -> list[CachedBlocks]:
        listed = self._server.step({"op": "cache_contents"})["contents"]
        return [CachedBlocks(*(row[name] for name in CachedBlocks._fields)) for row in listed]

    def evictions(self, *, reset: bool = False) -> list[Eviction]:
        """Since the start, or since the last call with `reset`."""
        return [
            Eviction(
                row["by"]["table"],
                row["by"]["traffic"],
                row["by"].get("scanner"),
                row["of"]["table"],
                row["of"]["traffic"],
                row["blocks"],
            )
            for row in self._server.step({"op": "evictions", "reset": reset})["evictions"]
        ]
