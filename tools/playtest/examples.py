"""The commands that open the viewer on a moment of a playtest's match, looking at a place."""

import enum
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from defilade.engine.arrays import Vec3
from defilade.engine.command_line import command_line
from defilade.engine.level import Level
from defilade.levels import shipped_levels
from defilade.systems import Settings
from defilade.tools.playtest.findings import Finding
from defilade.tools.playtest.findings.gathering import LEAD_IN
from defilade.tools.playtest.records import Death
from defilade.tools.playtest.variant import Variant, settings_of_match

_DRAWN = ("spawn_sightline", "long_sightline", "single_entrance")  # the viewer finds these for itself
_LONGEST_OPTIONS = 200  # characters, beyond which a settings file is named and not spelt out


def view_command(variant: Variant, seed: int, time: float, places: Sequence[Vec3]) -> str:
    """It carries every setting, and so gives the very match. Its paths start from the current folder."""
    settings = settings_of_match(variant.settings, seed, variant.rounds)
    options, scale = list(_options(variant, settings)), variant.level.imported.scale
    if variant.options and len(" ".join(options)) > _LONGEST_OPTIONS:
        options = [
            *variant.options,
            *["--set", f"first_start={settings.first_start}"] * bool(settings.starts),
        ]
    words = ["defilade", "view", level_argument(variant.level), *options]
    words += ["--scale", repr(scale)] * (scale != 1)
    words += ["--seed", str(seed), *(["--at", _number(time, 2)] if time > 0 else [])]
    for place in dict.fromkeys(",".join(_number(metres, 1) for metres in place) for place in places):
        words += ["--look-at", place]
    return command_line(words)


def finding_command(variant: Variant, finding: Finding) -> str:
    example, area = finding.example, finding.area
    places = list(finding.line) or [finding.position]
    if area and not finding.line:
        axis = max((0, 1), key=lambda i: max(p[i] for p in area) - min(p[i] for p in area))
        places += [end(area, key=lambda point: point[axis]) for end in (min, max)]
    seed, time = (example.seed, example.time) if example else (variant.settings.seed, 0.0)
    return view_command(variant, seed, time, places) + " --overlay findings" * (finding.kind in _DRAWN)


def death_command(variant: Variant, death: Death) -> str:
    places = [death.position, death.killer_position or death.position]
    return view_command(variant, death.seed, death.time - LEAD_IN, places)


def level_argument(level: Level) -> str:
    """A shipped level's name, or else its file's path: from the current folder, if it is in that."""
    path = next(iter(level.imported.sources), Path(level.name))
    if shipped_levels().get(path.stem) == path and not Path(path.stem).is_file():
        return path.stem
    with suppress(ValueError):
        path = path.relative_to(Path.cwd())
    return os.curdir + os.sep + str(path) if str(path).startswith("-") else str(path)


def _options(variant: Variant, settings: Settings) -> Iterator[str]:
    changes = settings.changes()
    changes.pop("seed", None)
    if "mode" in changes:
        yield from ("--mode", changes.pop("mode"))
    for plugin in changes.pop("plugins", ()):
        yield from ("--plugin", plugin)
    if variant.starts_file and changes.pop("starts", None):
        yield from ("--starts", variant.starts_file)
    for key, value in _less_team_defaults(settings, changes).items():
        yield from ("--set", f"{key}={_text(value)}")


def _less_team_defaults(settings: Settings, changes: dict[str, Any]) -> dict[str, Any]:
    """A further team needs only its size, and whatever differs from a new team's under these rules."""
    sizes = {f"teams.{name}.bots": team.bots for name, team in settings.teams.items()}
    fresh = Settings(rules=settings.rules).with_values(sizes).changes()
    return {
        key: value
        for key, value in changes.items()
        if key in sizes or not (key.startswith("teams.") and key in fresh and fresh[key] == value)
    }


def _text(value: Any) -> str:
    """As `--set` reads it."""
    if isinstance(value, tuple | list | set | frozenset):
        items = [_text(item) for item in value]
        return ";".join([*items, ""]) if any("," in item for item in items) else ",".join(items)
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, str):
        return value if value == value.strip().strip("\"'") else f'"{value}"'
    return str(value).lower()


def _number(value: float, decimals: int) -> str:
    return f"{round(value, decimals) + 0.0:.12g}"
