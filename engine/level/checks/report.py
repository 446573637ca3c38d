"""Running every check on a level."""

import hashlib
import json
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from defilade.engine.errors import Problem, UnplayableLevel
from defilade.engine.importing import GeometrySummary, ImportedScene, import_scene
from defilade.engine.importing.markup.triggers import doors_that_triggers_open
from defilade.engine.importing.proportions import proportion_problems
from defilade.engine.level import Level, LevelSettings, build_level
from defilade.engine.level.cache import cache_key, read_bake, write_bake
from defilade.engine.level.checks.doorways import doorway_problems
from defilade.engine.level.checks.exploration import Comparison, Coverage, exploration_problems, explorer
from defilade.engine.level.checks.exploration.places import GroundProblem, missed_places
from defilade.engine.level.checks.floors import flipped_floor_problems
from defilade.engine.level.checks.left_out import left_out_problems
from defilade.engine.level.checks.links import link_problems
from defilade.engine.level.checks.markers import marker_problems
from defilade.engine.level.checks.steps import step_problems
from defilade.engine.level.checks.territory import Territory
from defilade.engine.navigation import NavMesh
from defilade.engine.navigation.bake.recast import Report

DEFAULTS = LevelSettings()


class PlayerOnly(NamedTuple):
    places: tuple[GroundProblem, ...]  # that the player reaches and bots do not, largest first
    finished: bool  # False if the work limit stopped the exploration


@dataclass(frozen=True, slots=True)
class LevelReport:
    imported: ImportedScene
    level: Level | None  # None if it cannot be baked
    problems: tuple[Problem, ...]
    coverage: Coverage | None = (
        None  # how much of the player's ground bots reach; None if it was not explored
    )
    player_only: tuple[GroundProblem, ...] = field(default=(), compare=False)  # if it was explored

    @property
    def geometry(self) -> GeometrySummary:
        return self.imported.geometry

    @property
    def cover_spots(self) -> int:
        return int(self.level.cover.active.sum()) if self.level else 0

    @property
    def play_area(self) -> float:
        """Square metres of ground that bots use."""
        return float(self.level.navmesh.polygons.size.sum()) if self.level else 0.0

    def as_json(self) -> dict[str, Any]:
        return {
            "geometry": asdict(self.geometry),
            "play_area": round(self.play_area, 1),
            "cover_spots": self.cover_spots,
            "coverage": self.coverage and {"share": round(self.coverage.share, 4), **asdict(self.coverage)},
            "markers": [
                {"kind": m.kind, "node": m.path, "label": m.label, "team": m.team, "position": m.position}
                for m in self.imported.markers
            ],
            "problems": [asdict(problem) for problem in self.problems],
        }


def check_level(
    source: Path | str | ImportedScene,
    settings: LevelSettings = DEFAULTS,
    scale: float = 1.0,
    *,
    progress: Report | None = None,
    explore: bool = True,
) -> LevelReport:
    """Import, bake and check. A file that cannot be read raises InputError. `scale` is for files.

    To `explore` the level with the player's mover takes seconds, or up to about a minute on a large one.
    """
    if not isinstance(source, ImportedScene):
        source = import_scene(source, scale=scale, blender=settings.blender or None)
    try:
        level = build_level(source, settings, progress=progress)
    except UnplayableLevel as error:
        causes = [p for p in _shape_problems(source, settings) if p.message not in str(error)]
        return LevelReport(source, None, (Problem("error", str(error)), *causes, *source.problems))
    territory = Territory(_opened_by_triggers(level))
    if not explore:
        return LevelReport(source, level, _problems(territory, None))
    comparison = Comparison(territory, progress or (lambda stage, share: None), explorer.MOST_TICKS)
    problems = _problems(territory, comparison)
    missed = _keep_missed(_missed_key(level, explorer.MOST_TICKS), comparison)
    return LevelReport(source, level, problems, comparison.coverage, missed.places)


def player_only_ground(level: Level, most_ticks: int, progress: Report) -> PlayerOnly:
    """Explore a loaded level. That takes many seconds, so the answer is kept with the bakes."""
    level = level.as_built or level
    if kept := read_bake(key := _missed_key(level, most_ticks)):
        places = tuple(
            (Problem(severity, message, node, position and tuple(position)), kept[f"ground {number}"])
            for number, (severity, message, node, position) in enumerate(json.loads(kept["problems"].item()))
        )
        return PlayerOnly(places, bool(kept["finished"]))
    return _keep_missed(key, Comparison(Territory(_opened_by_triggers(level)), progress, most_ticks))


def _keep_missed(key: str, comparison: Comparison) -> PlayerOnly:
    found, finished = tuple(missed_places(comparison)), comparison.coverage.finished
    arrays = {f"ground {number}": ground for number, (_, ground) in enumerate(found)}
    problems = np.array(json.dumps([astuple(problem) for problem, _ in found]))
    write_bake(key, arrays | {"problems": problems, "finished": np.array(finished)})
    return PlayerOnly(found, finished)


def _missed_key(level: Level, most_ticks: int) -> str:
    identity = (most_ticks, cache_key(level.imported, level.settings), level.imported.digest, level.name)
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:40]


def level_problems(level: Level) -> tuple[Problem, ...]:
    """The problems of a loaded level, those of its import and its bake included. It is not explored."""
    return _problems(Territory(_opened_by_triggers(level.as_built or level)), None)


def _opened_by_triggers(level: Level) -> Level:
    """A door that a trigger unlocks shuts nothing off."""
    doors = doors_that_triggers_open(level.markers, level.imported.fixtures)
    return level.changed({}, level.locked - doors) if doors & level.locked else level


def _problems(territory: Territory, comparison: Comparison | None) -> tuple[Problem, ...]:
    level = territory.level
    shapes = _shape_problems(level.imported, level.settings, level.navmesh)
    markers = list(marker_problems(territory))
    obstacles = [*doorway_problems(territory), *step_problems(territory)]
    places = list(left_out_problems(territory, obstacles))
    if comparison:
        places = exploration_problems(comparison, [*shapes, *markers, *obstacles], places)
    problems = (*shapes, *level.problems, *markers, *link_problems(territory), *obstacles, *places)
    return tuple(dict.fromkeys(problems))


def _shape_problems(
    imported: ImportedScene, settings: LevelSettings, played: NavMesh | None = None
) -> list[Problem]:
    """In a level on its side, half the walls look like flipped floors, so one cause is given at a time."""
    return proportion_problems(imported) or flipped_floor_problems(imported, settings.body, played)
