"""Which bodies are drawn as characters: the nearest of those whose kind names a model."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from panda3d.core import NodePath

from defilade.engine.arrays import Vec3
from defilade.engine.errors import InputError, Problem
from defilade.systems.settings import Kind, Settings
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.characters.character import Character
from defilade.tools.viewer.characters.posing import Doings
from defilade.tools.viewer.moment import Moment
from defilade.tools.viewer.scene.figure_pose import BodyStates
from defilade.tools.viewer.scene.figures import is_seen_in_detail
from defilade.tools.viewer.scene.gun_model import gun_of, spec_of

__all__ = ["Cast", "model_problems"]

_MOST_VERTICES = 200_000  # that are bent for one picture, though the nearest few are drawn whatever they have
_FEWEST = 4


class Cast:
    def __init__(self, warn: Callable[[str], object], level_files: Sequence[str | Path] = ()) -> None:
        self.muzzles: dict[int, Vec3] = {}  # of the characters last drawn, by bot
        self._warn, self._level_files = warn, level_files
        self._settings: Settings | None = None
        self._loaded: dict[object, Character | None] = {}  # by what a kind says of its model
        self._of_kind: dict[str, Character] = {}

    def draw(
        self, bodies: BodyStates, moment: Moment, camera: Camera, settings: Settings
    ) -> tuple[NodePath, BodyStates]:
        """`bodies` come nearest first. Also returns those that are left to be drawn as figures."""
        root, roster = NodePath("characters"), moment.frame.roster
        self.muzzles = {}
        if settings is not self._settings:
            problems = self.load(settings)
            if problems:
                self._warn("\n".join(problems))
        if not self._of_kind:
            return root, bodies
        casting: dict[Character, list[int]] = {}
        is_left, vertices = np.ones(len(bodies), bool), 0
        for index in np.flatnonzero(is_seen_in_detail(bodies, camera)).tolist():
            if character := self._of_kind.get(roster.kinds[roster.row_of[bodies.ids[index]]]):
                vertices += character.vertex_count
                if vertices > _MOST_VERTICES and (~is_left).sum() >= _FEWEST:
                    break
                casting.setdefault(character, []).append(index)
                is_left[index] = False
        weapons = moment.frame.weapons
        for character, indices in casting.items():
            own = bodies.take(np.array(indices))
            bots = own.ids.tolist()
            rows = [roster.row_of[bot] for bot in bots]
            shot, hit, reloading = (
                np.array([moment.since(name, bot) for bot in bots])
                for name in ("shot", "hurt", "reload_started")
            )
            reload_times = [max(spec_of(settings, weapons[row]).reload_time, 1e-3) for row in rows]
            reloaded = np.where(own.reloading, np.minimum(reloading / reload_times, 1), 0)
            doings = Doings(moment.travel[rows], moment.leap[rows], shot, hit, reloaded)
            guns = [gun_of(settings, weapons[row]) if weapons[row] else None for row in rows]
            self.muzzles |= character.draw(root, own, doings, guns, moment.time)
        return root, bodies.take(is_left)

    def load(self, settings: Settings) -> list[str]:
        """All at once, so that none holds the match up when it comes into view. Returns any new faults."""
        self._settings, self._of_kind = settings, {}
        problems = []
        for name, kind in settings.kinds.items():
            if not kind.model:
                continue
            if (look := _look_of(kind)) not in self._loaded:
                try:
                    self._loaded[look] = loaded = Character(kind, f"kinds.{name}", self._level_files)
                    problems += loaded.problems
                except InputError as error:
                    self._loaded[look] = None
                    problems.append(f'"kinds.{name}.model": {error} Plain figures are drawn instead.')
            if character := self._loaded[look]:
                self._of_kind[name] = character
        return list(dict.fromkeys(problems))


def model_problems(settings: Settings, level_files: Sequence[str | Path]) -> list[Problem]:
    """What the viewer would say of the kinds' models."""
    return [Problem("warning", message) for message in Cast(print, level_files).load(settings)]


def _look_of(kind: Kind) -> object:
    return kind.model, kind.model_yaw, kind.hidden_meshes, kind.weapon_mesh, tuple(kind.animations.items())
