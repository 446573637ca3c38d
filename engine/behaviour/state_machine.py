"""A state machine with one class a state. One machine serves many agents; each keeps a `MachineState`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Generic, TypeVar

from defilade.engine.errors import InputError
from defilade.engine.plain_data import saved_as

A = TypeVar("A")


@dataclass(frozen=True, slots=True)
class Transition:
    to: type
    reason: str = ""


@saved_as("MachineState")
@dataclass(slots=True)
class MachineState:
    current: str = ""
    since: float = 0.0  # seconds
    reason: str = ""


class State(Generic[A]):
    """Shared between agents, so it keeps nothing on itself."""

    @classmethod
    def label(cls) -> str:
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    def enter(self, agent: A) -> None:
        pass

    def update(self, agent: A) -> Transition | None:
        return None

    def exit(self, agent: A) -> None:
        pass


class StateMachine(Generic[A]):
    """Starts in the first of `states`."""

    def __init__(self, *states: State[A]) -> None:
        if not states or not all(isinstance(state, State) for state in states):
            raise TypeError("A StateMachine takes instances of its states: StateMachine(Idle(), Flee()).")
        self.states = {state.label(): state for state in states}
        if len(self.states) < len(states):
            raise ValueError("Two states of this machine have the same name. Give each a class of its own.")
        # A subclass stands in for its base, so that one state of a machine can be replaced.
        self._labels = {kind: s.label() for s in reversed(states) for kind in type(s).__mro__[1:]}
        self._labels |= {type(state): state.label() for state in states}

    def tick(self, agent: A, machine: MachineState, now: float = 0.0) -> None:
        if machine.current not in self.states:
            self._enter(agent, machine, next(iter(self.states)), "started", now)
        # A new state acts in the same tick; the bound keeps two that disagree from looping.
        for _ in self.states:
            transition = self.states[machine.current].update(agent)
            if transition is None:
                return
            name = self._labels.get(transition.to)
            if name is None:
                raise InputError(f"{transition.to.__name__} is not in this machine. Pass it to StateMachine.")
            self.interrupt(agent, machine)
            self._enter(agent, machine, name, transition.reason, now)

    def interrupt(self, agent: A, machine: MachineState) -> None:
        if machine.current in self.states:
            self.states[machine.current].exit(agent)
        machine.current = ""

    def _enter(self, agent: A, machine: MachineState, name: str, reason: str, now: float) -> None:
        machine.current, machine.since, machine.reason = name, now, reason
        self.states[name].enter(agent)
