"""Nodes with several children."""

from typing import TypeVar

from defilade.engine.behaviour.tree import (
    FAILURE,
    RUNNING,
    SUCCESS,
    Condition,
    Node,
    Status,
    TreeState,
    abandon,
)

A = TypeVar("A")


class Sequence(Node[A]):
    """Each child in turn, until one fails.

    While a child runs, the conditions before it are asked again on every tick, so that it stops as
    soon as one no longer holds; the actions before it are not done again.
    """

    def __init__(self, *children: Node[A], name: str = "") -> None:
        super().__init__(*children, name=name)
        self.is_guard = all(child.is_guard for child in children)

    def tick(self, agent: A, state: TreeState) -> Status:
        status, statuses = SUCCESS, state.statuses
        for child in self.children:
            if type(child) is Condition:  # asked here, as the call would cost more than most conditions do
                if not child.test(agent):
                    status = statuses[child.index] = FAILURE
                    break
                statuses[child.index] = SUCCESS
            elif child.is_guard or child.index >= state.previous.get(self.index, 0):
                status = child.tick(agent, state)
                if status is not SUCCESS:
                    if status is RUNNING:
                        state.marks[self.index] = child.index
                    break
        statuses[self.index] = status
        return status


class Selector(Node[A]):
    """The first child that does not fail. It starts from the top on every tick, so order is priority."""

    def __init__(self, *children: Node[A], name: str = "") -> None:
        super().__init__(*children, name=name)
        self.is_guard = all(child.is_guard for child in children)

    def tick(self, agent: A, state: TreeState) -> Status:
        status = FAILURE
        for child in self.children:
            status = child.tick(agent, state)
            if status is not FAILURE:
                break
        state.statuses[self.index] = status
        return status


class Parallel(Node[A]):
    """Its children side by side. It succeeds when `needed` of them have (all, by default), and fails
    when that many no longer can.

    A child that has ended keeps its result and is not run again; conditions are asked on every tick.
    """

    is_parallel = True

    def __init__(self, *children: Node[A], needed: int | None = None, name: str = "") -> None:
        super().__init__(*children, name=name)
        self.needed = len(children) if needed is None else needed
        if not 0 <= self.needed <= len(children):
            raise ValueError(f"A Parallel cannot need {needed} of its children, as it has {len(children)}.")

    def tick(self, agent: A, state: TreeState) -> Status:
        # The mark has one digit in base 3 for each child: 0 until it ends, and then its status plus one.
        ended, place = int(state.previous.get(self.index, 0)), 1
        results = []
        for child in self.children:
            digit = ended // place % 3
            results.append(result := Status(digit - 1) if digit else child.tick(agent, state))
            if not digit and result is not RUNNING and not child.is_guard:
                ended += (result + 1) * place
            place *= 3
        succeeded, running = results.count(SUCCESS), results.count(RUNNING)
        if succeeded < self.needed <= succeeded + running:
            status, state.marks[self.index] = RUNNING, ended
        else:
            status = SUCCESS if succeeded >= self.needed else FAILURE
            if running:
                abandon(self, agent, state)
        state.statuses[self.index] = status
        return status
