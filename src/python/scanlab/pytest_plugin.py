"""The fixtures `scanlab` and `hbase`, the markers `scanlab_settings` and `shake`, and failure reports."""

import os
import shlex
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
from _pytest.runner import runtestprotocol

from ._scenarios import SavedScenario, narrow
from ._server import Server
from ._values import Setting
from .errors import ScanLabError

if TYPE_CHECKING:
    import happybase

_SERVER = pytest.StashKey[Server]()
_SETTINGS = pytest.StashKey[dict[str, Setting]]()
_SAVED = pytest.StashKey[dict[str, str]]()  # by test, the advice on its scenario
_FAILURE = pytest.StashKey[
    tuple[type, SavedScenario, list[object]]
]()  # of a shaken run, with its disturbances
_TRIAL = pytest.StashKey[list[object]]()  # the disturbances of the run under way, in place of its seed
_SEED = "_scanlab_seed"
_SCANS_SHOWN = 20


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("scanlab").addoption(
        "--shake-seed",
        type=int,
        metavar="N",
        help="run each test that is marked `shake` once, with this seed",
    )
    parser.getgroup("scanlab").addoption(
        "--scanlab-scenarios",
        metavar="DIR",
        help="where to save what a failed test did, or `off`; by default in pytest's cache",
    )


def pytest_configure(config: pytest.Config) -> None:
    for marker in (
        "scanlab_settings(settings): give the test's server this dict of hbase-site.xml's settings",
        "shake(runs=20, seed=1): repeat the test under seeded disturbances of its scans, from this seed up",
    ):
        config.addinivalue_line("markers", marker)


def _seeds(runs: int = 20, seed: int = 1) -> range:
    """Never random, because each of pytest-xdist's workers must collect the same tests."""
    if runs < 1:
        raise ValueError("shake: runs must be at least 1")
    return range(seed, seed + runs)


def _marks_of_class(cls: type) -> list[pytest.Mark]:
    marks = vars(cls).get("pytestmark", [])
    marks = marks if isinstance(marks, list) else [marks]
    return [mark.mark if isinstance(mark, pytest.MarkDecorator) else mark for mark in marks]


def _marks_of_parameters(node: object) -> list[pytest.Mark]:
    return list(node.callspec.marks) if hasattr(node, "callspec") else []


def _markers(item: pytest.Item, name: str) -> list[pytest.Mark]:
    """The closest first. In pytest's own order a base class is ahead of its subclass, and a function of its
    parameters."""
    found = []
    for node in reversed(item.listchain()):
        if isinstance(node, pytest.Class):
            ahead = [mark for cls in node.obj.__mro__ for mark in _marks_of_class(cls)]
        else:
            ahead = _marks_of_parameters(node)
        found += [mark for mark in ahead + node.own_markers if mark.name == name]
    return found


def _settings_of(item: pytest.Item) -> dict[str, Setting]:
    settings: dict[str, Setting] = {}
    for marker in reversed(_markers(item, "scanlab_settings")):
        settings.update(*marker.args, **marker.kwargs)
    return settings


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    markers = _markers(metafunc.definition, "shake")
    if markers and _SEED in metafunc.fixturenames:
        seeds = _seeds(*markers[0].args, **markers[0].kwargs)
        if (chosen := metafunc.config.getoption("--shake-seed")) is not None:
            seeds = _seeds(1, chosen)
        metafunc.parametrize(_SEED, seeds, ids="seed{}".format)


def pytest_runtest_setup(item: pytest.Item) -> None:
    on_a_parameter = any(mark.name == "shake" for mark in _marks_of_parameters(item))
    if on_a_parameter or (item.get_closest_marker("shake") and _seed_of(item) is None):
        pytest.fail(
            "nothing would be shaken: `shake` is for a test function, not a unittest.TestCase or one "
            "pytest.param, that uses the fixture `scanlab` or `hbase`",
            pytrace=False,
        )


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Runs once the test has passed: until then, fixtures can be asked for and markers added."""
    pytest_runtest_setup(item)
    if _SETTINGS in item.stash:
        ignored = item.stash[_SETTINGS] != _settings_of(item)
    elif {"scanlab", "hbase"} & set(getattr(item, "fixturenames", ())):  # replaced by the user's own
        ignored = bool(_settings_of(item))
    else:  # a module or a class may well have tests that need no server
        ignored = any(mark.name == "scanlab_settings" for mark in item.own_markers)
    if ignored:
        pytest.fail(
            "the settings reached no server: `scanlab_settings` is for a test that uses the plugin's own "
            "fixture `scanlab` or `hbase`, and must be there before that starts",
            pytrace=False,
        )


def _seed_of(item: pytest.Item) -> object:
    return item.callspec.params.get(_SEED) if hasattr(item, "callspec") else None


@pytest.fixture
def _scanlab_seed() -> None:
    """A parameter takes its place in a shaken test."""


@pytest.fixture
def scanlab(request: pytest.FixtureRequest, _scanlab_seed: int | None) -> Iterator[Server]:
    """An empty HBase region server, for this test alone."""
    settings = request.node.stash[_SETTINGS] = _settings_of(request.node)
    with Server(settings) as server:
        if request.config.getoption("--scanlab-scenarios") != "off":
            server.step({"op": "record", "start": True})
        if _TRIAL in request.node.stash:
            server.step({"op": "shake", "only": request.node.stash[_TRIAL]})
        elif _scanlab_seed is not None:
            server.shake(_scanlab_seed)
        request.node.stash[_SERVER] = server
        yield server


@pytest.fixture
def hbase(scanlab: Server) -> Iterator["happybase.Connection"]:
    """A happybase.Connection to the `scanlab` fixture's server."""
    connection = scanlab.connect()
    yield connection
    connection.close()


