"""Runs each `AudioStreamPlayer3D`'s clock, and lets bots hear it. Only the viewer makes a real sound."""

from contextlib import suppress
from typing import NamedTuple

from defilade.components import AudioStreamPlayer3D
from defilade.engine.arrays import Vec3
from defilade.engine.audio.clips import Clip, load_clip
from defilade.engine.errors import InputError, Problem
from defilade.engine.level import Level
from defilade.engine.scene_tree import Node
from defilade.engine.settings import settable_fields, with_values
from defilade.engine.vectors import as_vec3
from defilade.engine.world import World
from defilade.systems.arena import Arena
from defilade.systems.perception.hearing import let_bots_hear
from defilade.systems.settings import Settings
from defilade.systems.signals import SoundFinished


class PlayingSound(NamedTuple):
    """An `AudioStreamPlayer3D`, as a frame holds it."""

    entity: int
    stream: str
    position: Vec3
    began: int  # the tick
    loop: bool
    max_distance: float
    volume_db: float
    pitch_scale: float

    @classmethod
    def from_fact(cls, fact: list[object]) -> "PlayingSound":
        kinds = (int, str, as_vec3, int, bool, float, float, float)
        return cls(*(kind(value) for kind, value in zip(kinds, fact, strict=True)))  # type: ignore[operator]


def clip_for(name: str, loop: bool, level: Level, settings: Settings) -> tuple[Clip, str]:
    """The sound, or the user's in its place. One that cannot be used gives the default, and a message."""
    try:
        return load_clip(settings.sounds.get(name, name), level.imported.sources), ""
    except InputError as error:
        default = "shot" if name.startswith("shot_") else "hum" if loop else "chime"
        with suppress(InputError):
            return load_clip(name, level.imported.sources), f"{error} The default plays in its place."
        return load_clip(default), f"{error} The default plays in its place."


def play_sounds(world: World) -> None:
    for entity, player in world.query(AudioStreamPlayer3D):
        arena = world.service(Arena)
        player.playing |= player.autoplay and not player.entered
        player.entered = True
        if not player.playing:
            player.ticks = 0
            continue
        if not player.ticks or player.stream != player.measured:
            player.ticks, player.measured = 0, player.stream
            with_values(player, settable_fields(player), _name(arena, entity), "AudioStreamPlayer3D.")
            player.length = clip_for(player.stream, player.loop, arena.built, arena.settings)[0].seconds
        if not player.loop and player.ticks * world.dt * player.pitch_scale >= player.length:
            player.stop()
            world.emit(SoundFinished(None, arena.tree.node(entity).path))
            continue
        period = max(round(arena.settings.senses.sound_interval / world.dt), 1)
        if player.heard_by_bots and player.ticks % period == 0:
            node = arena.tree.node(entity)
            let_bots_hear(world, node.global_position, player.max_distance, _bearer(arena, node))
        player.ticks += 1


def restart_sounds(world: World) -> None:
    """Those that play by themselves, for a new round."""
    for _, player in world.query(AudioStreamPlayer3D):
        if player.autoplay:
            player.play()


def playing_sounds(arena: Arena) -> list[list[object]]:
    """The fields of each `PlayingSound`."""
    return [
        [
            *(entity, p.stream, [round(x, 2) for x in arena.tree.node(entity).global_position]),
            *(arena.world.tick + 1 - p.ticks, p.loop, p.max_distance, p.volume_db, p.pitch_scale),
        ]
        for entity, p in arena.world.query(AudioStreamPlayer3D)
        if p.playing and p.ticks
    ]


def sound_problems(arena: Arena) -> list[Problem]:
    """One for each file that the settings or the scene's players name, and that cannot be played."""
    users: dict[str, str | None] = dict.fromkeys(arena.settings.sounds)
    for entity, player in arena.world.query(AudioStreamPlayer3D):
        users.setdefault(player.stream, arena.tree.node(entity).path)
    problems: dict[str, Problem] = {}
    for name, path in users.items():
        if message := clip_for(name, False, arena.built, arena.settings)[1]:
            source = f'"{path}"' if path else f'"sounds.{name}"'
            node = path and path.removeprefix("Level/")
            problems.setdefault(message, Problem("warning", f"{source}: {message}", node))
    return list(problems.values())


def _name(arena: Arena, entity: int) -> str:
    return f'"{arena.tree.node(entity).path}"'


def _bearer(arena: Arena, node: Node | None) -> int | None:
    """The living body at or above the node, whose enemies take the sound for it."""
    while node and node.entity not in arena.bots:
        node = node.parent
    return node.entity if node and arena.bots[node.entity].alive else None
