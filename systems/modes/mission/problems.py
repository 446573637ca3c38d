"""Finds out whether a mission can be won, by playing its triggers in any order that the level allows."""

from collections.abc import Iterator

from defilade.engine.errors import Problem, suggestion
from defilade.engine.importing.markup.names import PLAYER, USUAL_TEAMS
from defilade.engine.importing.markup.triggers import NONE
from defilade.engine.level import Level
from defilade.engine.navigation import PathStatus
from defilade.engine.parsing import name_key
from defilade.systems.modes.mission.script import ANY, Script, Trigger, paths
from defilade.systems.settings import Settings
from defilade.systems.world.ground import nearest_ground


def trigger_problems(level: Level, settings: Settings) -> Iterator[Problem]:
    """The importer has already named the targets that are missing."""
    script = Script(level, settings)
    marked = (marker.team for marker in script.spawns.values() if marker.team)
    setters = [PLAYER, ANY, NONE, *dict.fromkeys(map(name_key, (*settings.team_names, *marked)))]
    for trigger in script.triggers:
        if trigger.by not in (*setters, *USUAL_TEAMS):
            cure = suggestion(trigger.by, setters) or f" Use one of {', '.join(setters)}."
            yield _problem(level, trigger, f'has by = "{trigger.by}", which is nobody.{cure}')
    if script.has_a_winning_trigger:
        yield from _dead_ends(_Walkthrough(level, script, setters))


class _Walkthrough:
    """It is hopeful: no door is locked again, any enemy can be killed, and any prop can be got past."""

    def __init__(self, level: Level, script: Script, setters: list[str]) -> None:
        self.level, self.script, self.setters = level, script, setters
        self.fired: set[str] = set()
        self.spawned = {marker.path for marker in (*script.present, script.start) if marker}
        self._ground = level
        self._open: set[str] = set()  # the doors that have been unlocked, and the objects removed
        self._spread()
        while self.waiting and (ground := self.opened(self._open)).locked != self._ground.locked:
            self._ground = ground
            self._spread()
        if self.waiting and level.props:
            self._spread_past_props()

    @property
    def waiting(self) -> list[Trigger]:
        return [trigger for trigger in self.script.triggers if trigger.path not in self.fired]

    def opened(self, doors: set[str] | None, *, without_props: bool = False) -> Level:
        """The level with those doors unlocked, or with all of them."""
        level = self.level
        shut = (
            door for door in level.imported.fixtures.doors if doors is not None and door.path not in doors
        )
        gone = dict.fromkeys(level.props if without_props else ())
        return level.changed(gone, [door.node for door in shut if door.locked])

    def reaches(self, trigger: Trigger, ground: Level) -> bool:
        start, place = self.script.start, trigger.ground(ground)
        if not (trigger.needs_a_body and trigger.is_for_the_player):
            return trigger.by in self.setters
        if place is None or start is None:
            return place is not None
        return (
            ground.navmesh.path(nearest_ground(ground, start.position), place).status is PathStatus.COMPLETE
        )

    def unmet(self, trigger: Trigger) -> str:
        """Why its conditions never hold, if they do not."""
        for meant in trigger.after:
            if self.fired.isdisjoint(meant):
                return (
                    f'waits for "{meant[0]}", which never fires' if meant else "waits for a missing trigger"
                )
        for meant in trigger.cleared:
            if not meant or not self.spawned.issuperset(meant):
                return "waits for a wave that never spawns"
        return ""

    def _spread(self) -> None:
        while ready := [t for t in self.waiting if not self.unmet(t) and self.reaches(t, self._ground)]:
            for trigger in ready:
                self.fired.add(trigger.path)
                self.spawned.update(paths(trigger.spawn))
                self._open.update(paths((*trigger.open, *trigger.unlock, *trigger.remove)))

    def _spread_past_props(self) -> None:
        count = -1
        while self.waiting and count != len(self.fired):
            count, self._ground = len(self.fired), self.opened(self._open, without_props=True)
            self._spread()


def _dead_ends(walk: _Walkthrough) -> Iterator[Problem]:
    """Where bots find no path a player may still find one, so only a locked door or a loop is an error."""
    level, causes, is_certain = walk.level, {}, True
    for trigger in walk.waiting:
        if unmet := walk.unmet(trigger):
            causes[trigger.path] = f'{unmet}. Mend its "after" or its "cleared".'
        elif trigger.by not in walk.setters:
            causes[trigger.path] = f'is for "{trigger.by}", and nobody of that name spawns. Mend its "by".'
        elif walk.reaches(trigger, walk.opened(None)):
            causes[trigger.path] = (
                "is behind a locked door that no trigger opens in time. Unlock it with one."
            )
        else:
            is_certain = False
            causes[trigger.path] = (
                "has no walkable ground in it that a path leads to. Move it, or open a way."
            )
    for trigger in walk.waiting:
        if not trigger.win:
            yield _problem(level, trigger, f"never fires: it {causes[trigger.path]}")
    if all(not trigger.win or trigger.path in causes for trigger in walk.script.triggers):
        last = next(trigger for trigger in walk.waiting if trigger.win)
        message = f'{level.name}: the mission cannot be won: "{last.path}" {causes[last.path]}'
        yield Problem("error" if is_certain else "warning", message, last.path, last.marker.position)


def _problem(level: Level, trigger: Trigger, complaint: str) -> Problem:
    message = f'{level.name}: "{trigger.path}" {complaint}'
    return Problem("warning", message, trigger.path, trigger.marker.position)
