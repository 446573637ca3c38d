import os
import sys
import tempfile
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_configure(config):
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
