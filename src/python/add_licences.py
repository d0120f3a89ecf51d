"""Adds to a repaired wheel the licences of the libraries that it carries, as Debian's packages give them."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from auditwheel.wheeltools import InWheel

LINKED_STATICALLY = ["libmruby.a"]
COMMON_LICENCES = Path("/usr/share/common-licenses")


def original_name(library: Path) -> str:
    """auditwheel adds a hash to the name, and `make python-wheel` has renamed expat."""
    return re.sub(r"(-own)?-[0-9a-f]{8}(?=\.so)", "", library.name)


def package_of(library: str) -> str:
    return subprocess.check_output(["dpkg-query", "--search", f"*/{library}"], text=True).partition(":")[0]


def copy_licence(package: str, directory: Path) -> None:
    notice = Path("/usr/share/doc", package, "copyright")
    directory.mkdir(parents=True, exist_ok=True)
    shutil.copy(notice, directory)
    # For the best-known licences, the notice has only a name, such as LGPL-2.1.
    words = re.findall(r"[\w.-]*\w", notice.read_text(encoding="utf-8"))
    for licence in COMMON_LICENCES.iterdir():
        if licence.name in words:
            shutil.copy(licence, directory)


def main(wheel: Path) -> None:
    with InWheel(wheel, wheel) as root:
        (licences,) = root.glob("*.dist-info/licenses")
        for library in [*map(original_name, root.glob("scanlab.libs/*")), *LINKED_STATICALLY]:
            copy_licence(package_of(library), licences / library.partition(".")[0])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
