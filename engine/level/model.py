"""A file's nodes as they were built, and the files that are instantiated into a level."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from defilade.engine.affine import (
    IDENTITY,
    IN_PLACE,
    Affine,
    Placement,
    determinant,
    inverse,
    matrix_from,
    times,
)
from defilade.engine.anchored import Anchored
from defilade.engine.animation import AnimationPlayer
from defilade.engine.arrays import Vec3, box_round
from defilade.engine.errors import InputError
from defilade.engine.files import find_named_file
from defilade.engine.importing import ImportedScene, Part, import_scene
from defilade.engine.importing.fixtures import Doorway
from defilade.engine.importing.model import Surface
from defilade.engine.packed_scene import PackedNode, PackedScene
from defilade.engine.plain_data import fields_of, saved_as
from defilade.engine.transform import affine_of, transforms_of
from defilade.engine.vectors import as_vec3

__all__ = ["FromFile", "Model", "load_scene"]

MODEL_SUFFIXES = (".glb", ".gltf", ".obj")
MODELS_KEPT = 256
STILL = 1e-4  # metres
UNTURNED = 1e-7  # by which the numbers of a turn may differ from none
FARTHEST = 1e5  # metres from the origin, or times its size, beyond which a mesh is gone
SMALLEST = 1e-12  # of its volume, under which likewise


@saved_as("FromFile")
@dataclass(frozen=True, slots=True)
class FromFile:
    """The node of a file whose mesh and animations this one has."""

    node: int  # its index in the file's packed scene
    file: str = ""  # a whole path; empty for the match's level
    digest: str = ""  # of the file's content


class Model:
    """What is needed to tell how far a file's nodes are from where they were built."""

    def __init__(self, imported: ImportedScene) -> None:
        self.imported = imported
        self.meshes: dict[int, list[Part]] = {}
        for part in imported.parts:
            self.meshes.setdefault(part.node, []).append(part)
        self.doorways = {doorway.node: doorway for doorway in imported.fixtures.doors}
        self._copied: dict[tuple[int, int], list[Part]] = {}

    @cached_property
    def transforms(self) -> list[dict[str, object]]:
        """The fields of each node's `Transform`."""
        return [transform.values() for transform in transforms_of(self.imported.scene)]

    @cached_property
    def anchored(self) -> dict[int, Anchored]:
        """The nodes that cannot be changed by themselves."""
        imported, paths = self.imported, self.imported.scene.paths()
        marked = {marker.path for marker in imported.markers if marker.kind != "trigger"}
        marker = Anchored(
            "is a marker, which is read when the level is loaded", "Change it in the level's file"
        )
        found = {node: marker for node, path in enumerate(paths) if path in marked}
        for piece, whole in imported.pieces.items():
            name = imported.scene.nodes[whole].name
            found[piece] = Anchored(f'is a piece of "{name}", which moves as one', f'Use "{name}"', name)
        return found

    @cached_property
    def props(self) -> dict[int, tuple[Surface, Vec3]]:
        """By node, what each prop is made of, and its middle."""
        found = {}
        for node, parts in self.meshes.items():
            if any(part.surface.is_prop for part in parts):
                breaking = [part for part in parts if part.surface.destructible or part.surface.explosive]
                low, high = box_round(np.concatenate([part.vertices for part in parts]))
                found[node] = (breaking or parts[:1])[-1].surface, as_vec3((low + high) / 2)
        return found

    def components(self, node: int, file: str = "") -> Iterator[object]:
        """Those that tie a node of the tree to this one."""
        if node in self.meshes or node in self.imported.channels:
            yield FromFile(node, file, file and self.imported.digest)
        if node in self.anchored:
            yield self.anchored[node]

    def placement(self, node: int, frame: Affine) -> Placement | None:
        """Of the node's mesh, given its matrix in the world. None if nothing is left of it there."""
        built, back = self._frames[node]
        a, b, c, x, d, e, f, y, g, h, i, z = frame
        if frame[0::4] == built[0::4] and frame[1::4] == built[1::4] and frame[2::4] == built[2::4]:
            x, y, z = x - built[3], y - built[7], z - built[11]
        else:
            placement = times(frame, back) if back else _of_a_flat_node(frame, built)
            a, b, c, x, d, e, f, y, g, h, i, z = placement
            if math.hypot(a - 1, b, c, d, e - 1, f, g, h, i - 1) > UNTURNED:
                is_left = abs(determinant(placement)) > SMALLEST and math.hypot(*placement) < FARTHEST
                return placement if is_left else None
        squared = x * x + y * y + z * z
        return IN_PLACE if squared <= STILL**2 else (x, y, z) if squared < FARTHEST**2 else None

    def copied(self, node: int, number: int) -> list[Part]:
        """The node's parts, as those of another. They are the same objects each time."""
        if len(self._copied) > MODELS_KEPT**2:
            self._copied.clear()
        if (node, number) not in self._copied:
            self._copied[node, number] = [replace(part, node=number) for part in self.meshes.get(node, ())]
        return self._copied[node, number]

    def source_of(self, copy: FromFile) -> Model | None:
        """The model that a node in this level's tree is from. None, with a warning, if its file is lost."""
        return _stored_model(copy.file, copy.digest, self.imported.sources[:1]) if copy.file else self

    def parts_for(self, copies: Mapping[int, FromFile]) -> list[Part]:
        sources = ((number, copy, self.source_of(copy)) for number, copy in sorted(copies.items()))
        return [part for number, copy, model in sources if model for part in model.copied(copy.node, number)]

    def doorways_for(self, copies: Mapping[int, FromFile]) -> tuple[Doorway, ...]:
        """Those among the copies, as they were built."""
        sources = ((number, copy, self.source_of(copy)) for number, copy in sorted(copies.items()))
        found = ((number, model and model.doorways.get(copy.node)) for number, copy, model in sources)
        return tuple(replace(door, node=number) for number, door in found if door)

    def check_copy(self, node: int) -> None:
        """Refuse what works only where the level was baked with it."""
        for part in self.meshes.get(node, ()):
            if (kind := part.surface.fixture) in ("lift", "ladder"):
                raise InputError(
                    f'{self.imported.name}: "{self.imported.scene.paths()[node]}" is a {kind}, '
                    "which is baked with the level and cannot be instantiated. Put it in the level's file."
                )

    @cached_property
    def _frames(self) -> list[tuple[Affine, Affine | None]]:
        """Each node's matrix in the world, and its inverse if it has one."""
        frames: list[Affine] = []
        for node, transform in zip(
            self.imported.scene.nodes, transforms_of(self.imported.scene), strict=True
        ):
            frames.append(times(frames[node.parent] if node.parent >= 0 else IDENTITY, affine_of(transform)))
        return [(frame, inverse(frame) if determinant(frame) else None) for frame in frames]


