import os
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
