"""Python's values as steps write them, and back."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, timezone
from typing import TypeAlias

Bytes: TypeAlias = bytes | bytearray | memoryview | str
"""A row, column or value. Text stands for its UTF-8."""

Filter: TypeAlias = bytes | str | Sequence[object]
"""A string in HBase's filter language, or a tree such as ["PageFilter", 10]."""

Time: TypeAlias = int | datetime
Duration: TypeAlias = int | timedelta
Setting: TypeAlias = str | int | float | bool

_ESCAPES = [chr(byte) if 0x20 <= byte <= 0x7E and byte != 0x5C else f"\\x{byte:02X}" for byte in range(256)]
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def to_bytes(value: Bytes) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, (bytes, bytearray, memoryview)):
        return bytes(value)
    raise TypeError(f"expected bytes or str, not {type(value).__name__}")


def escape(value: Bytes) -> str:
    return to_bytes(value).decode("latin-1").translate(_ESCAPES)


def unescape(text: str) -> bytes:
    return text.encode().decode("unicode_escape").encode("latin-1") if "\\" in text else text.encode()


def escape_all(values: Iterable[Bytes]) -> list[str]:
    if isinstance(values, Bytes):
        raise TypeError(f"expected a list, not the single {values!r}")
    return [escape(value) for value in values]


def escape_filter(tree: object) -> object:
    if isinstance(tree, Bytes):
        return escape(tree)
    return [escape_filter(branch) for branch in tree] if isinstance(tree, Sequence) else tree


def milliseconds(duration: Duration | None) -> int | None:
    if isinstance(duration, datetime):
        raise TypeError(f"expected milliseconds or a timedelta, not the time {duration}")
    return duration // timedelta(milliseconds=1) if isinstance(duration, timedelta) else duration


def since_1970(time: Time | None) -> int | None:
    """A datetime without a zone is local, as everywhere in Python."""
    if isinstance(time, timedelta):
        raise TypeError(f"expected milliseconds since 1970 or a datetime, not the duration {time}")
    return milliseconds(time.astimezone(timezone.utc) - _EPOCH) if isinstance(time, datetime) else time


def time_range(bounds: tuple[Time, Time] | None) -> list[int | None] | None:
    return None if bounds is None else [since_1970(bound) for bound in bounds]
