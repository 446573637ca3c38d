"""Saves the whole match at a checkpoint, and puts it back without turning the match's clock back.

Ticks only ever go forwards, so traces and recordings run through a retry. To whatever was saved, it is as if
it had stood still meanwhile: memories are that much older, and reloads have finished.
"""

import json
import zlib
from dataclasses import dataclass
from typing import Any

from defilade.components import Grenades
from defilade.engine.plain_data import saved_as
from defilade.systems.arena import take_turns
from defilade.systems.modes.clock import Rounds
from defilade.systems.modes.mission.state import MissionState
from defilade.systems.signals import ActionPressed, RoundStarted

_LARGEST = 1 << 29  # bytes once unpacked, so that a small recording cannot fill the memory


@saved_as("Checkpoints")
@dataclass(slots=True)
class Checkpoints:
    """Each is a bake's digest and a saved world, as compressed JSON."""

    start: bytes = b""
    last: bytes = b""  # empty until a trigger has saved one
    retries: int = 0  # since the mission was last begun from the start


def snapshot(match: Any) -> bytes:
    """It leaves out the checkpoints themselves, and the position queries that are kept only to be shown."""
    world, minds = match.world, [bot.mind for bot in match.arena.rows]
    checkpoints, queries = world.resource(Checkpoints), [mind.query for mind in minds]
    try:
        world.set_resource(Checkpoints())
        for mind in minds:
            mind.query = None
        saved = match.save()
    finally:
        world.set_resource(checkpoints)
        for mind, query in zip(minds, queries, strict=True):
            mind.query = query
    return zlib.compress(json.dumps([saved["level"]["bake"], saved["world"]], separators=(",", ":")).encode())


def go_back(match: Any, checkpoint: bytes) -> None:
    """Call it where `snapshot` was called: at the end of a tick's input phase.

    The score, who is played by a person, and the random streams all carry on, so no two tries are the same.
    """
    world, arena, present = match.world, match.arena, match.save()
    bake, saved = json.loads(zlib.decompressobj().decompress(checkpoint, _LARGEST))
    lasting, pending = (world.resource(Checkpoints), world.resource(Rounds)), world.signals.pending
    tallies = [(side.state.kills, side.state.deaths, side.state.shots) for side in arena.sides]
    soldiers = {bot.id: bot.soldier for bot in arena.rows}
    saved |= {"tick": world.tick, "streams": present["world"]["streams"]}
    match.load(present | {"level": present["level"] | {"bake": bake}, "world": saved})
    for resource in lasting:
        world.set_resource(resource)
    # What the saved tick had emitted so far was heard after the save, so it has to be heard again.
    unheard = (each for each in world.signals.pending if not isinstance(each, RoundStarted | ActionPressed))
    world.signals.pending = [*pending, *unheard]
    world.resource(Grenades).flying.clear()
    for side, tally in zip(arena.sides, tallies, strict=True):
        side.state.kills, side.state.deaths, side.state.shots = tally
    for bot in arena.rows:
        now = soldiers.get(bot.id)
        bot.soldier.random = now.random if now else bot.soldier.random
        if bot.soldier.player != (is_played := bool(now and now.player)):
            match.take_over(bot, is_played)
    player = arena.bots[world.resource(MissionState).player]
    player.health.current = max(player.health.current, player.health.maximum)
    player.controls.reset("move", "fire", "jump", "use")
    player.reload()
    take_turns(world)
