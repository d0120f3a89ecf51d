"""Runs happybase's own tests, unchanged, from its source package."""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from serving import NotServing, serving

VERSION = "1.3.0"
TEST_COUNT = 25
PORT = 9090  # the tests cannot be given another
SKIPPED = 77

# The tests use this name without importing it.
CONFTEST = "import builtins, pytest\nbuiltins.assert_raises = pytest.raises\n"


def fetch_tests(directory):
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-binary", "happybase"]
    subprocess.run([*download, "--dest", directory, f"happybase=={VERSION}"], check=True)
    with tarfile.open(directory / f"happybase-{VERSION}.tar.gz") as package:
        tests = package.extractfile(f"happybase-{VERSION}/tests/test_api.py").read()
    (directory / "test_api.py").write_bytes(tests)
    (directory / "conftest.py").write_text(CONFTEST)


def run_tests(directory):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("HAPPYBASE_")}
    environment["HAPPYBASE_HOST"] = "127.0.0.1"  # "localhost" might be another server's ::1
    options = ["-q", "--junit-xml=report.xml", "-Werror::pytest.PytestUnhandledThreadExceptionWarning"]
    subprocess.run([sys.executable, "-m", "pytest", *options], cwd=directory, env=environment, check=True)
    totals = ElementTree.parse(directory / "report.xml").find("testsuite").attrib
    assert (int(totals["tests"]), int(totals["skipped"])) == (TEST_COUNT, 0), totals


def main():
    with tempfile.TemporaryDirectory() as directory:
        fetch_tests(Path(directory))
        try:
            with serving(PORT):
                run_tests(Path(directory))
        except NotServing as reason:
            if "in use" not in str(reason):
                raise
            print(f"skipped: happybase's tests need port {PORT}: {reason}")
            return SKIPPED
    return 0


if __name__ == "__main__":
    sys.exit(main())
