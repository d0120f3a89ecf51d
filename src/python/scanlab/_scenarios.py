"""The scenario that a failed test leaves."""

import re
import shlex
import shutil
import sysconfig
import time
import zlib
from collections.abc import Callable
from pathlib import Path

from ._server import Server

_LONGEST_NAME = 150
_MOST_TRIALS = 40
_MOST_SECONDS = 60


def _program() -> str:
    """The wheel installs it beside Python, in a folder that need not be on the PATH."""
    own = shutil.which("scanlab", path=sysconfig.get_path("scripts"))
    return shlex.quote(own) if own and own != shutil.which("scanlab") else "scanlab"


class SavedScenario:
    def __init__(self, folder: Path, test: str) -> None:
        name = re.sub(r"[^\w.-]+", "_", test, flags=re.ASCII)[-_LONGEST_NAME:]
        self.path = folder / f"{name}-{zlib.crc32(ascii(test).encode()):08x}.jsonl"

    def write(self, server: Server) -> str:
        """Returns what to tell the user."""
        text = server.step({"op": "record", "test_failed": True})["scenario"]
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(text, encoding="utf-8")
        file, small = (shlex.quote(str(self.path.with_suffix(end))) for end in (".jsonl", ".small.jsonl"))
        advice = f"To replay it: {_program()} replay --check {file}"
        if '"expect":{"seed":null,"events":[]' in text:
            advice += f"\nTo shrink it: {_program()} shrink {file} > {small}"
        return advice


def narrow(needed: list[object], fails_with: Callable[[list[object]], bool]) -> None:
    """Tries the whole list of disturbances, then none, then leaves out ever shorter runs of them."""
    deadline, trials = time.monotonic() + _MOST_SECONDS, 1
    left_out = end = len(needed) if needed and fails_with(needed) else 0
    while end > 0 and trials < _MOST_TRIALS and time.monotonic() < deadline:
        trials += 1
        start = max(0, end - left_out)
        if fails_with(fewer := needed[:start] + needed[end:]):
            needed = fewer
        end = start
        if end == 0 or end == len(needed) <= left_out:  # the second would leave none, which has been tried
            end = len(needed) if left_out > 1 and len(needed) > 1 else 0
            left_out = (min(left_out, end) + 1) // 2
