"""A scan as an iterator."""

import threading
import uuid
import weakref
from collections import deque
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from ._counters import ScanMetrics, read_metrics
from ._results import Result, read_results
from .errors import IllegalStateException

if TYPE_CHECKING:
    from ._server import Server

_RESULTS_PER_STEP = 1000


class Scanner(Iterator[Result]):
    """Calls the server only when Java's ResultScanner would. Its end or a `with` block's closes it."""

    def __init__(self, server: "Server", scan: Mapping[str, object]) -> None:
        self._server = server
        self._name = uuid.uuid4().hex
        self._lock = threading.RLock()
        self._metrics: ScanMetrics | None = None
        self._closed = False
        self._ready: deque[Result] = deque()
        server.step({"op": "open", "scanner": self._name, **scan})
        self._abandon = weakref.finalize(self, server._handle.abandoned_scanners.append, self._name)

    def __next__(self) -> Result:
        self._server._handle.require_open()
        with self._lock:
            if self._closed:
                raise IllegalStateException("the scanner is closed")
            if not self._ready and self._abandon.peek():
                fetch = {"op": "next", "scanner": self._name, "n": _RESULTS_PER_STEP, "fetch_once": True}
                self._ready.extend(read_results(self._server.step(fetch)))
            if self._ready:
                return self._ready.popleft()
            self._finish()
        raise StopIteration

    def _finish(self) -> None:
        if self._abandon.detach():
            self._metrics = read_metrics(self._server.step({"op": "close", "scanner": self._name})["metrics"])

    @property
    def metrics(self) -> ScanMetrics:
        if self._metrics is None:
            raise IllegalStateException("a scanner has metrics once it is read to its end, or closed")
        return self._metrics

    def close(self) -> None:
        self._closed = True
        if not self._server.closed:
            with self._lock:
                self._finish()

    def __enter__(self) -> "Scanner":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
