"""A scene as a file states it: already Z up, but not yet placed and with its markup unread."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from defilade.engine.animation import Channel
from defilade.engine.arrays import Floats
from defilade.engine.errors import Problem
from defilade.engine.importing.model import Material

Properties: TypeAlias = Mapping[str, Any]

Y_UP_TO_Z_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


@dataclass(frozen=True, slots=True, eq=False)
class Primitive:
    """Triangles that share a material, in their node's own space."""

    vertices: Floats
    faces: NDArray[np.int32]
    material: Material = field(default_factory=Material)
    material_properties: Properties = field(default_factory=dict)
    normals: NDArray[np.float32] | None = None
    uvs: NDArray[np.float32] | None = None
    colours: NDArray[np.float32] | None = None


@dataclass(frozen=True, slots=True, eq=False)
class SourceMesh:
    primitives: tuple[Primitive, ...]
    name: str = ""
    properties: Properties = field(default_factory=dict)


class Track(NamedTuple):
    """The keys of a node's animated location."""

    times: Floats  # seconds, rising
    locations: Floats  # (n, 3), within the parent


@dataclass(frozen=True, slots=True, eq=False)
class SourceNode:
    name: str
    parent: int = -1  # the index of an earlier node
    matrix: Floats = field(default_factory=lambda: np.eye(4))
    mesh: SourceMesh | None = None
    properties: Properties = field(default_factory=dict)
    instances: Floats | None = None  # (n, 4, 4): the mesh stands at each of these, within the node
    visible: bool = True
    is_device: bool = False  # a camera or a light, which is no Empty
    animated: bool = False  # an animation moves, turns or scales it
    track: Track | None = None
    channels: tuple[Channel, ...] = ()


@dataclass(frozen=True, slots=True, eq=False)
class SourceScene:
    nodes: tuple[SourceNode, ...]
    properties: Properties = field(default_factory=dict)
    problems: tuple[Problem, ...] = ()
    files: tuple[Path, ...] = ()
    generator: str = ""  # the program that wrote the file
