"""Each way of installing, into an empty environment. `make check-python-install` runs it in the build
directory, once it has made a source package. tests/portable tries the wheels."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2].resolve()
BUILT = Path("build/trial-wheel").resolve()

USERS_TEST = """
from scanlab import Server

def test_it(scanlab: Server, hbase) -> None:
    hbase.create_table("t", {"f": {}})
    hbase.table("t").put(b"r", {b"f:q": b"v"})
    assert scanlab.table("t").get("r") == {b"f:q": b"v"}
"""


class Environment:
    def __init__(self, directory):
        self.directory = directory
        self.venv = directory / "venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.venv], check=True)

    def run(self, *command, status=0, **variables):
        done = subprocess.run(
            command,
            cwd=self.directory,
            env={**os.environ, "PYTHONPATH": "", **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def install(self, what, **options):
        pip = [sys.executable, "-m", "pip", "--python", self.venv / "bin/python"]
        return self.run(*pip, "install", "--no-compile", what, "pytest", **options)

    def check_that_it_works(self):
        (self.directory / "test_user.py").write_text(USERS_TEST)
        assert "1 passed" in self.run(self.venv / "bin/pytest", "test_user.py")
        assert "cacheBlocks=false" in self.run(self.venv / "bin/scanlab", "lab", "pollution")
        assert list(self.venv.glob("lib/*/site-packages/scanlab/py.typed"))


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path)


def files_of(directory):
    """Not git's own, which local clones share as hard links and touch."""
    files = (path for path in directory.rglob("*") if not path.is_relative_to(directory / ".git"))
    return {path: path.lstat().st_mtime_ns for path in files if not path.is_dir()}


def test_a_source_package_installs(environment):
    (source_package,) = BUILT.glob("scanlab-*.tar.gz")
    environment.install(source_package)
    environment.check_that_it_works()


def test_a_checkout_installs_and_is_left_as_it_was(environment):
    before = files_of(CHECKOUT)
    environment.install(CHECKOUT)
    assert files_of(CHECKOUT) == before
    environment.check_that_it_works()


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="this is not a git repository")
def test_the_repository_installs(environment):
    environment.install(f"git+{CHECKOUT.as_uri()}")
    environment.check_that_it_works()


def test_a_source_package_names_the_package_that_is_missing(environment, tmp_path):
    pkg_config = tmp_path / "pkg-config"
    pkg_config.write_text('#!/bin/sh\ncase "$*" in *jansson*) exit 1 ;; esac\nexec pkg-config "$@"\n')
    pkg_config.chmod(0o755)
    (source_package,) = BUILT.glob("scanlab-*.tar.gz")
    output = environment.install(source_package, status=1, PKG_CONFIG=str(pkg_config))
    assert "libjansson-dev" in output
    assert "libzstd-dev" not in output and "Traceback" not in output
