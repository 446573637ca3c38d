from types import SimpleNamespace

import pytest

from defilade.engine import InputError
from defilade.engine.behaviour import MachineState, State, StateMachine, Transition


class Logged(State):
    def enter(self, agent):
        agent.log.append(f"+{self.label()}")

    def exit(self, agent):
        agent.log.append(f"-{self.label()}")


class Idle(Logged):
    def update(self, agent):
        return Transition(RunAway, "scared") if agent.scared else None


class RunAway(Logged):
    def update(self, agent):
        agent.log.append("run")
        return Transition(Idle) if agent.tired else None


class Hop(RunAway):
    pass


def agent(scared=False, tired=False):
    return SimpleNamespace(scared=scared, tired=tired, log=[])


def test_a_new_state_acts_at_once_and_keeps_its_reason():
    machine, hare, state, other = StateMachine(Idle(), RunAway()), agent(True), MachineState(), MachineState()
    machine.tick(hare, state, 2.0)
    machine.tick(agent(), other)
    assert state == MachineState("run_away", 2.0, "scared") and other.current == "idle"
    machine.interrupt(hare, state)
    machine.interrupt(hare, state)
    assert hare.log == ["+idle", "-idle", "+run_away", "run", "-run_away"]


def test_states_that_disagree_do_not_loop():
    hare = agent(scared=True, tired=True)
    StateMachine(Idle(), RunAway()).tick(hare, MachineState())
    assert hare.log.count("run") == 1


def test_a_subclass_stands_in_for_a_state():
    StateMachine(Idle(), Hop()).tick(agent(True), state := MachineState())
    assert state.current == "hop"


def test_a_malformed_machine_is_refused():
    with pytest.raises(InputError, match="RunAway is not in"):
        StateMachine(Idle()).tick(agent(True), MachineState())
    with pytest.raises(TypeError, match="instances"):
        StateMachine(Idle, RunAway)
    with pytest.raises(ValueError, match="same name"):
        StateMachine(Idle(), Idle())
