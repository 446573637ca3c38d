import os
import sys
import tempfile
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
SLOW = (
    "tests/engine/level/checks/test_report.py",
    "tests/levels/",
    "tests/scenarios/bomb/",
    "tests/scenarios/retake/",
    "tests/scenarios/squad/",
    "tests/systems/test_fairness.py",
    "tests/systems/test_match.py",
    "tests/tools/cli/",
    "tests/tools/playtest/",
    "tests/tools/soak/",
    "tests/tools/viewer/",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """The slow suites run when a path, `-m` or `-k` asks for them."""
    for item in items:
        if item.nodeid.startswith(SLOW):
            item.add_marker("slow")
    if not (config.option.file_or_dir or config.option.markexpr or config.option.keyword):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: left out of a plain run")
    # xdist's workers inherit the folder, and so share their bakes.
    if "DEFILADE_CACHE" not in os.environ:
        cache = tempfile.TemporaryDirectory(prefix="defilade-tests-")
        os.environ["DEFILADE_CACHE"] = cache.name
        config.add_cleanup(cache.cleanup)


@pytest.fixture
def shared():
    """The folder of other people's levels, which is no part of the project."""
    if not SHARED.is_dir():
        pytest.skip("there is no ../shared folder")
    return SHARED


@pytest.fixture
def pytester(pytester, monkeypatch):
    """It would forget every module imported meanwhile, and native ones cannot be imported twice."""

    def forget_its_own(_):
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(str(pytester.path)):
                del sys.modules[name]

    monkeypatch.setattr("_pytest.pytester.SysModulesSnapshot.restore", forget_its_own)
    return pytester
