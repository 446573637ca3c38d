"""What a level's markup says of its mission: the triggers, and who starts where."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from defilade.components.teams import TEAMS
from defilade.engine.arrays import Vec3
from defilade.engine.importing.markup.names import PLAYER, natural_order
from defilade.engine.importing.markup.triggers import NONE
from defilade.engine.importing.model import Marker
from defilade.engine.level import Level
from defilade.systems.settings import Settings
from defilade.systems.world.spawn_areas import team_of, team_sizes

PLAYERS_TEAM, ENEMY = TEAMS
ANY = "any"
_ONLY_TALK = {"by", "prompt", "after", "unless", "cleared", "delay", "repeat", "text"}

Names: TypeAlias = tuple[tuple[str, ...], ...]  # for each name that the author gave, the paths that it means


@dataclass(frozen=True, slots=True)
class Trigger:
    """A trigger marker, with its properties. The manual's page on missions says what each one means."""

    marker: Marker
    by: str = PLAYER
    prompt: str = ""
    after: Names = ()
    unless: Names = ()
    cleared: Names = ()
    delay: float = 0.0  # seconds
    repeat: bool = False
    open: Names = ()
    lock: Names = ()
    unlock: Names = ()
    remove: Names = ()
    spawn: Names = ()
    send: Names | str = ()
    objective: str = ""
    goal: Names = ()
    text: str = ""
    checkpoint: bool = False
    win: bool = False
    lose: bool = False

    @property
    def path(self) -> str:
        return self.marker.path

    @property
    def needs_a_body(self) -> bool:
        return self.by != NONE

    @property
    def is_for_the_player(self) -> bool:
        return self.by in (PLAYER, PLAYERS_TEAM, ANY)

    def follows(self, fired: Collection[str]) -> bool:
        """Whether each name in `after` means a trigger that has fired."""
        return all(any(path in fired for path in meant) for meant in self.after)

    def ground(self, level: Level) -> Vec3 | None:
        """Where a body can stand nearest to the middle of its box."""
        (x, y, z), (half_x, half_y, half_z) = self.marker.position, self.marker.extent or (0.0, 0.0, 0.0)
        body = level.settings.body
        reach, rise = max(half_x, half_y) + body.radius, half_z + body.height / 2
        return level.navmesh.nearest((x, y, z - body.height / 2), reach, rise)


def paths(names: Names) -> Iterator[str]:
    return (path for meant in names for path in meant)


class Script:
    def __init__(self, level: Level, settings: Settings) -> None:
        ordered = sorted(level.markers, key=lambda marker: natural_order(marker.path))
        self.triggers = [Trigger(marker, **marker.options) for marker in ordered if marker.kind == "trigger"]
        self.spawns = {marker.path: marker for marker in ordered if marker.kind == "spawn"}
        self._teams = settings.team_names
        in_waves = {path for trigger in self.triggers for path in paths(trigger.spawn)}
        present = [marker for marker in self.spawns.values() if marker.path not in in_waves]
        choices = [m for m in present if m.label.casefold() == PLAYER and m.team in (None, PLAYERS_TEAM)]
        choices += [m for team in (PLAYERS_TEAM, None) for m in present if team_of(m, self._teams) == team]
        self.start = next(iter(choices), None)  # the player's marker
        self.present = [marker for marker in present if marker is not self.start]
        # Red and blue have five bots unless told otherwise, which a level with spawn markers does not mean.
        marked = {*TEAMS, *map(self.team_at, self.spawns.values())} if self.spawns else ()
        self.unmarked_teams = {team: n for team, n in team_sizes(settings).items() if team not in marked}

    @property
    def has_a_winning_trigger(self) -> bool:
        return any(trigger.win for trigger in self.triggers)

    def matters(self, trigger: Trigger) -> bool:
        """Whether it does more than show a text, or another trigger waits for it."""
        is_awaited = any(trigger.path in paths(other.after) for other in self.triggers)
        return is_awaited or bool(trigger.marker.options.keys() - _ONLY_TALK)

    def team_at(self, marker: Marker) -> str:
        return PLAYERS_TEAM if marker is self.start else team_of(marker, self._teams) or ENEMY
