"""Behaviour trees. One tree serves any number of agents; each agent keeps a `TreeState`."""

from __future__ import annotations

import copy
import enum
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeVar

from defilade.engine.behaviour.names import name_of
from defilade.engine.plain_data import saved_as

A = TypeVar("A")


@saved_as("Status")
class Status(enum.IntEnum):
    FAILURE = 0
    SUCCESS = 1
    RUNNING = 2


FAILURE, SUCCESS, RUNNING = Status.FAILURE, Status.SUCCESS, Status.RUNNING


@saved_as("TreeState")
@dataclass(slots=True)
class TreeState:
    """Plain data, keyed by each node's place in the tree."""

    now: float = 0.0  # seconds, at the last tick
    statuses: dict[int, Status] = field(default_factory=dict)  # of the nodes that the last tick reached
    acting: list[int] = field(default_factory=list)  # the actions that are running
    marks: dict[int, float] = field(default_factory=dict)  # what running nodes note for the next tick
    previous: dict[int, float] = field(default_factory=dict)  # the marks of the tick before
    timers: dict[int, float] = field(default_factory=dict)  # notes that outlast a run


class Node(Generic[A]):
    """Subclasses implement `tick`, and note their result in `state.statuses`."""

    is_guard = False  # it only asks, so a running sequence asks it again on every tick
    is_parallel = False

    def __init__(self, *children: Node[A], name: str = "") -> None:
        self.children = tuple(map(_checked, children))
        self.name = name or type(self).__name__
        self.index = 0

    def tick(self, agent: A, state: TreeState) -> Status:
        raise NotImplementedError

    def __copy__(self) -> Self:
        """Each match copies hundreds of nodes, and the general way takes four times as long."""
        twin = object.__new__(type(self))
        held: Any = object.__getstate__(self)  # its attributes, and its slots if it has any
        for attributes in held if type(held) is tuple else (held,):
            for name, value in attributes.items():
                object.__setattr__(twin, name, value)
        return twin


class Condition(Node[A]):
    is_guard = True

    def __init__(self, test: Callable[[A], object], name: str = "") -> None:
        super().__init__(name=name or name_of(test))
        self.test = test

    def __call__(self, agent: A) -> bool:
        return bool(self.test(agent))

    def tick(self, agent: A, state: TreeState) -> Status:
        status = state.statuses[self.index] = SUCCESS if self.test(agent) else FAILURE
        return status


class Action(Node[A]):
    """Does something, and returns a `Status`; True and None mean success, and False failure.

    `on_stop` is called once when an action that was running, or has an `on_start`, ends or is interrupted.
    That comes before the action that takes its place starts, unless that one was being tried on every
    tick: a try that fails interrupts nothing, so there the first run comes first.
    """

    def __init__(
        self,
        run: Callable[[A], Status | bool | None],
        name: str = "",
        on_start: Callable[[A], object] | None = None,
        on_stop: Callable[[A], object] | None = None,
    ) -> None:
        super().__init__(name=name or name_of(run))
        self.run, self.on_start, self.on_stop = run, on_start, on_stop
        self.rivals: dict[int, Action[A]] = {}  # the actions that cannot run beside this one

    def __call__(self, agent: A) -> Status | bool | None:
        return self.run(agent)

    def tick(self, agent: A, state: TreeState) -> Status:
        acting, index = state.acting, self.index
        resumed = index in acting
        if not resumed:
            if acting and index not in state.previous:
                self._stop_rivals(agent, state)
            if self.on_start:
                self.on_start(agent)
        result = self.run(agent)
        if result is RUNNING:
            status = RUNNING
            if not resumed:
                self._stop_rivals(agent, state)
                acting.append(index)
        else:
            status = SUCCESS if result or result is None else FAILURE
            if resumed:
                self.stop(agent, state)
            elif self.on_start and self.on_stop:
                self.on_stop(agent)
            state.marks[index] = 0  # it was tried
        state.statuses[index] = status
        return status

    def stop(self, agent: A, state: TreeState) -> None:
        state.acting.remove(self.index)
        if self.on_stop:
            self.on_stop(agent)

    def _stop_rivals(self, agent: A, state: TreeState) -> None:
        for other in state.acting[:]:
            if other in self.rivals:
                self.rivals[other].stop(agent, state)


def _checked(node: Node[A]) -> Node[A]:
    if not isinstance(node, Node):
        raise TypeError(f"{node!r} is not a tree node. Mark it with @condition or @action.")
    return node


def condition(test: Callable[[A], object]) -> Condition[A]:
    return Condition(test)


def action(run: Callable[[A], Status | bool | None]) -> Action[A]:
    return Action(run)


def abandon(node: Node[A], agent: A, state: TreeState) -> None:
    """Interrupt whatever is running at or below `node`."""
    state.marks.pop(node.index, None)
    if isinstance(node, Action) and node.index in state.acting:
        node.stop(agent, state)
    for child in node.children:
        abandon(child, agent, state)


class Tree(Generic[A]):
    def __init__(self, root: Node[A]) -> None:
        self.nodes: list[Node[A]] = []  # parents first; a node's `index` is its place here
        self.depths: list[int] = []
        self._actions: dict[int, Action[A]] = {}
        self.root = self._adopt(_checked(root), 0)
        self._find_rivals(self.root, self._actions)

    def tick(self, agent: A, state: TreeState, now: float = 0.0) -> Status:
        state.now, state.previous, state.marks = now, state.marks, {}
        statuses = state.statuses = {}
        status = self.root.tick(agent, state)
        for index in state.acting[:]:
            if index not in self._actions:  # left by a tree that has since been swapped for this one
                state.acting.remove(index)
            elif index not in statuses:
                self._actions[index].stop(agent, state)
        return status

    def interrupt(self, agent: A, state: TreeState) -> None:
        """Stop whatever is running, so that the next tick starts afresh."""
        for index in sorted(state.acting):
            if index in self._actions and index in state.acting:
                self._actions[index].stop(agent, state)
        state.marks.clear()
        state.acting.clear()

    def doing(self, state: TreeState) -> str:
        """The name of the first running action, or nothing."""
        running = self._actions.get(state.acting[0]) if state.acting else None
        return running.name if running else ""

    def _adopt(self, original: Node[A], depth: int) -> Node[A]:
        # Copied, so that one node can stand in several places and several trees.
        node = copy.copy(original)
        node.index = len(self.nodes)
        self.nodes.append(node)
        self.depths.append(depth)
        if isinstance(node, Action):
            self._actions[node.index] = node
        node.children = tuple([self._adopt(child, depth + 1) for child in original.children])
        return node

    def _find_rivals(self, node: Node[A], rivals: dict[int, Action[A]]) -> None:
        """An action's rivals are all the tree's, but for those in other branches of a `Parallel` above it."""
        if isinstance(node, Action):
            node.rivals = rivals
        for child in node.children:
            if node.is_parallel:
                beside = _span(node) - _span(child)
                self._find_rivals(
                    child, {index: each for index, each in rivals.items() if index not in beside}
                )
            else:
                self._find_rivals(child, rivals)


def _span(node: Node[A]) -> set[int]:
    """The places of a node and of all below it."""
    return {node.index}.union(*map(_span, node.children))
