"""The counters of a scan, a table or a server."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, get_args

from .errors import IllegalArgumentException

Traffic: TypeAlias = Literal["all", "gets", "scans", "other"]


@dataclass(frozen=True, kw_only=True, repr=False)
class ScanMetrics:
    """What HBase's client knows of a scan's cost."""

    rpc_calls: int = 0
    rpc_retries: int = 0
    not_serving_region_exception: int = 0
    regions_scanned: int = 0
    rows_scanned: int = 0
    rows_filtered: int = 0
    bytes_in_results: int = 0
    block_bytes_scanned: int = 0
    block_read_ops_count: int = 0
    bytes_read_from_fs: int = 0
    bytes_read_from_block_cache: int = 0
    bytes_read_from_memstore: int = 0

    def __repr__(self) -> str:
        counts = ", ".join(f"{name}={count}" for name, count in vars(self).items() if count)
        return f"{type(self).__name__}({counts})"


@dataclass(frozen=True, kw_only=True, repr=False)
class Counters(ScanMetrics):
    """What the server has counted. Subtract an earlier snapshot to see what happened in between."""

    # HBase's CacheStats
    hits: int = 0
    misses: int = 0
    index_hits: int = 0
    index_misses: int = 0
    bloom_hits: int = 0
    bloom_misses: int = 0
    evicted: int = 0
    blocks: int = 0
    # HBase's region metrics
    read_requests: int = 0
    write_requests: int = 0
    # scanlab's own
    results: int = 0
    heartbeats: int = 0
    blocks_lost: int = 0

    def __sub__(self, earlier: "Counters") -> "Counters":
        return Counters(**{name: count - getattr(earlier, name) for name, count in vars(self).items()})


def read_counters(counts: Mapping[str, int]) -> Counters:
    return Counters(**{name.lower(): count for name, count in counts.items()})


def read_traffic(answer: Mapping[str, Any], traffic: Traffic) -> Counters:
    if traffic not in get_args(Traffic):
        raise IllegalArgumentException(f"{traffic!r} is not one of {', '.join(get_args(Traffic))}")
    return read_counters(answer["counters"][traffic])


def read_metrics(counts: Mapping[str, int]) -> ScanMetrics:
    return ScanMetrics(**{name.lower(): count for name, count in counts.items()})
