"""Rewards are named terms, each a function of a learner and the step that has just been played."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, TypeAlias, TypeVar

import numpy as np

from defilade.engine.behaviour.names import name_of
from defilade.engine.errors import InputError
from defilade.engine.settings import named
from defilade.systems import Bot, Match
from defilade.systems.retake.signals import BombDefused, BombPlanted
from defilade.systems.signals import Died, Hurt, RoundEnded, Triggered

E = TypeVar("E")


@dataclass(slots=True)
class Transition:
    """What a term is told. Unlike an observation, it holds the whole truth."""

    match: Match
    seconds: float = 0.0
    by_class: dict[type, list[Any]] = field(default_factory=dict)

    def events(self, kind: type[E]) -> Sequence[E]:
        """The signals of exactly that class, oldest first."""
        return self.by_class.get(kind, ())

    def are_enemies(self, bot: Bot, entity: int | None) -> bool:
        other = self.match.arena.bots.get(entity or 0)
        return other is not None and bot.side.hostile_to[other.side.index]


Term: TypeAlias = Callable[[Bot, Transition], float]


def kill(bot: Bot, step: Transition) -> float:
    return sum(step.are_enemies(bot, died.bot) for died in step.events(Died) if died.killer == bot.id)


def death(bot: Bot, step: Transition) -> float:
    return sum(died.bot == bot.id for died in step.events(Died))


def damage_dealt(bot: Bot, step: Transition) -> float:
    """To enemies, in the learner's own full healths."""
    hits = (hurt for hurt in step.events(Hurt) if hurt.attacker == bot.id)
    return sum(hurt.damage for hurt in hits if step.are_enemies(bot, hurt.bot)) / bot.health.maximum


def damage_taken(bot: Bot, step: Transition) -> float:
    return sum(hurt.damage for hurt in step.events(Hurt) if hurt.bot == bot.id) / bot.health.maximum


def team_score(bot: Bot, step: Transition) -> float:
    """Enemies' deaths, less those of its own team."""
    dead = [died.bot or 0 for died in step.events(Died)]
    return sum(step.are_enemies(bot, each) - (bot.side.bot(each) is not None) for each in dead)


def objective(bot: Bot, step: Transition) -> float:
    """Its team has planted or defused the bomb, or set off a mission's trigger."""
    deeds = (*step.events(BombPlanted), *step.events(BombDefused), *step.events(Triggered))
    return sum(bot.side.bot(deed.bot or 0) is not None for deed in deeds)


def win(bot: Bot, step: Transition) -> float:
    """1 for its own team's or an ally's, and -1 for an enemy's."""
    winners = [ended.winner for ended in step.events(RoundEnded) if ended.winner]
    return sum(-1 if bot.settings.is_hostile(bot.team, winner) else 1 for winner in winners)


def time_alive(bot: Bot, step: Transition) -> float:
    return step.seconds * bot.alive


DEFAULT_REWARDS = {
    "kill": 1.0,
    "death": -1.0,
    "damage_dealt": 0.5,
    "damage_taken": -0.5,
    "team_score": 0.0,
    "objective": 1.0,
    "win": 1.0,
    "time_alive": 0.0,
}
# Each term, with the signals without which it is sure to be 0.
_TERMS: dict[Term, tuple[type, ...]] = {
    kill: (Died,),
    death: (Died,),
    damage_dealt: (Hurt,),
    damage_taken: (Hurt,),
    team_score: (Died,),
    objective: (BombPlanted, BombDefused, Triggered),
    win: (RoundEnded,),
    time_alive: (),
}


class Rewards:
    """The default weights, with those that are given in their place or beside them."""

    def __init__(self, given: Mapping[str | Term, float]) -> None:
        built_in = {name_of(term): term for term in _TERMS}
        self._terms = {name: (built_in[name], weight) for name, weight in DEFAULT_REWARDS.items()}
        for key, weight in given.items():
            term = key if callable(key) else named(built_in, str(key), "reward term")
            if not (isinstance(weight, Real) and math.isfinite(weight)):
                raise InputError(f'The reward term "{name_of(term)}" cannot weigh {weight!r}. Give a number.')
            name = name_of(term)
            while not isinstance(key, str) and name in self._terms:
                name += "'"
            self._terms[name] = term, float(weight)
        self._terms = {name: entry for name, entry in self._terms.items() if entry[1]}

    def of(self, bots: Sequence[Bot], step: Transition) -> list[dict[str, float]]:
        """For each bot, each term's weighted value."""
        values = [dict.fromkeys(self._terms, 0.0) for _ in bots]
        for name, (term, weight) in self._terms.items():
            if (signals := _TERMS.get(term)) and step.by_class.keys().isdisjoint(signals):
                continue
            for bot, own in zip(bots, values, strict=True):
                value = term(bot, step)
                if not (isinstance(value, Real | np.bool_) and math.isfinite(value)):
                    raise InputError(f'The reward term "{name}" gave {value!r}. Return a finite number.')
                own[name] = float(value) * weight
        return values
