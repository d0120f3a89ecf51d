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
        recording = server.step({"op": "record", "test_failed": True})
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(recording["scenario"], encoding="utf-8")
        file, small = (shlex.quote(str(self.path.with_suffix(end))) for end in (".jsonl", ".small.jsonl"))
        advice = f"To replay it: {_program()} replay --check {file}"
        if recording.get("blames_shaking"):
            advice += f"\nTo shrink it: {_program()} shrink {file} > {small}"
        return advice


def narrow(disturbances: list[object], fails_with: Callable[[list[object]], bool]) -> None:
    """Bisects for the shortest beginning that fails, and then tries ever longer ends of that."""
    deadline = time.monotonic() + _MOST_SECONDS
    passes, fails, ending = -1, len(disturbances), 1
    while passes + 1 < fails and time.monotonic() < deadline:
        length = 0 if passes < 0 else (passes + fails) // 2
        passes, fails = (passes, length) if fails_with(disturbances[:length]) else (length, fails)
    while ending < fails and time.monotonic() < deadline:
        ending = fails if fails_with(disturbances[fails - ending : fails]) else 2 * ending
