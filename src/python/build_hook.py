"""Puts the C library and the program into the wheel. They are compiled in a copy of the sources, unless
SCANLAB_BINARIES names a directory in which `make portable` has left them for one target."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.sdist import SdistBuilder

# The oldest systems are those that src/packaging/portable/build.mk compiles for.
PLATFORMS = {
    "linux-glibc-x86_64": "manylinux_2_17_x86_64",
    "linux-glibc-arm64": "manylinux_2_17_aarch64",
    "linux-musl-x86_64": "musllinux_1_2_x86_64",
    "linux-musl-arm64": "musllinux_1_2_aarch64",
    "macos-x86_64": "macosx_11_0_x86_64",
    "macos-arm64": "macosx_11_0_arm64",
}


def run(directory: Path | str, *command: str) -> None:
    if subprocess.run(command, cwd=directory, stdin=subprocess.DEVNULL).returncode != 0:
        raise SystemExit(f"scanlab: `{' '.join(command)}` failed")


def require_packages(root: str) -> None:
    command = ["sh", "src/packaging/packages", "missing", "autotools", "build"]
    if missing := subprocess.check_output(command, cwd=root, text=True):
        raise SystemExit(f"scanlab is compiled from source. Install these, then try again:\n{missing}")


def copy_sources(root: str, copy: Path) -> None:
    for file in SdistBuilder(root).recurse_included_files():
        target = copy / file.relative_path
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file.path, target)


def compile_into(prefix: Path, sources: Path) -> None:
    run(sources, "autoreconf", "--install")
    run(
        sources,
        "./configure",
        "--quiet",
        "--without-java",
        "--without-python",
        "--disable-dependency-tracking",
        f"--prefix={prefix}",
        f"--libdir={prefix}/lib",
        f"CFLAGS={os.environ.get('CFLAGS', '-O2')}",
    )
    # The copy may hold files that an earlier build in the checkout generated.
    run(sources, "make", "-s", "clean")
    run(sources, "make", "-s", f"-j{os.cpu_count() or 1}")
    run(sources, "make", "-s", "install-strip", "DESTDIR=")


class NativeBuild(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory(prefix="scanlab-")
        if given := os.environ.get("SCANLAB_BINARIES"):
            binaries = Path(given)
            library, program = binaries / "libscanlab.so", binaries / "scanlab"
            platform = PLATFORMS[binaries.name]
            build_data["extra_metadata"][str(binaries.parent / "sources/licenses")] = "licenses"
        else:
            require_packages(self.root)
            sources, prefix = Path(self.scratch.name, "sources"), Path(self.scratch.name, "prefix")
            copy_sources(self.root, sources)
            compile_into(prefix, sources)
            library, program = prefix / "lib/libscanlab.so", prefix / "bin/scanlab"
            platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")

        if version == "editable":
            shutil.copy(library, Path(self.root, "src/python/scanlab"))
        else:
            build_data["force_include"][str(library.resolve())] = "scanlab/libscanlab.so"
        build_data["shared_scripts"][str(program)] = "scanlab"
        build_data["pure_python"] = False
        # The library is called through ctypes, so one wheel serves every Python.
        build_data["tag"] = f"py3-none-{platform}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
