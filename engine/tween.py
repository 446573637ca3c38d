"""A tween: fields of components, eased to new values over time. `systems/world/animating.py` runs it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from defilade.engine.errors import BadValue
from defilade.engine.parsing import finite
from defilade.engine.plain_data import fields_of, saved_as
from defilade.engine.settings import named, spelt
from defilade.engine.world import World

if TYPE_CHECKING:
    from defilade.engine.scene_tree import Node


def _bounce(t: float) -> float:
    """Arcs that grow, each given by its middle and its height."""
    arcs = ((0.0, 1.0), (1.5, 0.25), (2.25, 0.0625), (2.625, 0.015625))
    return max(height - (2.75 * (1 - t) - middle) ** 2 for middle, height in arcs)


# Each eases in, from 0 to 1.
_TRANSITIONS: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "sine": lambda t: 1 - math.cos(t * math.pi / 2),
    "quad": lambda t: t**2,
    "cubic": lambda t: t**3,
    "quart": lambda t: t**4,
    "quint": lambda t: t**5,
    "expo": lambda t: (2 ** (10 * t) - 1) / 1023,
    "circ": lambda t: 1 - math.sqrt(1 - t * t),
    "back": lambda t: t * t * (2.70158 * t - 1.70158),
    "elastic": lambda t: (2 ** (10 * t) - 1) / 1023 * math.cos((1 - t) * math.tau / 0.3),
    "bounce": _bounce,
}
_EASES: dict[str, Callable[[Callable[[float], float], float], float]] = {
    "in": lambda curve, t: curve(t),
    "out": lambda curve, t: 1 - curve(1 - t),
    "in_out": lambda curve, t: curve(2 * t) / 2 if t < 0.5 else 1 - curve(2 - 2 * t) / 2,
    "out_in": lambda curve, t: (1 - curve(1 - 2 * t)) / 2 if t < 0.5 else (1 + curve(2 * t - 1)) / 2,
}
_AXES = {"x": 0, "y": 1, "z": 2}


@saved_as("Tweener")
@dataclass(slots=True)
class Tweener:
    """One field on its way to a value; or, with no component, a wait."""

    duration: float  # seconds
    entity: int = 0
    component: str = ""
    name: str = ""
    axis: int | None = None  # the one number of a vector that changes
    final: tuple[float, ...] = ()
    trans: str = "linear"
    ease: str = "in_out"
    delay: float = 0.0  # seconds
    relative: bool = False
    given_start: tuple[float, ...] | None = None
    start: tuple[float, ...] | None = None  # once it has begun
    ended: bool = False

    def set_trans(self, trans: str) -> Self:
        self.trans = spelt(_TRANSITIONS, trans, "trans")
        return self

    def set_ease(self, ease: str) -> Self:
        self.ease = spelt(_EASES, ease, "ease")
        return self

    def set_delay(self, seconds: float) -> Self:
        self.delay = _seconds(seconds)
        return self

    def as_relative(self) -> Self:
        """Add the final value to the one that it starts from."""
        self.relative = True
        return self

    def from_(self, value: float | Sequence[float]) -> Self:
        self.given_start = _numbers(value, len(self.final), self.name)
        return self

    def show(self, world: World, elapsed: float) -> None:
        """Write the value that it has so long after its step began."""
        if self.ended or elapsed < self.delay or not self.component or not world.exists(self.entity):
            return
        held = next((c for c in world.components(self.entity) if type(c).__name__ == self.component), None)
        if held is None:
            return
        now = getattr(held, self.name)
        values = list(now) if isinstance(now, (tuple, list)) else [now]
        span = slice(None) if self.axis is None else slice(self.axis, self.axis + 1)
        self.start = self.start or self.given_start or tuple(values[span])
        self.ended = elapsed >= self.delay + self.duration
        curve = _TRANSITIONS[self.trans]
        share = 1.0 if self.ended else _EASES[self.ease](curve, (elapsed - self.delay) / self.duration)
        pairs = zip(self.start, self.final, strict=True)
        values[span] = [a + b * share if self.relative else a * (1 - share) + b * share for a, b in pairs]
        if isinstance(now, (tuple, list)):
            setattr(held, self.name, type(now)(values))
        else:
            setattr(held, self.name, values[0])


@saved_as("Tween")
@dataclass(slots=True)
class Tween:
    """Make one with `node.create_tween()`. Its steps run one after another, and then it is freed."""

    TRANS_LINEAR: ClassVar[str] = "linear"
    TRANS_SINE: ClassVar[str] = "sine"
    TRANS_QUAD: ClassVar[str] = "quad"
    TRANS_CUBIC: ClassVar[str] = "cubic"
    TRANS_QUART: ClassVar[str] = "quart"
    TRANS_QUINT: ClassVar[str] = "quint"
    TRANS_EXPO: ClassVar[str] = "expo"
    TRANS_CIRC: ClassVar[str] = "circ"
    TRANS_BACK: ClassVar[str] = "back"
    TRANS_ELASTIC: ClassVar[str] = "elastic"
    TRANS_BOUNCE: ClassVar[str] = "bounce"
    EASE_IN: ClassVar[str] = "in"
    EASE_OUT: ClassVar[str] = "out"
    EASE_IN_OUT: ClassVar[str] = "in_out"
    EASE_OUT_IN: ClassVar[str] = "out_in"

    owner: int = 0  # the node that made it
    steps: list[list[Tweener]] = field(default_factory=list)  # those of one step run together
    loops: int = 1  # times that it has still to run, this one included; 0 for ever
    speed_scale: float = 1.0
    running: bool = True
    killed: bool = False
    step: int = 0
    elapsed: float = 0.0  # seconds into that step
    trans: str = "linear"  # for the tweeners that are added next
    ease: str = "in_out"
    all_parallel: bool = False
    next_parallel: bool = False

    def tween_property(
        self, node: Node, property: str, final_val: float | Sequence[float], duration: float
    ) -> Tweener:
        """`property` is a field of the `Transform`, such as "yaw" or "position:z", or "Component.field"."""
        path, _, axis = property.partition(":")
        kind, _, name = path.rpartition(".")
        held = {type(component).__name__: component for component in node.tree.world.components(node.entity)}
        kind = spelt(held, kind or "Transform", f'the component of "{node.path}"')
        values = held[kind].values() if hasattr(held[kind], "columns") else fields_of(held[kind])
        name = spelt(values, name, f"the field of {kind}")
        now, index = values[name], named(_AXES, axis, "axis") if axis else None
        numbers = now if isinstance(now, (tuple, list)) else [now]
        is_plain = all(type(number) in (int, float) for number in numbers)
        is_count = hasattr(held[kind], "columns") and type(now) is int
        if not is_plain or is_count or (index is not None and (index >= len(numbers) or numbers is not now)):
            raise BadValue(f'"{property}" of "{node.path}" is {now!r}. Tween a float, or a vector of them.')
        setattr(held[kind], name, now)  # so that a field that may not be written is refused now
        final = _numbers(final_val, len(numbers) if index is None else 1, property)
        return self._add(
            Tweener(_seconds(duration), node.entity, kind, name, index, final, self.trans, self.ease)
        )

    def tween_interval(self, seconds: float) -> Tweener:
        return self._add(Tweener(_seconds(seconds)))

    def set_trans(self, trans: str) -> Self:
        self.trans = spelt(_TRANSITIONS, trans, "trans")
        return self

    def set_ease(self, ease: str) -> Self:
        self.ease = spelt(_EASES, ease, "ease")
        return self

    def set_loops(self, loops: int = 0) -> Self:
        """Run so many times, or with 0 for ever."""
        self.loops = max(int(finite(loops, "A tween's loops")), 0)
        return self

    def set_speed_scale(self, speed: float) -> Self:
        self.speed_scale = max(finite(speed, "A tween's speed"), 0.0)
        return self

    def set_parallel(self, parallel: bool = True) -> Self:
        self.all_parallel = self.next_parallel = parallel
        return self

    def parallel(self) -> Self:
        """Have the next tweener run together with the last."""
        self.next_parallel = True
        return self

    def chain(self) -> Self:
        """Have the next tweener wait for the last, in a tween that is parallel."""
        self.next_parallel = False
        return self

    def pause(self) -> None:
        self.running = False

    def play(self) -> None:
        self.running = not self.killed

    def kill(self) -> None:
        self.running, self.killed = False, True

    def is_running(self) -> bool:
        return self.running

    def advance(self, world: World, seconds: float) -> bool:
        """Returns whether it has finished."""
        self.elapsed += seconds * self.speed_scale
        while self.step < len(self.steps):
            tweeners = self.steps[self.step]
            length = max(each.delay + each.duration for each in tweeners)
            is_over = self.elapsed >= length - 1e-9
            for tweener in tweeners:
                tweener.show(world, math.inf if is_over else self.elapsed)
            if not is_over:
                return False
            self.elapsed, self.step = max(self.elapsed - length, 0.0), self.step + 1
            for tweener in tweeners:
                tweener.start, tweener.ended = None, False
            if self.step == len(self.steps) and self.loops != 1:
                self.step, self.loops = 0, max(self.loops - 1, 0)
                if sum(each.delay + each.duration for step in self.steps for each in step) < world.dt:
                    self.elapsed = 0.0  # at most one round in a tick, or it might never end
                    return False
        return True

    def _add(self, tweener: Tweener) -> Tweener:
        if self.killed:
            raise BadValue("This tween has ended. Make another with create_tween().")
        if self.next_parallel and self.steps:
            self.steps[-1].append(tweener)
        else:
            self.steps.append([tweener])
        self.next_parallel = self.all_parallel
        return tweener


def _seconds(value: float) -> float:
    if finite(value, "A tween's time") < 0:
        raise BadValue(f"A tween cannot take {value} seconds. Give 0 or more.")
    return float(value)


def _numbers(value: float | Sequence[float], count: int, name: str) -> tuple[float, ...]:
    numbers = np.ravel(value).tolist()
    if len(numbers) != count:
        raise BadValue(f'"{name}" cannot be tweened to {value!r}. Give {count} number{"s" * (count > 1)}.')
    return tuple(finite(number, f'"{name}"') for number in numbers)
