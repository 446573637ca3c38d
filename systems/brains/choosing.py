"""Puts a team's brain together from its mode and its settings."""

import dataclasses
from typing import Any

from defilade.engine.behaviour import RUNNING, Action, Node, StateMachine, Status
from defilade.engine.errors import InputError
from defilade.engine.loading import load_object
from defilade.engine.plain_data import fields_of
from defilade.engine.settings import named
from defilade.systems.brains.brain import Brain, CompiledBrain
from defilade.systems.brains.machine import soldier_machine
from defilade.systems.modes.mode import Mode
from defilade.systems.side import Side


def choose_brain(side: Side, mode: Mode, given: Brain | None = None) -> CompiledBrain:
    options = side.options
    trees = {"team": options.team_tree, "priority": options.priority_tree, "action": options.action_tree}
    replaced = Brain(**{name: _tree(name, reference) for name, reference in trees.items() if reference})
    brain = mode.brain(side)
    for layer in (_named_brain(side, mode), replaced, given or Brain()):
        parts = {name: part for name, part in fields_of(layer).items() if part}
        if layer.priority:  # which may watch for things that bring no think of their own
            parts["lulls"] = layer.lulls
        brain = dataclasses.replace(brain, **parts)
    return CompiledBrain(brain)


def _named_brain(side: Side, mode: Mode) -> Brain:
    name = side.options.brain
    if ":" not in name:
        is_machine = named({"tree": False, "fsm": True, "MODULE:NAME": False}, name, f"{side.name}.brain")
        return Brain(priority=soldier_machine(mode.duty(side))) if is_machine else Brain()
    found = load_object(name)
    return found if isinstance(found, Brain) else Brain(priority=_tree("priority", name))


def _tree(part: str, reference: str) -> Any:
    """A tree's root, or a plain function such as a learned policy, to be called on each tick."""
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
