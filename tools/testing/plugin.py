"""The pytest plugin: the `scenario` fixture, and the `seeds` and `control` marks.

The engine is imported only once a test uses the fixture.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from defilade.tools.testing.scenario import Scenario

_DEFAULT_SEEDS = 3
_UNRECORDED = pytest.StashKey[bool]()  # set while a test's body runs that can be run again
_SCENARIOS = pytest.StashKey["list[Scenario]"]()


@dataclass(frozen=True)
class _Run:
    """One run of a test. A control has the settings, or the options of `Match`, with which it must fail."""

    seed: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def control(self) -> str:
        # An object's repr holds its address, and xdist's workers must agree on every id.
        return ",".join([*(f"{key}={value}" for key, value in self.settings.items()), *self.options])

    def __str__(self) -> str:
        return f"seed{self.seed}" + (f"-control:{self.control}" if self.control else "")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("defilade")
    group.addoption("--defilade-seeds", type=int, metavar="N", help="run each scenario over seeds 1 to N")
    group.addoption(
        "--defilade-failures",
        default="defilade-failures",
        metavar="DIR",
        help="where a failed scenario's recording and picture go",
    )
    parser.addini(
        "defilade_rerun_to_record",
        "record nothing until a scenario fails, and then run its test again, which is faster",
        type="bool",
        default=False,
    )


def pytest_configure(config: pytest.Config) -> None:
    if (seeds := config.getoption("defilade_seeds")) is not None and seeds < 1:
        raise pytest.UsageError(f"--defilade-seeds cannot be {seeds}. Give 1 or more.")
    config.addinivalue_line("markers", "seeds(n): run this scenario over seeds 1 to n, or over those listed")
    config.addinivalue_line(
        "markers", "control(settings): run it again with these settings; its claim must then fail"
    )


@pytest.hookimpl(trylast=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "scenario" not in metafunc.fixturenames or not _is_ours(metafunc):
        return
    seeds = _seeds(metafunc)
    runs = [_Run(seed) for seed in seeds]
    for mark in metafunc.definition.iter_markers("control"):
        settings = mark.args[0] if mark.args else {}
        if not isinstance(settings, Mapping) or not (settings or mark.kwargs):
            pytest.fail('A control takes the settings to change: control({"red.cover": False}).', False)
        runs += [_Run(seed, settings, mark.kwargs) for seed in seeds]
    metafunc.parametrize("scenario", runs, indirect=True, ids=str)


def _seeds(metafunc: pytest.Metafunc) -> Sequence[int]:
    mark = metafunc.definition.get_closest_marker("seeds")
    marked = _DEFAULT_SEEDS if mark is None else mark.args[0] if len(mark.args) == 1 else mark.args
    wanted = metafunc.config.getoption("defilade_seeds") or marked
    seeds = list(range(1, wanted + 1) if isinstance(wanted, int) else wanted)
    if not seeds:
        pytest.fail("A scenario needs a seed. Give a count, seeds(5), or a list, seeds([4, 9]).", False)
    return seeds


def _is_ours(metafunc: pytest.Metafunc) -> bool:
    """A suite's own fixture or parameter of that name is left alone, unless it builds on this one."""
    if any("scenario" in call.params for call in metafunc._calls):
        return False
    for fixture in reversed(metafunc._arg2fixturedefs.get("scenario", ())):
        if getattr(fixture.func, "__module__", None) == __name__:
            return True
        if "scenario" not in fixture.argnames:
            break
    return False


@pytest.fixture
def scenario(request: pytest.FixtureRequest) -> Callable[..., Scenario]:
    """Call it with a level, a `Sketch` or a level's name; see `Scenario` for the rest."""
    from defilade.systems.settings.plugins import declared_by
    from defilade.tools.testing.scenario import Scenario

    given = getattr(request, "param", None)
    run = given if isinstance(given, _Run) else _Run(1)
    made: list[Scenario] = request.node.stash.setdefault(_SCENARIOS, [])
    folders = (request.path.parent, request.config.rootpath)

    def make(level: Any, settings: Mapping[str, Any] | None = None, **options: Any) -> Scenario:
        chosen = {"seed": run.seed, **(settings or {}), **run.settings}
        if "plugins" in run.options:  # a plugin that a control leaves out takes its settings with it
            gone = declared_by(options.get("plugins", ())).keys() - declared_by(run.options["plugins"]).keys()
            groups = tuple(f"plugin.{name}." for name in gone)
            chosen = {key: value for key, value in chosen.items() if not key.startswith(groups)}
        defaults = {
            "folders": folders,
            "record": not (run.control or request.node.stash.get(_UNRECORDED, False)),
        }
        made.append(Scenario(level, chosen, **{**defaults, **options, **run.options}))
        return made[-1]

    request.addfinalizer(made.clear)
    return make


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Generator[None, object, object]:
    run = getattr(getattr(pyfuncitem, "callspec", None), "params", {}).get("scenario")
    # A scenario that a fixture has made would carry on from the first run, and not start again.
    if pyfuncitem.stash.get(_SCENARIOS, None) == [] and pyfuncitem.config.getini("defilade_rerun_to_record"):
        pyfuncitem.stash.setdefault(_UNRECORDED, True)
    if not (isinstance(run, _Run) and run.control):
        return (yield)
    try:
        yield
    except pytest.xfail.Exception:
        raise
    except (AssertionError, pytest.fail.Exception) as error:
        from defilade.tools.testing.scenario import SET_UP_NOTE

        if SET_UP_NOTE not in getattr(error, "__notes__", ()):
            return True
        error.add_note(
            f"The control {run.control} must fail on the claim. "
            "Choose one that switches off only the behaviour claimed, or set up without that behaviour."
        )
        raise
    pytest.fail(
        f"The test passes with {run.control}, so it does not show what that switches off. "
        "Assert an outcome that needs the behaviour.",
        pytrace=False,
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and (scenarios := item.stash.get(_SCENARIOS, None)):
        from defilade.tools.testing.failure import explain_failure

        folder = item.config.rootpath / item.config.getoption("defilade_failures")
        failed = scenarios[-1]
        if item.stash.get(_UNRECORDED, False) and report.when == "call":
            failed = _recorded_again(item, scenarios)
        report.sections.append(("Defilade scenario", explain_failure(failed, item.nodeid, folder)))
    return report


def _recorded_again(item: pytest.Item, scenarios: list[Scenario]) -> Scenario:
    """The failed scenario with a recording, if a second run of the test comes to the same end."""
    first = scenarios[-1]
    item.stash[_UNRECORDED] = False
    with suppress(Exception, pytest.fail.Exception, pytest.skip.Exception):
        item.runtest()
    second = scenarios[-1]
    return second if (second.time, second.trails) == (first.time, first.trails) else first
