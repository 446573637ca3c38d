"""Runs tweens and animation players."""

import warnings
from typing import NamedTuple

from defilade.components import Transform
from defilade.components.times import ROUNDING
from defilade.engine.anchored import Anchored
from defilade.engine.animation import AnimationPlayer, Channel
from defilade.engine.errors import suggestion
from defilade.engine.level.model import FromFile
from defilade.engine.parsing import finite, folded
from defilade.engine.scene_tree import ChildOf, Name
from defilade.engine.tween import Tween
from defilade.engine.world import World
from defilade.systems.signals import AnimationFinished, TweenFinished
from defilade.systems.world.stage import Stage


class _Clip(NamedTuple):
    channels: list[tuple[int, Channel]]  # each with the entity that it moves
    length: float  # seconds


class Clips:
    """A service that finds what each player's animation moves. What it remembers only saves time."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._links: object = None
        self._found: dict[tuple[int, str], _Clip] = {}

    def of(self, entity: int, name: str) -> _Clip:
        if (links := self._stage.world.query(ChildOf)) is not self._links:
            self._links, self._found = links, {}
        if (entity, name) not in self._found:
            self._found[entity, name] = self._find(entity, name)
        return self._found[entity, name]

    def _find(self, entity: int, name: str) -> _Clip:
        stage, link = self._stage, self._stage.world.try_get(entity, ChildOf)
        found = self._channels_below(entity)
        if not found and link and not stage.world.has(entity, FromFile):
            found = self._channels_below(link.parent)
        chosen = [(node, each) for node, each in found if not name or folded(each.animation) == folded(name)]
        if not chosen:
            names = dict.fromkeys(each.animation for _, each in found)
            cure = suggestion(name, names) or f" It has {', '.join(names) or 'none that moves a node'}."
            warnings.warn(f'"{stage.path_of(entity)}" has no animation "{name}".{cure}', stacklevel=1)
        anchored = {node: held for node, _ in chosen if (held := stage.world.try_get(node, Anchored))}
        for node, held in anchored.items():
            warnings.warn(str(held.refusal(f'"{stage.path_of(node)}"', "animated")), stacklevel=1)
        length = max((each.times[-1] for _, each in chosen), default=0.0)
        return _Clip([(node, each) for node, each in chosen if node not in anchored], length)

    def _channels_below(self, top: int) -> list[tuple[int, Channel]]:
        """A lift keeps to its timetable, which its animation has already given it."""
        stage, found = self._stage, []
        for entity in sorted(stage.tree.with_descendants([top])):
            source = stage.world.try_get(entity, FromFile)
            if source and (model := stage.built.model.source_of(source)):
                is_lift = any(lift.node == source.node for lift in model.imported.fixtures.lifts)
                found += (
                    [] if is_lift else [(entity, c) for c in model.imported.channels.get(source.node, ())]
                )
        return found


def run_tweens(world: World) -> None:
    for entity, tween in world.query(Tween):
        owner = tween.owner or entity
        if tween.killed or not world.exists(owner):
            tween.kill()
            if world.has(entity, Name):
                world.remove(entity, Tween)
            else:
                world.queue_free(entity)
        elif tween.running and tween.advance(world, world.dt):
            tween.kill()
            world.emit(TweenFinished(None, world.service(Stage).path_of(owner), owner))


def play_animations(world: World) -> None:
    for entity, player in world.query(AnimationPlayer):
        if player.autoplay:
            player.play(player.autoplay)
            player.autoplay = ""
        if not (player.playing or player.sought):
            continue
        clip = world.service(Clips).of(entity, player.current_animation)
        if player.playing and _advance(player, clip.length, world.dt) and clip.channels:
            path = world.service(Stage).path_of(entity)
            world.emit(AnimationFinished(None, path, entity, player.current_animation))
        player.playing, player.sought = player.playing and bool(clip.channels), False
        for node, channel in clip.channels:
            channel.apply(world.get(node, Transform), player.position)


def _advance(player: AnimationPlayer, length: float, seconds: float) -> bool:
    """Returns whether it has finished."""
    step = (
        seconds * finite(player.speed_scale, "AnimationPlayer.speed_scale") * (-1 if player.backwards else 1)
    )
    position = (length if player.from_end else finite(player.position, "AnimationPlayer.position")) + step
    if player.loop:
        player.position, player.from_end = position % length if length else 0.0, False
        return False
    at_end, at_start = step > 0 and position >= length - ROUNDING, step < 0 and position <= ROUNDING
    player.position = length if at_end else 0.0 if at_start else position
    player.playing, player.from_end = not (at_end or at_start), at_end
    return not player.playing
