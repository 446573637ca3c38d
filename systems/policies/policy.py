"""A trained policy as a node of a tree, or as a whole brain."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.behaviour import (
    RUNNING,
    Action,
    Candidates,
    Condition,
    Key,
    Node,
    QueryResult,
    Sequence,
    Status,
    TreeState,
)
from defilade.engine.errors import InputError
from defilade.engine.plain_data import saved_as
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain
from defilade.systems.brains.priority import stand_by
from defilade.systems.policies.layout import (
    CONTROLS,
    PLACES,
    TACTICAL_SHAPE,
    THROWS,
    Stance,
    ticks_a_step,
)
from defilade.systems.policies.model import OnnxModel, load_model
from defilade.systems.policies.running import Policies
from defilade.systems.policies.tactical import carry_out, choose, framed

_SHOWN = 5  # choices of a place and a stance
_MOVES = [f"{place}, {stance.name.lower()}" for place in PLACES for stance in Stance]
_THROWS = [f"throw {effect}" for effect in THROWS]
_SLOTS = np.arange(len(PLACES))


@saved_as("PolicyDecision")
@dataclass(frozen=True, slots=True)
class Decision:
    """A policy's last, as the Why panel shows it."""

    name: str
    step: int
    time: float
    chosen: tuple[str, ...]
    choices: dict[str, float]  # the likeliest and the chosen, with their probabilities; or else the controls


DECISION = Key[Decision | None]("@policy", None)


class Policy(Node[Bot]):
    """Lets an ONNX file choose a tactical action a few times a second, and carries that out.

    `file` is a path, or "learned" for the policy that comes with Defilade.
    """

    def __init__(self, file: str | Path, name: str = "") -> None:
        self._model = load_model(file)
        if self._model.actions != "tactical":
            raise InputError(f'{file}: gives controls, so it cannot be a node. Name it as a team\'s "brain".')
        steps = Sequence(Condition(self._decide, "has_chosen"), carry_out)
        super().__init__(steps, name=name or Path(file).name)

    def tick(self, agent: Bot, state: TreeState) -> Status:
        """It has the bot think at its first look of the next step, so that a team decides together."""
        status = state.statuses[self.index] = self.children[0].tick(agent, state)
        settings, intent = agent.settings, agent.mind.intent
        looks_left = (_step(agent, self._model)[2] - 1) // settings.think_period + 1
        intent.lull = min(intent.lull, looks_left * settings.think_period / settings.tick_rate)
        if looks_left == 1:
            agent.alert()
        return status

    def _decide(self, bot: Bot) -> bool:
        step, last = _step(bot, self._model)[0], bot.blackboard[DECISION]
        if last is None or (last.name, last.step) != (self.name, step):
            batch = bot.side.briefing(Policies).run(self._model, bot, lambda mate: _is_waiting(mate, step))
            row = batch.rows[bot.id]
            totals = batch.output[row].cumsum()
            number = int(totals.searchsorted(bot.random.random() * totals[-1], "right"))
            choose(bot, number, batch.seen, row)
            last = self._explain(bot, step, number, batch.output[row], batch.seen.places[row])
        bot.because(f"its policy chose {' and '.join(last.chosen)}")
        return True

    def _explain(self, bot: Bot, step: int, number: int, odds: Floats, places: Floats) -> Decision:
        """Leave the likeliest choices for the Why panel, and every place as the bot's last query."""
        (move, throw), odds = divmod(number, len(THROWS)), odds.reshape(-1, len(THROWS))
        moves, throws = odds.sum(axis=1), odds.sum(axis=0).tolist()
        shown = dict.fromkeys([*(-moves).argsort(kind="stable")[:_SHOWN].tolist(), move])
        choices = {_MOVES[each]: moves.item(each) for each in shown if moves.item(each)}
        choices |= {name: share for name, share in zip(_THROWS[1:], throws[1:], strict=True) if share}
        chosen = (_MOVES[move], _THROWS[throw]) if throw else (_MOVES[move],)
        decision = bot.blackboard[DECISION] = Decision(self.name, step, bot.now, chosen, choices)

        shares, slot = moves.reshape(TACTICAL_SHAPE[:2]).sum(axis=1), move // len(Stance)
        offered = shares.nonzero()[0]
        failed, terms = np.where(shares, -1, 0), {"probability": (offered, shares[offered])}
        candidates = Candidates(_SLOTS, places.copy())
        bot.mind.query = QueryResult(self.name, candidates, ["mask"], failed, terms, slot, shares.item(slot))
        bot.mind.queried_at = bot.now
        return decision


def policy_brain(file: str, orders: Node[Bot] | None) -> Brain:
    """A tactical policy stands as the priority tree. One that gives controls stands as the action tree."""
    model, name = load_model(file), Path(file).name
    if model.actions == "tactical":
        return Brain(priority=framed(Policy(file), orders), lulls=True)

    def press_controls(bot: Bot) -> Status:
        policies, (step, done, _), last = (
            bot.side.briefing(Policies),
            _step(bot, model),
            bot.blackboard[DECISION],
        )
        if last is None or last.step != step:
            batch = policies.run(model, bot, lambda mate: _is_waiting(mate, step))
            values = dict(zip(CONTROLS, batch.output[batch.rows[bot.id]].clip(-1, 1).tolist(), strict=True))
            last = bot.blackboard[DECISION] = Decision(name, step, bot.now, (), values)
        policies.press(bot, tuple(last.choices.values()), is_new=not done)
        return RUNNING

    return Brain(priority=Action(stand_by.run, "follow_its_policy"), action=Action(press_controls, name))


def _step(bot: Bot, model: OnnxModel) -> tuple[int, int, int]:
    """The number of the step that this tick is in; its ticks before this one; and those from this one on."""
    settings = bot.settings
    length = ticks_a_step(model.actions, settings.tick_rate, settings.think_period)
    step, done = divmod(round(bot.now * settings.tick_rate) - 1, length)
    return step, done, length - done


def _is_waiting(bot: Bot, step: int) -> bool:
    last = bot.mind.blackboard[DECISION]
    return last is None or last.step != step
