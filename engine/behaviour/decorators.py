"""Nodes that change what one child does or reports, and `Wait`."""

from typing import TypeVar

from defilade.engine.behaviour.tree import FAILURE, RUNNING, SUCCESS, Node, Status, TreeState, abandon

A = TypeVar("A")

_ROUNDING = 1e-9  # seconds; without it, a wait would last a tick more or less by when it began


class Decorator(Node[A]):
    """Subclass it and implement `decide`."""

    def tick(self, agent: A, state: TreeState) -> Status:
        status = state.statuses[self.index] = self.decide(agent, state)
        return status

    def decide(self, agent: A, state: TreeState) -> Status:
        raise NotImplementedError

    def elapsed(self, state: TreeState) -> float:
        """Seconds since this run of the node began."""
        began = state.marks[self.index] = state.previous.get(self.index, state.now)
        return state.now - began + _ROUNDING

    def ended(self, state: TreeState, status: Status) -> Status:
        state.marks.pop(self.index, None)
        return status


class Inverter(Decorator[A]):
    def __init__(self, child: Node[A]) -> None:
        super().__init__(child, name="not")
        self.is_guard = child.is_guard

    def decide(self, agent: A, state: TreeState) -> Status:
        return (SUCCESS, FAILURE, RUNNING)[self.children[0].tick(agent, state)]


class AlwaysSucceed(Decorator[A]):
    def decide(self, agent: A, state: TreeState) -> Status:
        return self.children[0].tick(agent, state) or SUCCESS


class AlwaysFail(Decorator[A]):
    def decide(self, agent: A, state: TreeState) -> Status:
        return RUNNING if self.children[0].tick(agent, state) is RUNNING else FAILURE


class _Loop(Decorator[A]):
    again_on: Status

    def __init__(self, child: Node[A], times: int | None = None) -> None:
        super().__init__(child)
        if times is not None and times < 1:
            raise ValueError(f"{self.name} cannot run {times} times. Give 1 or more, or None for no end.")
        self.times = times

    def decide(self, agent: A, state: TreeState) -> Status:
        status = self.children[0].tick(agent, state)
        done = state.previous.get(self.index, 0) + (status is self.again_on)
        if status is RUNNING or (status is self.again_on and done != self.times):
            state.marks[self.index] = done
            return RUNNING
        return status


class Repeat(_Loop[A]):
    """Runs its child again after each success, `times` in all or until it fails."""

    again_on = SUCCESS


class Retry(_Loop[A]):
    """Runs its child again after each failure, `times` in all or until it succeeds."""

    again_on = FAILURE


class Timeout(Decorator[A]):
    """Interrupts its child, and fails, after `seconds`."""

    def __init__(self, child: Node[A], seconds: float) -> None:
        super().__init__(child)
        self.seconds = seconds

    def decide(self, agent: A, state: TreeState) -> Status:
        if self.elapsed(state) >= self.seconds:
            abandon(self, agent, state)
            return FAILURE
        status = self.children[0].tick(agent, state)
        return status if status is RUNNING else self.ended(state, status)


class Cooldown(Decorator[A]):
    """Fails for `seconds` after its child was last at work. A child that fails at once has done none."""

    def __init__(self, child: Node[A], seconds: float) -> None:
        super().__init__(child)
        self.seconds = seconds

    def decide(self, agent: A, state: TreeState) -> Status:
        resumed = self.index in state.previous
        if not resumed and state.now + _ROUNDING < state.timers.get(self.index, state.now):
            return FAILURE
        status = self.children[0].tick(agent, state)
        if status is RUNNING:
            state.marks[self.index] = state.now
        if resumed or status is not FAILURE:
            state.timers[self.index] = state.now + self.seconds
        return status


class Wait(Decorator[A]):
    """Runs for `seconds`, then succeeds."""

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds = seconds

    def decide(self, agent: A, state: TreeState) -> Status:
        return self.ended(state, SUCCESS) if self.elapsed(state) >= self.seconds else RUNNING
