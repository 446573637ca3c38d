"""One round of a match, in which some bots are played by a learner's actions."""

from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.behaviour import Condition
from defilade.engine.behaviour import Sequence as InOrder
from defilade.systems import Bot, Brain, Match
from defilade.systems.brains.brain import Brains, CompiledBrain
from defilade.systems.modes.clock import Rounds
from defilade.systems.policies.controls import ControlActions
from defilade.systems.policies.layout import PLACES, THROWS, Actions, ticks_a_step
from defilade.systems.policies.observing import Observations, observe
from defilade.systems.policies.tactical import CHOICE, carry_out, choose, framed
from defilade.systems.recording import Recorder
from defilade.systems.signals import RoundEnded
from defilade.tools.learning.rewards import Transition

_TRAIL = 60  # steps


def _has_chosen(bot: Bot) -> bool:
    choice = bot.blackboard[CHOICE]
    bot.because(f"its learner chose {PLACES[choice.slot]}, {choice.stance.name.lower()}")
    return True


_LEARNER = InOrder(Condition(_has_chosen, "has_chosen"), carry_out, name="learner")


class Episode:
    def __init__(
        self, match: Match, ids: list[int], actions: Actions, record: str | Path | None = None
    ) -> None:
        self.match, self.ids, self.actions = match, ids, actions
        self.ticks = ticks_a_step(actions, match.settings.tick_rate, match.settings.think_period)
        self._bots: list[Bot] = [match.bot(entity) for entity in ids]
        self._hand_over()
        self._files = ExitStack()
        self._player: Recorder | Match = (
            self._files.enter_context(Recorder(match, record)) if record else match
        )
        self._places: deque[tuple[NDArray[Any], Floats]] = deque(maxlen=_TRAIL)
        self.seen = self._observe()

    @property
    def bots(self) -> list[Bot]:
        """A learner that a plugin has freed stays, as one that is dead."""
        bots = self.match.arena.bots
        self._bots = [bots.get(entity, last) for entity, last in zip(self.ids, self._bots, strict=True)]
        return self._bots

    @property
    def result(self) -> RoundEnded | None:
        return next(iter(self.match.world.resource(Rounds).results), None)

    def play_tactical(self, numbers: Sequence[int]) -> tuple[Transition, list[bool]]:
        """Also return whether each action was allowed. If not, the bot throws nothing, or else stays."""
        masks, allowed = self.seen.masks, []
        for row, (bot, number) in enumerate(zip(self.bots, numbers, strict=True)):
            allowed.append(masks.item(row, number))
            if not allowed[-1]:
                number -= number % len(THROWS)
                number *= masks.item(row, number)
            if bot.alive:
                choose(bot, number, self.seen, row)
        return self._play(None), allowed

    def play_controls(self, actions: Floats) -> Transition:
        """The dead press nothing, in case they come back to life during the step."""
        alive = np.array([bot.alive for bot in self.bots])
        return self._play(ControlActions(self.match.arena, actions * alive[:, None], self.ids))

    def trails(self) -> dict[int, list[Vec3]]:
        trails: dict[int, list[Vec3]] = {}
        for ids, positions in self._places:
            for entity, (x, y, z) in zip(ids.tolist(), positions.tolist(), strict=True):
                trails.setdefault(entity, []).append((x, y, z))
        return trails

    def close(self) -> None:
        """Finish the recording, if there is one."""
        self._player = self.match
        self._files.close()

    def _hand_over(self) -> None:
        match = self.match
        if self.actions == "controls":
            for bot in self._bots:
                bot.restraints.mind, bot.mind.state = True, "learner"
            return
        brains: dict[int, CompiledBrain] = {}
        for bot in self._bots:
            if bot.side.index not in brains:
                priority = framed(_LEARNER, match.mode.order_tree(bot.side))
                brains[bot.side.index] = CompiledBrain(Brain(priority=priority, lulls=True))
            match.world.service(Brains).given[bot.id] = brains[bot.side.index]

    def _play(self, controls: ControlActions | None) -> Transition:
        step, world = Transition(self.match), self.match.world
        for tick in range(self.ticks):
            if controls:
                controls.press(is_new=not tick)
            self._player.step()
            step.seconds += world.dt
            for signal in world.signals.delivered:
                step.by_class.setdefault(type(signal), []).append(signal)
            if RoundEnded in step.by_class:
                self.close()
                break
        self.seen = self._observe()
        return step

    def _observe(self) -> Observations:
        arena = self.match.arena
        arena.refresh()
        self._places.append((arena.table.ids, arena.bodies.position.copy()))
        return observe(arena, self.bots, self.actions)
