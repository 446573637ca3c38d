"""Nodes with several children."""

from typing import TypeVar

from defilade.engine.behaviour.tree import FAILURE, RUNNING, SUCCESS, Node, Status, TreeState, abandon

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
        reached = state.previous.get(self.index, 0)
        status = SUCCESS
        for child in self.children:
            if child.is_guard or child.index >= reached:
                status = child.tick(agent, state)
                if status is not SUCCESS:
                    if status is RUNNING:
                        state.marks[self.index] = child.index
                    break
        state.statuses[self.index] = status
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
    """Every child on every tick. It succeeds when `needed` of them do (all, by default), and fails
    when that many no longer can."""

    is_parallel = True

    def __init__(self, *children: Node[A], needed: int | None = None, name: str = "") -> None:
        super().__init__(*children, name=name)
        self.needed = len(children) if needed is None else needed

    def tick(self, agent: A, state: TreeState) -> Status:
        results = [child.tick(agent, state) for child in self.children]
        succeeded, running = results.count(SUCCESS), results.count(RUNNING)
        status = RUNNING
        if succeeded >= self.needed or succeeded + running < self.needed:
            status = SUCCESS if succeeded >= self.needed else FAILURE
            if running:
                abandon(self, agent, state)
        state.statuses[self.index] = status
        return status
