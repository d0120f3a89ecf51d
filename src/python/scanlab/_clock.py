"""The server's clock."""

from typing import TYPE_CHECKING

from ._values import Duration, Time, milliseconds, since_1970

if TYPE_CHECKING:
    from ._server import Server


class Clock:
    """Stamps and expires cells. It counts milliseconds since 1970, and starts on the wall clock."""

    def __init__(self, server: "Server") -> None:
        self._server = server

    def now(self) -> int:
        return int(self._server.step({"op": "clock"})["now"])

    def freeze(self, at: Time | None = None) -> None:
        """Stops it at this time, or where it stands. Writes then share a timestamp."""
        self._server.step({"op": "clock", "set": since_1970(at), "running": False})

    def advance(self, by: Duration) -> None:
        self._server.step({"op": "clock", "advance": milliseconds(by)})

    def run(self) -> None:
        """Lets it run on from where it stands."""
        self._server.step({"op": "clock", "running": True})