def _sections(item: pytest.Item, server: Server, error: BaseException | None) -> Iterator[tuple[str, str]]:
    # Under happybase this exception's message is bytes, so str() fails and the traceback gives no reason.
    if type(error).__name__ == "TApplicationException":
        message = getattr(error, "message", None)
        if isinstance(message, bytes):
            yield "scanlab: Thrift's error", message.decode(errors="backslashreplace")
    if scans := server.scans()[-_SCANS_SHOWN:]:
        total = scans[-1].number
        title = "scanlab: scans" if total == len(scans) else f"scanlab: {len(scans)} of {total} scans"
        yield title, "\n".join(map(str, scans))
    seed, events, omitted = server.shaking()
    if seed is not None:
        lines = events or ["Nothing was disturbed."]
        if omitted:
            lines.append(f"And {omitted} more.")
        if seed == _seed_of(item):
            path = os.path.relpath(item.path, item.config.invocation_params.dir)
            test = shlex.quote(f"{path}::{item.nodeid.partition('::')[2]}")
            lines.append(f"To repeat it: pytest {test} --shake-seed={seed}")
        yield f"scanlab: shaken with seed {seed}", "\n".join(lines)


def _folder(config: pytest.Config) -> Path:
    if given := config.getoption("--scanlab-scenarios"):
        return config.invocation_params.dir / str(given)
    return (
        config.cache.mkdir("scanlab") if hasattr(config, "cache") else config.rootpath / "scanlab-scenarios"
    )


def _save(item: pytest.Item, server: Server, error: BaseException | None) -> str:
    """The seeds of a shaken test share the scenario of the first that fails."""
    seed, config = _seed_of(item), item.config
    has_trials = seed is not None and config.getoption("--shake-seed") is None
    name = item.nodeid.replace(f"seed{seed}", "shaken") if has_trials else item.nodeid
    saved = config.stash.setdefault(_SAVED, {})
    if has_trials and name in saved:
        return saved[name]
    try:
        # Each of pytest-xdist's workers has its own first.
        scenario = SavedScenario(_folder(config), name + os.environ.get("PYTEST_XDIST_WORKER", ""))
        saved[name] = scenario.write(server)
        if has_trials and error and not config.getoption("usepdb", False):
            made = server.step({"op": "shake", "list": True})["disturbances"]
            item.stash[_FAILURE] = type(error), scenario, made
    except (ScanLabError, OSError) as reason:
        return f"None was saved: {reason}"
    return saved[name]


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None, Any, None]:
    """After a seed's failure, runs the test again with fewer of its disturbances, unreported."""
    yield
    if _FAILURE not in item.stash:
        return

    def fails_with(only: list[object]) -> bool:
        item.stash[_TRIAL] = only
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
        return any(getattr(report, "scanlab_failed_alike", False) for report in reports)

    narrow(item.stash[_FAILURE][2], fails_with)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item, call: "pytest.CallInfo[None]") -> Generator[None, Any, None]:
    report = (yield).get_result()
    server = item.stash.get(_SERVER, None)
    if not report.failed or server is None:
        return
    error = call.excinfo.value if call.excinfo else None
    try:
        if _TRIAL in item.stash:
            kind, scenario, _ = item.stash[_FAILURE]
            report.scanlab_failed_alike = type(error) is kind and bool(scenario.write(server))
            return
        sections = list(_sections(item, server, error))
    except (ScanLabError, OSError):  # such as a closed server; raising here would end the whole run
        return
    if item.config.getoption("--scanlab-scenarios") != "off":
        sections.append(("scanlab: scenario", _save(item, server, error)))
    for title, text in sections:
        # Beside the traceback, it also reaches --junitxml and survives --show-capture=no.
        if hasattr(report.longrepr, "addsection"):
            report.longrepr.addsection(title, text)
        else:
            report.sections.append((title, text))
