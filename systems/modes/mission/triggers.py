"""Decides which triggers fire, and does what they say."""

from typing import Any

from defilade.components import NOBODY, Area, Door
from defilade.components.times import ROUNDING
from defilade.engine.arrays import Vec3
from defilade.engine.importing.markup.names import PLAYER
from defilade.engine.parsing import name_key
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.combat.hands import swing_for
from defilade.systems.modes.mission.cast import spawn_at
from defilade.systems.modes.mission.script import ANY, Names, Script, Trigger, paths
from defilade.systems.modes.mission.state import FAILED, WON, MissionState
from defilade.systems.signals import Triggered
from defilade.systems.world.ground import nearest_ground

_READING = (2.5, 0.06)  # seconds for which a text is shown, and more for each letter


def find_nodes(arena: Arena, script: Script) -> dict[str, int]:
    """The entities of the triggers and of what they name, which may later be moved in the tree or freed."""
    named = [trigger.path for trigger in script.triggers]
    for each in script.triggers:
        send = () if isinstance(each.send, str) else each.send
        named += paths((*each.open, *each.lock, *each.unlock, *each.remove, *each.goal, *send))
    return {path: arena.tree.get_node(f"Level/{path}").entity for path in named}


def is_ready(arena: Arena, state: MissionState, trigger: Trigger) -> bool:
    """Whether it waits for nothing but a body in its box."""
    return (
        (trigger.repeat or trigger.path not in state.fired)
        and trigger.path not in state.due
        and trigger.follows(state.fired)
        and not _is_called_off(state, trigger)
        and all(meant and all(_is_down(arena, state, path) for path in meant) for meant in trigger.cleared)
    )


def run_triggers(match: Any, script: Script) -> None:
    """A trigger that repeats fires each time that its conditions come true afresh."""
    arena, state = match.arena, match.world.resource(MissionState)
    held_before, state.held, state.prompt = state.held, set(), ""
    for trigger in script.triggers:
        inside = _inside(arena, state, trigger) if trigger.needs_a_body else []
        if trigger.path in state.due:
            state.held |= {trigger.path} & held_before if inside or not trigger.needs_a_body else set()
        elif (inside or not trigger.needs_a_body) and is_ready(arena, state, trigger):
            if trigger.prompt and trigger.needs_a_body:
                if any(bot.id == state.player and not bot.controls.use for bot in inside):
                    state.prompt = trigger.prompt
                inside = [bot for bot in inside if bot.controls.use]
            if inside or not trigger.needs_a_body:
                state.held.add(trigger.path)
                if trigger.path not in held_before:
                    state.due[trigger.path] = state.time + trigger.delay, inside[0].id if inside else None
        if trigger.path in state.due and _is_called_off(state, trigger):
            del state.due[trigger.path]
        elif trigger.path in state.due and state.due[trigger.path][0] <= state.time + ROUNDING:
            _fire(match, script, trigger, state.due.pop(trigger.path)[1])


def _is_called_off(state: MissionState, trigger: Trigger) -> bool:
    return any(path in state.fired for path in paths(trigger.unless))


def _is_down(arena: Arena, state: MissionState, marker: str) -> bool:
    """Whether a spawn marker's bot has come and died."""
    bot = arena.bots.get(state.spawned.get(marker, NOBODY))
    return marker in state.spawned and not (bot and bot.alive)


def _inside(arena: Arena, state: MissionState, trigger: Trigger) -> list[Bot]:
    """Those in its box who can set it off."""
    area = arena.world.try_get(state.nodes[trigger.path], Area)
    if area is None or not area.bodies:
        return []
    bots = (arena.bots[entity] for entity in area.bodies if entity in arena.bots)
    if trigger.by == PLAYER:
        return [bot for bot in bots if bot.id == state.player]
    return [bot for bot in bots if trigger.by in (ANY, name_key(bot.team))]


def _fire(match: Any, script: Script, trigger: Trigger, by: int | None) -> None:
    arena, state = match.arena, match.world.resource(MissionState)
    if trigger.path not in state.fired:
        state.advanced_at = state.time
    state.fired[trigger.path] = state.fired.get(trigger.path, 0) + 1
    arena.world.emit(Triggered(by, f"Level/{trigger.path}"))
    _work_doors(arena, state, trigger)
    _spawn_wave(match, script, trigger)
    for entity in _entities(arena, state, trigger.remove):
        arena.world.queue_free(entity)
    if trigger.objective:
        state.objective, state.objective_at = trigger.objective, state.time
    if trigger.objective or trigger.goal:
        state.goal = next(iter(_entities(arena, state, trigger.goal)), NOBODY)
    state.wants_checkpoint |= trigger.checkpoint
    if trigger.win or trigger.lose:
        if not state.ending:
            state.ending, state.last_words = FAILED if trigger.lose else WON, trigger.text
    elif trigger.text:
        others = [message for message in state.messages if message[0] != trigger.text]
        state.messages = [*others, (trigger.text, state.time + _READING[0] + _READING[1] * len(trigger.text))]


def _entities(arena: Arena, state: MissionState, names: Names) -> list[int]:
    return [state.nodes[path] for path in paths(names) if arena.world.exists(state.nodes[path])]


def _work_doors(arena: Arena, state: MissionState, trigger: Trigger) -> None:
    """A door that is opened swings away from the player."""
    opened, locked = set(paths(trigger.open)), set(paths(trigger.lock))
    named = opened | locked | set(paths(trigger.unlock))
    placed = {doorway.node: doorway for doorway in arena.level.doors}
    for doorway in (placed.get(each.node, each) for each in arena.built.imported.fixtures.doors):
        if doorway.path in named and (door := arena.world.try_get(state.nodes[doorway.path], Door)):
            door.locked = doorway.path in locked
            if doorway.path in opened:
                door.open = True
                if not door.ajar and state.player in arena.bots:
                    door.swing = swing_for(arena.bots[state.player], doorway)


def _spawn_wave(match: Any, script: Script, trigger: Trigger) -> None:
    """A marker has one bot at a time, so a wave that comes again replaces only its dead."""
    arena, state = match.arena, match.world.resource(MissionState)
    for path in dict.fromkeys(paths(trigger.spawn)):
        if _is_down(arena, state, path):
            arena.world.queue_free(state.spawned.pop(path))
        if path not in state.spawned:
            spawn_at(match, script, script.spawns[path], _destination(arena, state, trigger))


def _destination(arena: Arena, state: MissionState, trigger: Trigger) -> Vec3 | None:
    """The place that a wave is told to attack. It is not told where anyone is."""
    if isinstance(trigger.send, str):
        return None
    for entity in _entities(arena, state, trigger.send):
        return nearest_ground(arena.level, arena.tree.node(entity).global_position)
    return trigger.ground(arena.level) or nearest_ground(arena.level, trigger.marker.position)
