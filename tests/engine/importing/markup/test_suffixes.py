import runpy
import sys
from itertools import product
from unittest.mock import MagicMock

import pytest

from defilade.engine.importing.blend import EXPORT_SCRIPT
from defilade.engine.importing.markup import names
from defilade.engine.importing.markup.names import suffixes

NAMES = {
    "Wall-colonly2": ["colonly"],
    "Wall_COLONLY_1": ["colonly"],
    "Wall-colonly 12.003": ["colonly"],
    "Wall-noimp_": ["noimp"],
    "Wall-navmesh-001": ["navmesh"],
    "Wall$colonly_north": ["colonly"],
    "Drum-convcol2-explosive.1": ["explosive", "convcol"],
    "Gate-door2": ["door"],
    "Rungs-colonly-ladder_3": ["ladder", "colonly"],
    "Cargo_lift": [],
    "Wall-colonly-2": [],
    "Wall-column": [],
    "Wall-colonly2b": [],
}


@pytest.mark.parametrize(("name", "expected"), NAMES.items())
def test_suffixes_follow_godots_rule(name, expected):
    assert suffixes(name) == expected


def test_the_blender_exporter_reads_suffixes_as_the_importer_does(monkeypatch):
    for module in ("bpy", "mathutils"):
        monkeypatch.setitem(sys.modules, module, MagicMock())
    exporter = runpy.run_path(str(EXPORT_SCRIPT))
    assert (exporter["_SUFFIX"], exporter["_DOLLAR_SUFFIX"]) == (names._SUFFIX, names._DOLLAR_SUFFIX)
    for name in map("".join, product(NAMES, ("", "-lift", "$col"))):
        assert exporter["suffixes"](name) == suffixes(name)
