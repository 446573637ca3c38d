"""Which nodes are animated, and their keys."""

import numpy as np

from defilade.engine.animation import Channel
from defilade.engine.arrays import Floats
from defilade.engine.errors import InputError, Problem
from defilade.engine.importing.gltf.accessors import Accessors
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry
from defilade.engine.importing.source import Track

_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3}


class Animations:
    def __init__(self, document: Document, accessors: Accessors, axes: Floats) -> None:
        self._accessors, self._axes = accessors, axes[:3, :3]
        self._named: dict[str, list[tuple[str, str, Entry]]] = {}  # by node: the animation, what and how
        self._problems = document.problems
        for number, animation in enumerate(document.table("animations")):
            samplers = animation.children("samplers")
            for channel in animation.children("channels"):
                target = channel.child("target")
                if "node" in target and channel.count("sampler") < len(samplers):
                    node, sampler = (
                        document.follow(target, "node", "nodes"),
                        samplers[channel.count("sampler")],
                    )
                    name = animation.name or f"Animation{number or ''}"
                    self._named.setdefault(node.where, []).append((name, target.text("path"), sampler))

    def moves(self, node: Entry) -> bool:
        return any(target != "weights" for _, target, _ in self._named.get(node.where, ()))

    def channels(self, node: Entry) -> tuple[Channel, ...]:
        """In every animation. One that is broken is left out, with a warning."""
        found = []
        for name, target, sampler in self._named.get(node.where, ()):
            try:
                found += [self._channel(name, target, sampler)] if target in _WIDTHS else []
            except InputError as error:
                self._problems.append(Problem("warning", f'The animation "{name}" is broken: {error}'))
        if found and min(node.numbers("scale", (1, 1, 1))) < 0:  # a Transform has its mirror on another axis
            rest = {
                "rotation": node.numbers("rotation", (0, 0, 0, 1)),
                "scale": node.numbers("scale", (1, 1, 1)),
            }
            found[:0] = [
                Channel(name, target, "STEP", [0.0], self._z_up(target, np.array([key])))  # type: ignore[arg-type]
                for name in dict.fromkeys(channel.animation for channel in found)
                for target, key in rest.items()
            ]
        return tuple(found)

    @property
    def names(self) -> list[str]:
        return sorted({name for channels in self._named.values() for name, _, _ in channels})

    def channels_in(self, animation: str, node: Entry) -> list[Channel]:
        """Raises if one is broken."""
        own = self._named.get(node.where, ())
        return [self._channel(*each) for each in own if each[0] == animation and each[1] in _WIDTHS]

    def _channel(self, name: str, target: str, sampler: Entry) -> Channel:
        times = self._accessors.read(sampler, "input", 1).ravel().astype(np.float64)
        keys = self._accessors.read(sampler, "output", _WIDTHS[target]).astype(np.float64)
        how = sampler.text("interpolation", "LINEAR")
        count = len(times) * (3 if how == "CUBICSPLINE" else 1)
        if not (0 < count == len(keys) and np.isfinite(keys).all() and np.isfinite(times).all()):
            raise sampler.error("has keys that are missing, NaN or infinite")
        return Channel(name, target, how, np.maximum.accumulate(times).tolist(), self._z_up(target, keys))  # type: ignore[arg-type]

    def _z_up(self, target: str, keys: Floats) -> list[list[float]]:
        axes = np.abs(self._axes) if target == "scale" else self._axes
        turned: list[list[float]] = np.column_stack([keys[:, :3] @ axes.T, keys[:, 3:]]).tolist()
        return turned

    def track(self, node: Entry) -> Track | None:
        """Of the first animation that moves it. The way between two keys is taken to be straight."""
        moving = next((each for each in self._named.get(node.where, ()) if each[1] == "translation"), None)
        if moving is None:
            return None
        try:
            _, _, how, *numbers = self._channel(*moving)
        except InputError:
            return None  # `channels` says why
        times, keys = map(np.array, numbers)
        keys = keys[1::3] if how == "CUBICSPLINE" else keys  # each of those lies between its two tangents
        rising = np.append(True, times[1:] > times[:-1])
        return Track(times[rising], keys[rising])
