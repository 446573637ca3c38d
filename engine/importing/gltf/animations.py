"""Which nodes are animated, and the keys of those whose location is."""

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.importing.gltf.accessors import Accessors
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry
from defilade.engine.importing.source import Track


class Animations:
    def __init__(self, document: Document, accessors: Accessors, axes: Floats) -> None:
        self._accessors, self._axes = accessors, axes[:3, :3]
        self._samplers: dict[str, dict[str, Entry]] = {}  # by node, then by what they animate
        for animation in document.table("animations"):
            samplers = animation.children("samplers")
            for channel in animation.children("channels"):
                target = channel.child("target")
                if "node" in target and channel.count("sampler") < len(samplers):
                    own = self._samplers.setdefault(document.follow(target, "node", "nodes").where, {})
                    own.setdefault(target.text("path"), samplers[channel.count("sampler")])

    def moves(self, node: Entry) -> bool:
        return not self._samplers.get(node.where, {}).keys() <= {"weights"}

    def track(self, node: Entry) -> Track | None:
        """Of the first animation that moves it. The way between two keys is taken to be straight."""
        sampler = self._samplers.get(node.where, {}).get("translation")
        if sampler is None:
            return None
        times = self._accessors.read(sampler, "input", 1).ravel().astype(np.float64)
        keys = self._accessors.read(sampler, "output", 3).astype(np.float64)
        if sampler.text("interpolation", "LINEAR") == "CUBICSPLINE":
            keys = keys[1::3]  # each key lies between its two tangents
        if not (0 < len(times) == len(keys) and np.isfinite(keys).all() and np.isfinite(times).all()):
            raise sampler.error("has keys that are missing, NaN or infinite")
        rising = np.append(True, times[1:] > np.maximum.accumulate(times)[:-1])
        return Track(times[rising], keys[rising] @ self._axes.T)
