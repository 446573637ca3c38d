"""Nodes with several children."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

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


_Test: TypeAlias = Callable[[Any], object]


def _test_of(node: Node[Any]) -> _Test | None:
    """A composite asks a plain condition itself, as a call of `tick` would cost more than most tests do."""
    return node.test if type(node) is Condition else None


class _InTurn(Node[A]):
    """Whenever it is given children, it works out what each tick needs to know of them."""

    @property
    def children(self) -> tuple[Node[A], ...]:
        return self._children

    @children.setter
    def children(self, children: tuple[Node[A], ...]) -> None:
        self._children = children
        self._lay_out()

    def _lay_out(self) -> None:
        raise NotImplementedError


class Sequence(_InTurn[A]):
    """Each child in turn, until one fails.

    While a child runs, the conditions before it are asked again on every tick, so that it stops as
    soon as one no longer holds; the actions before it are not done again.
    """

    def __init__(self, *children: Node[A], name: str = "") -> None:
        super().__init__(*children, name=name)
        self.is_guard = all(child.is_guard for child in children)

    def _lay_out(self) -> None:
        self._steps = [(child.index, _test_of(child), child.tick, child.is_guard) for child in self.children]

    def tick(self, agent: A, state: TreeState, _steps: list[Any] | None = None) -> Status:
        status, statuses = SUCCESS, state.statuses
        for index, test, tick, is_guard in self._steps if _steps is None else _steps:
            if test:
                if not test(agent):
                    status = statuses[index] = FAILURE
                    break
                statuses[index] = SUCCESS
            elif is_guard or index >= state.previous.get(self.index, 0):
                status = tick(agent, state)
                if status is not SUCCESS:
                    if status is RUNNING:
                        state.marks[self.index] = index
                    break
        statuses[self.index] = status
        return status


class Selector(_InTurn[A]):
    """The first child that does not fail. It starts from the top on every tick, so order is priority."""

    def __init__(self, *children: Node[A], name: str = "") -> None:
        super().__init__(*children, name=name)
        self.is_guard = all(child.is_guard for child in children)

    def _lay_out(self) -> None:
        # Most branches are a sequence whose first condition fails, which is cheaper to find out here.
        self._branches: list[tuple[int, _Test | None, Any, Any]] = [
            (child.index, test, child.tick, child._steps[1:])
            if type(child) is Sequence and child.children and (test := _test_of(child.children[0]))
            else (child.index, None, child.tick, None)
            for child in self.children
        ]

    def tick(self, agent: A, state: TreeState) -> Status:
        status, statuses = FAILURE, state.statuses
        for index, guard, tick, rest in self._branches:
            if guard is None:
                status = tick(agent, state)
            elif guard(agent):
                statuses[index + 1] = SUCCESS
                status = tick(agent, state, rest)
            else:
                statuses[index + 1] = statuses[index] = FAILURE
                continue
            if status is not FAILURE:
                break
        statuses[self.index] = status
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
