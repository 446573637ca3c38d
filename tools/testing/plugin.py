"""The pytest plugin: the `scenario` fixture, and the `seeds` and `control` marks.

The engine is imported only once a test uses the fixture.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from defilade.tools.testing.scenario import Scenario

_DEFAULT_SEEDS = 3
_SCENARIOS = pytest.StashKey["list[Scenario]"]()


@dataclass(frozen=True)
class _Run:
    seed: int
    control: Mapping[str, Any] = field(default_factory=dict)  # the settings under which the test must fail

    def __str__(self) -> str:
        changes = ",".join(f"{key}={value}" for key, value in self.control.items())
        return f"seed{self.seed}" + (f"-control:{changes}" if changes else "")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("defilade")
    group.addoption("--defilade-seeds", type=int, metavar="N", help="run each scenario over seeds 1 to N")
    group.addoption(
        "--defilade-failures",
        default="defilade-failures",
        metavar="DIR",
        help="where a failed scenario's recording and picture go",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "seeds(n): run this scenario over seeds 1 to n, or over those listed")
    config.addinivalue_line(
        "markers", "control(settings): run it again with these settings; it must then fail"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "scenario" not in metafunc.fixturenames or _is_shadowed(metafunc):
        return
    mark = metafunc.definition.get_closest_marker("seeds")
    wanted = metafunc.config.getoption("defilade_seeds") or (mark.args[0] if mark else _DEFAULT_SEEDS)
    seeds = range(1, wanted + 1) if isinstance(wanted, int) else wanted
    controls = [mark.args[0] for mark in metafunc.definition.iter_markers("control")]
    runs = [_Run(seed, control) for control in ({}, *controls) for seed in seeds]
    metafunc.parametrize("scenario", runs, indirect=True, ids=str)


def _is_shadowed(metafunc: pytest.Metafunc) -> bool:
    """A suite may have its own fixture or parameter of that name, and must be left alone."""
    for mark in metafunc.definition.iter_markers("parametrize"):
        names = mark.args[0] if mark.args else mark.kwargs["argnames"]
        if "scenario" in (names.replace(",", " ").split() if isinstance(names, str) else names):
            return True
    fixtures = metafunc._arg2fixturedefs.get("scenario", ())
    return not fixtures or fixtures[-1].func.__module__ != __name__


@pytest.fixture
def scenario(request: pytest.FixtureRequest) -> Callable[..., Scenario]:
    """Call it with a level, a `Sketch` or a level's name; see `Scenario` for the rest."""
    from defilade.tools.testing.scenario import Scenario

    run = getattr(request, "param", _Run(1))
    made = request.node.stash.setdefault(_SCENARIOS, [])
    folders = (request.path.parent, request.config.rootpath)

    def make(level: Any, settings: Mapping[str, Any] | None = None, **options: Any) -> Scenario:
        made.append(
            Scenario(level, {"seed": run.seed, **(settings or {}), **run.control}, folders=folders, **options)
        )
        return made[-1]

    request.addfinalizer(made.clear)
    return make


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, object, object]:
    run = getattr(getattr(pyfuncitem, "callspec", None), "params", {}).get("scenario")
    if not (isinstance(run, _Run) and run.control):
        return (yield)
    try:
        yield
    except AssertionError:
        return True
    pytest.fail(
        f"The test passes with {dict(run.control)}, so it does not show what that switches off. "
        "Assert an outcome that needs the behaviour.",
        pytrace=False,
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call" and report.failed and (scenarios := item.stash.get(_SCENARIOS, None)):
        from defilade.tools.testing.failure import explain_failure

        folder = item.config.rootpath / Path(item.config.getoption("defilade_failures"))
        report.sections.append(("Defilade scenario", explain_failure(scenarios[-1], item.nodeid, folder)))
    return report
