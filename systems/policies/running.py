"""Runs a model once in a tick for all of a team that need it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.errors import InputError
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.policies.controls import ControlActions
from defilade.systems.policies.model import OnnxModel
from defilade.systems.policies.observing import Observations, observe
from defilade.systems.side import Public


@dataclass(slots=True)
class Batch:
    seen: Observations
    output: Floats  # each tactical action's probability, or the controls
    rows: dict[int, int]  # by entity


class Policies(Public):
    """A service. It tells a brain only what its own team knows, and keeps nothing beyond the tick."""

    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._batches: dict[tuple[OnnxModel, int], Batch] | None = None

    def run(self, model: OnnxModel, bot: Bot, is_waiting: Callable[[Bot], bool]) -> Batch:
        """For the bot, and for the teammates who will want an answer in this tick."""
        if self._batches is None:  # so that a match with no policy pays nothing
            batches = self._batches = {}
            self._arena.world.after_tick.append(lambda _: batches.clear())
        batch = self._batches.get((model, bot.side.index))
        if batch is None or bot.id not in batch.rows:
            others = self._arena.due if model.actions == "tactical" else bot.side.living
            bots = [bot, *(b for b in others if b.side is bot.side and b is not bot and is_waiting(b))]
            seen = observe(self._arena, bots, model.actions)
            output = model.run(seen.values)
            output = _probabilities(model, output, seen) if model.actions == "tactical" else output
            rows = {each.id: row for row, each in enumerate(bots)}
            batch = self._batches[model, bot.side.index] = Batch(seen, output, rows)
        return batch

    def press(self, bot: Bot, action: tuple[float, ...], *, is_new: bool) -> None:
        ControlActions(self._arena, np.array([action]), [bot.id]).press(is_new=is_new)


def _probabilities(model: OnnxModel, logits: Floats, seen: Observations) -> Floats:
    logits = np.where(seen.masks, logits, -np.inf)
    best = logits.max(axis=1, keepdims=True)
    if best.min() == -np.inf:
        raise InputError(
            f"{model.source}: gave minus infinity to every action that a bot can take. "
            "Leave the first, which is always allowed, a finite logit."
        )
    odds = np.exp(logits - best)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
