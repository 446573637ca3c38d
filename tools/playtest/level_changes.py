"""The objects and markers that differ between two versions of a level."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from defilade.engine.arrays import Floats
from defilade.engine.importing import Marker
from defilade.engine.importing.model import ImportedScene, Part
from defilade.engine.triangles import face_normals
from defilade.engine.vectors import direction

_SAME_PLACE = 0.01  # metres
_SAME_AREA = 1e-3  # as a share


@dataclass(frozen=True, slots=True, eq=False)
class ChangedObject:
    path: str
    how: Literal["added", "removed", "moved", "reshaped", "marked differently"]
    before: Floats  # its corners; of one that was reshaped, only those that changed
    after: Floats

    def __str__(self) -> str:
        if self.how != "moved":
            return self.how
        return f"moved {math.dist(self.before.mean(axis=0), self.after.mean(axis=0)):.2g} m"


@dataclass(frozen=True, slots=True, eq=False)
class _Shape:
    points: Floats
    area: float  # m²
    markup: frozenset[str]


def changed_objects(first: ImportedScene, second: ImportedScene) -> list[ChangedObject]:
    """The largest first. A new name, colour or order of vertices alone changes no match, and is left out."""
    before, after, nothing = _shapes(first), _shapes(second), np.zeros((0, 3))
    changes = [_change(path, shape, after[path]) for path, shape in before.items() if path in after]
    added = {path: shape for path, shape in after.items() if path not in before}
    by_size = defaultdict(list)
    for path, shape in added.items():
        by_size[_size(shape)].append(path)
    for path, shape in before.items():
        if path not in after:
            twins = (new for new in by_size[_size(shape)] if new in added)
            if renamed := next((new for new in twins if not _change(new, shape, added[new])), None):
                del added[renamed]
            else:
                changes.append(ChangedObject(path, "removed", shape.points, nothing))
    changes += [ChangedObject(path, "added", nothing, shape.points) for path, shape in added.items()]
    return sorted(filter(None, changes), key=lambda change: -_span(change))


def _shapes(imported: ImportedScene) -> dict[str, _Shape]:
    paths, parts = imported.scene.paths(), defaultdict(list)
    for part in imported.parts:
        parts[paths[part.node]].append(part)
    shapes = {path: _mesh_shape(own) for path, own in parts.items()}
    for marker in imported.markers:
        shapes[marker.path + f" ({marker.kind})" * (marker.path in parts)] = _marker_shape(marker)
    return shapes


def _mesh_shape(parts: list[Part]) -> _Shape:
    triangles = np.concatenate([part.vertices[part.faces] for part in parts])
    doubled = face_normals(triangles)
    points = np.unique(triangles.reshape(-1, 3).round(3), axis=0)
    markup = frozenset(f"{part.surface} {part.surface.fixture}" for part in parts)
    return _Shape(points, float(np.linalg.norm(doubled, axis=1).sum() / 2), markup)


def _marker_shape(marker: Marker) -> _Shape:
    points = [marker.position, *marker.points]
    if marker.extent:
        axes = np.array([direction(marker.yaw - 90, 0), direction(marker.yaw, 0), (0, 0, 1)])
        corners = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
        points += (marker.position + (corners * marker.extent) @ axes).tolist()
    rest = replace(marker, path="", position=(0, 0, 0), yaw=round(marker.yaw) % 360, extent=None, points=())
    return _Shape(np.array(points, float), 0.0, frozenset([repr(rest)]))


def _change(path: str, old: _Shape, new: _Shape) -> ChangedObject | None:
    gone, come = _missing(old.points, new.points), _missing(new.points, old.points)
    is_as_large = math.isclose(old.area, new.area, rel_tol=_SAME_AREA)
    if not (len(gone) or len(come)):
        if is_as_large and old.markup == new.markup:
            return None
        return ChangedObject(
            path, "marked differently" if is_as_large else "reshaped", old.points, new.points
        )
    shift = new.points.mean(axis=0) - old.points.mean(axis=0)
    if is_as_large and not len(_missing(old.points + shift, new.points)):
        return ChangedObject(path, "moved", old.points, new.points)
    is_local = len(gone) < len(old.points) / 2 and len(come) < len(new.points) / 2
    return ChangedObject(path, "reshaped", *((gone, come) if is_local else (old.points, new.points)))


def _missing(points: Floats, among: Floats) -> Floats:
    return np.asarray(points[KDTree(among).query(points)[0] > _SAME_PLACE])


def _size(shape: _Shape) -> tuple[float, ...]:
    return tuple(np.append(shape.points.min(axis=0), shape.points.max(axis=0)).round(1).tolist())


def _span(change: ChangedObject) -> float:
    return float(np.linalg.norm(np.ptp(np.concatenate([change.before, change.after]), axis=0)))
