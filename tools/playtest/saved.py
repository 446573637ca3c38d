"""The heat maps and findings of `playtest --json`, as the viewer reads them back."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.errors import InputError
from defilade.engine.files import read_error
from defilade.engine.overwriting import note_input
from defilade.engine.parsing import is_version
from defilade.engine.settings import with_values
from defilade.engine.tactical import TacticalMap
from defilade.engine.text import decode_text
from defilade.tools.playtest.findings import Finding

PLAYTEST_FORMAT = 1
HeatMap: TypeAlias = Literal["presence", "deaths", "kills", "contacts"]
HEAT_MAPS: tuple[HeatMap, ...] = get_args(HeatMap)

_DRAWN = ("kind", "message", "cure", "position", "severity", "node", "line", "area")  # of a finding's fields
_BLANK = Finding("", "", "", (0.0, 0.0, 0.0), 0.0)
_FARTHEST = 1e9  # that any number of a heat map may be from 0
_CURE = 'Save one with "defilade playtest LEVEL --json > FILE.json".'


@dataclass(frozen=True, slots=True, eq=False)
class SavedPlaytest:
    level: str  # its file's name
    findings: list[Finding]
    heat: dict[HeatMap, Floats]  # rows of x, y, z and weight


def heat_as_json(tactical: TacticalMap, places: Callable[[HeatMap], Floats]) -> dict[str, Any]:
    """Each map's total in each cell, of all the teams. `places` is as that of `Results`."""
    heat: dict[str, Any] = {"cell_size": tactical.cell_size}
    for name in HEAT_MAPS:
        rows = places(name)
        totals = np.bincount(tactical.cells_at(rows[:, 1:4]), rows[:, 4], len(tactical))
        heat[name] = np.column_stack([tactical.positions, totals])[totals > 0].round(2).tolist()
    return heat


def read_playtest(path: Path, level: str) -> SavedPlaytest:
    """Of a comparison, the version whose file is called `level`, or else the first."""
    note_input(path)
    try:
        if path.is_char_device() or path.is_block_device():
            raise ValueError(path)
        document = json.loads(decode_text(path.read_bytes()))
        if not is_version(document.get("format", PLAYTEST_FORMAT), PLAYTEST_FORMAT):
            raise InputError(f"{path}: its format is not {PLAYTEST_FORMAT}. Upgrade Defilade to read it.")
        if document["level"] != level and document.get("against", {}).get("level") == level:
            document = document["against"]
        listed = ({key: each[key] for key in _DRAWN} for each in document["findings"])
        findings = [with_values(_BLANK, fields, str(path)) for fields in listed]
        heat = {name: _rows(document["heat"][name]) for name in HEAT_MAPS}
    except OSError as error:
        raise read_error(path, error) from error
    except (ValueError, RecursionError, KeyError, TypeError, AttributeError, OverflowError):
        raise InputError(f"{path}: does not hold a playtest's heat maps and findings. {_CURE}") from None
    return SavedPlaytest(str(document["level"]), findings, heat)


def _rows(listed: list[list[float]]) -> Floats:
    rows = np.array(listed, np.float64).reshape(len(listed), 4)
    if not (np.abs(rows) < _FARTHEST).all():
        raise ValueError(listed)
    return rows[rows[:, 3] > 0]
