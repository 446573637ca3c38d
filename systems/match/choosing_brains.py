"""Puts each team's brain together from its mode and its settings, and each kind's on top of that."""

import dataclasses
import warnings
from collections.abc import Mapping
from typing import Any

from defilade.engine.behaviour import RUNNING, Action, Node, StateMachine, Status
from defilade.engine.errors import InputError, suggestion
from defilade.engine.loading import load_object
from defilade.engine.plain_data import fields_of
from defilade.engine.settings import named
from defilade.systems.arena import Arena
from defilade.systems.bot import Bot
from defilade.systems.brains.brain import Brain, Brains, CompiledBrain
from defilade.systems.brains.machine import soldier_machine
from defilade.systems.brains.priority import soldier_priorities, stand_by
from defilade.systems.modes.mode import Mode
from defilade.systems.policies.model import SHIPPED, names_a_policy
from defilade.systems.policies.policy import policy_brain
from defilade.systems.side import Side


def choose_brains(arena: Arena, mode: Mode, given: Mapping[str, Brain]) -> Brains:
    """`given` is by the name of a team, or of a kind. A kind's brain goes on top of its team's."""
    settings = arena.settings
    by_name = {name.casefold(): brain for name, brain in given.items()}
    known = [name.casefold() for name in (*settings.team_names, *settings.kinds)]
    for name in given:
        if name.casefold() not in known:
            hint = suggestion(name, known)
            warnings.warn(f'The brain for "{name}" is not used: that is no team or kind.{hint}', stacklevel=3)
    teams = [_teams_brain(side, mode, by_name.get(side.name.casefold())) for side in arena.sides]
    for name, kind in settings.kinds.items():  # a mistake in one shows now, and not when it first spawns
        _named_brain(kind.brain, f"kinds.{name}.brain", stand_by)

    def own(bot: Bot) -> CompiledBrain | None:
        """An extra has no part in the mode, so with nobody to fight it stands by."""
        kind, enlisted = bot.soldier.kind, bot.soldier.enlisted
        passed = by_name.get(kind.casefold())
        if enlisted and not (bot.kind.brain or passed):
            return None
        duty, orders = (mode.duty(bot.side), mode.order_tree(bot.side)) if enlisted else (stand_by, None)
        base = teams[bot.side.index] if enlisted else Brain(priority=soldier_priorities(duty))
        if bot.kind.brain.casefold() == "tree" and enlisted:
            base = mode.brain(bot.side)
        named_brain = _named_brain(bot.kind.brain, f"kinds.{kind}.brain", duty, orders)
        return CompiledBrain(dataclasses.replace(_layered(base, named_brain, passed), team=None))

    return Brains([CompiledBrain(brain) for brain in teams], own)


def _teams_brain(side: Side, mode: Mode, given: Brain | None) -> Brain:
    options = side.options
    trees = {"team": options.team_tree, "priority": options.priority_tree, "action": options.action_tree}
    policy = trees.pop("priority") if names_a_policy(options.priority_tree) else None
    learned = policy_brain(policy, mode.order_tree(side)) if policy else None
    replaced = Brain(**{name: _tree(name, reference) for name, reference in trees.items() if reference})
    named_brain = _named_brain(options.brain, f"{side.name}.brain", mode.duty(side), mode.order_tree(side))
    return _layered(mode.brain(side), named_brain, learned, replaced, given)


def _layered(brain: Brain, *layers: Brain | None) -> Brain:
    for layer in filter(None, layers):
        parts = {name: part for name, part in fields_of(layer).items() if part}
        if layer.priority:  # which may watch for things that bring no think of their own
            parts["lulls"] = layer.lulls
        brain = dataclasses.replace(brain, **parts)
    return brain


def _named_brain(name: str, key: str, duty: Node[Bot], orders: Node[Bot] | None = None) -> Brain:
    if names_a_policy(name):
        return policy_brain(name, orders)
    if ":" not in name:
        others = dict.fromkeys((*SHIPPED, "MODULE:NAME", "FILE.onnx"), False)
        is_machine = named({"tree": False, "fsm": True} | others, name or "tree", key)
        return Brain(priority=soldier_machine(duty, orders)) if is_machine else Brain()
    found = load_object(name)
    return found if isinstance(found, Brain) else Brain(priority=_tree("priority", name))


def _tree(part: str, reference: str) -> Any:
    """A tree's root, or a plain function such as a learned policy, to be called on each tick."""
    if names_a_policy(reference):
        raise InputError(
            f'"{reference}" is a policy, which cannot be the {part} tree. Name it as the "brain".'
        )
    found = load_object(reference)
    if isinstance(found, Node) or (part == "priority" and isinstance(found, StateMachine)):
        return found
    if not callable(found) or isinstance(found, type):
        raise InputError(
            f'"{reference}" is a {type(found).__name__}, which cannot be a {part} tree. '
            "Name a tree node, or a function of one argument."
        )

    def run(agent: object) -> Status:
        found(agent)
        return RUNNING

    return Action(run, getattr(found, "__name__", "policy"))