_loaded: dict[str, Model] = {}  # by digest, the least recently loaded first


def load_scene(path: Path | str) -> PackedScene:
    """A .glb, .gltf or .obj file, for `tree.instantiate`. Its nodes are under one that is named after it."""
    path = Path(path)
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise InputError(f"{path}: cannot be instantiated. Export it as a .glb, a .gltf or an .obj.")
    model = _remembered(import_scene(path))
    for problem in model.imported.problems:
        if problem.node is None:  # of the file, such as a broken image, and not of how it serves as a level
            warnings.warn(f"{path}: {problem.message}", stacklevel=2)
    top = {"AnimationPlayer": fields_of(AnimationPlayer())} if model.imported.channels else {}
    nodes = [PackedNode(path.stem.strip(".") or "Scene", components=top)]
    for index, node in enumerate(model.imported.scene.nodes):
        model.check_copy(index)
        if index in model.anchored and not model.anchored[index].whole:
            raise model.anchored[index].refusal(
                f'{path}: "{model.imported.scene.paths()[index]}"', "instantiated"
            )
        tied = {type(c).__name__: fields_of(c) for c in model.components(index, path.resolve().as_posix())}
        nodes.append(replace(node, parent=node.parent + 1, components={**node.components, **tied}))
    return PackedScene(tuple(nodes))


def _remembered(imported: ImportedScene) -> Model:
    model = _loaded[imported.digest] = Model(imported)
    if len(_loaded) > MODELS_KEPT:
        del _loaded[next(iter(_loaded))]
    return model


def _stored_model(file: str, digest: str, level_files: tuple[Path, ...]) -> Model | None:
    return _loaded.get(digest) or _found_again(file, digest, level_files)


@lru_cache(MODELS_KEPT)
def _found_again(file: str, digest: str, level_files: tuple[Path, ...]) -> Model | None:
    """A saved match or a recording names the file. It may have gone to another machine with its level."""
    cause = "is not there"
    for path in (p for p in find_named_file(file, level_files) if p.suffix.lower() in MODEL_SUFFIXES):
        try:
            if (imported := import_scene(path)).digest == digest:
                return _remembered(imported)
            cause = "has changed since it was instantiated"
        except InputError as error:
            cause = f"cannot be read ({error})"
    warnings.warn(
        f"{file} {cause}, so its meshes are left out. Put it back, or beside the level.", stacklevel=2
    )
    return None


def _of_a_flat_node(frame: Affine, built: Affine) -> Affine:
    """A node that was scaled to nothing along some axis keeps that axis as it is."""
    back = matrix_from(inverse(built))
    return tuple((np.eye(4) + (matrix_from(frame) - matrix_from(built)) @ back)[:3].ravel().tolist())
