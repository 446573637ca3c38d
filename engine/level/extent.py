"""How much of a level to bake: all of it, the part with something on it, or none if its size is absurd."""

import math
from dataclasses import replace

import numpy as np

from defilade.engine.arrays import Floats, box_round
from defilade.engine.errors import NoFloor, Problem, UnplayableLevel
from defilade.engine.importing import ImportedScene, Part
from defilade.engine.importing.proportions import proportion_problems
from defilade.engine.level.heights import ALL_HEIGHTS, without_far_layers
from defilade.engine.level.settings import LevelSettings
from defilade.engine.navigation.bake.geometry import Bounds, fit_tiles, is_ground, tile_grid
from defilade.engine.navigation.tiles import MOST_TILES
from defilade.engine.triangles import are_steep, face_normals

__all__ = ["find_extent", "no_floor"]

ALWAYS_WHOLE = 250.0  # metres; a level no wider than this is never cropped
SPARSE = 0.3  # a level is cropped if its content needs less than this share of it
BACKDROP = 0.5  # share of the level's width; a wall this long is a rim or a sky, not content
SKY = 4.0  # a sky is at most this many times wider than high, and this many times higher than the land
MAP_CELLS = 32  # along each side of the map on which content is clustered
STRAY = 0.05  # share of the largest cluster's walls under which a cluster is left out
MOST_WALLS = 200_000  # triangles looked at in one part
FARTHEST = 20_000.0  # metres from the origin, beyond which single precision is coarser than 2 mm
USUAL_WIDTH = 80.0  # metres


def find_extent(imported: ImportedScene, settings: LevelSettings) -> tuple[Bounds | None, list[Problem]]:
    """The box to bake, or None for everything."""
    solid = [part for part in imported.parts if is_ground(part)]
    if not solid:
        raise NoFloor(f"{imported.name}: has no floor, as it has no solid mesh. Add one to walk on.")
    fences = _fences(imported)
    heights, problems = ALL_HEIGHTS, list[Problem]()
    if not fences:
        solid, heights, problems = without_far_layers(imported, solid, settings.body.slope)
    box = whole = _box_of([part.vertices for part in solid])
    if fences:
        box = _box_of(fences).clip(whole[0], whole[1])
    elif _width(whole) > ALWAYS_WHOLE:
        solid = _without_sky(solid)
        _refuse_wrong_units(replace(imported, parts=tuple(solid)))
        walls = np.concatenate([_walls(part, settings.body.slope) for part in solid])
        content = land = _box_of([part.vertices for part in solid])
        if _width(land) > ALWAYS_WHOLE:
            content = _content(imported, walls, land, settings.bake.content_margin)
        if _area(content) < SPARSE * _area(whole):
            box, problems = content, [*problems, _cropped(whole, content)]
    if heights != ALL_HEIGHTS:
        box = np.column_stack([box[:, :2], box[:, 2].clip(*heights)])
    (x0, y0, z0), (x1, y1, z1) = box.tolist()
    bounds = (x0, y0, z0), (x1, y1, z1)
    _refuse_oversize(imported, box, bounds, settings)
    return (None if box is whole else bounds), problems


def no_floor(imported: ImportedScene, settings: LevelSettings) -> UnplayableLevel:
    body = settings.body
    if suspicions := proportion_problems(imported):
        cure = " ".join(problem.message for problem in suspicions)
    elif _fences(imported):
        cure = "Check that the bounds marker takes in the floor."
    else:
        cure = "Add a floor, and check that its normals point up and that it was exported with +Y Up."
    return NoFloor(
        f"{imported.name}: has no floor: no surface that faces up, slopes under {body.slope:g} degrees "
        f"and has room to walk about on. {cure}"
    )


def _box_of(groups: list[Floats]) -> Floats:
    return box_round(np.concatenate(groups))


def _width(box: Floats) -> float:
    return float((box[1] - box[0])[:2].max())


def _area(box: Floats) -> float:
    return float((box[1] - box[0])[:2].prod())


def _fences(imported: ImportedScene) -> list[Floats]:
    """The upright box round each bounds marker."""
    boxes = []
    for marker in imported.markers:
        if marker.kind == "bounds" and marker.extent:
            cosine, sine = (abs(f(math.radians(marker.yaw))) for f in (math.cos, math.sin))
            x, y, z = np.abs(marker.extent)
            half = np.array([x * cosine + y * sine, x * sine + y * cosine, z])
            boxes.append(np.array([marker.position - half, marker.position + half]))
    return boxes


def _without_sky(parts: list[Part]) -> list[Part]:
    """Leave out domes and boxes that stand round everything else, and tower over it."""
    boxes = np.array([_box_of([part.vertices]) for part in parts])
    sizes = boxes[:, 1] - boxes[:, 0]
    vast = (sizes[:, :2].min(axis=1) > ALWAYS_WHOLE) & (sizes[:, 2] * SKY > sizes[:, :2].max(axis=1))
    if not vast.all():
        land = _box_of(list(boxes[~vast]))
        middle = land.mean(axis=0)
        around = ((boxes[:, 0, :2] < middle[:2]) & (middle[:2] < boxes[:, 1, :2])).all(axis=1)
        sky = vast & around & (boxes[:, 1, 2] - middle[2] > SKY * (land[1, 2] - land[0, 2]))
        return [part for part, is_sky in zip(parts, sky, strict=True) if not is_sky]
    return parts


def _walls(part: Part, slope: float) -> Floats:
    """(n, 2, 3): the box round each triangle that is too steep to walk on."""
    corners = part.vertices[part.faces[:: 1 + len(part.faces) // MOST_WALLS]]
    steep = corners[are_steep(face_normals(corners), slope)]
    return np.stack([steep.min(axis=1), steep.max(axis=1)], axis=1)


def _content(imported: ImportedScene, walls: Floats, whole: Floats, margin: float) -> Floats:
    """The box round the markers and the main clusters of walls."""
    from scipy import ndimage  # slow to import, and only vast levels need it

    sizes = walls[:, 1] - walls[:, 0]
    middles = walls.mean(axis=1)[:, :2]
    on_rim = (np.abs(middles[:, None] - whole[:, :2]) < 1).any(axis=(1, 2))
    things = (sizes[:, :2].max(axis=1) < BACKDROP * _width(whole)) & ~on_rim
    groups = [np.array([marker.position, *marker.points]) for marker in imported.markers]
    if things.any():
        cells = tuple(((middles[things] - whole[0, :2]) / _width(whole) * MAP_CELLS).astype(np.int64).T)
        occupied = np.zeros((MAP_CELLS + 1, MAP_CELLS + 1), np.bool_)
        occupied[cells] = True
        clusters = ndimage.label(ndimage.binary_dilation(occupied, iterations=2))[0][cells]
        counts = np.bincount(clusters)
        groups.append(walls[things][counts[clusters] >= STRAY * counts.max()].reshape(-1, 3))
    else:
        groups, margin = groups or [whole.mean(axis=0, keepdims=True)], max(margin, USUAL_WIDTH / 2)
    box = _box_of(groups) + np.array([[-1], [1]]) * (margin, margin, math.inf)
    return np.asarray(box.clip(whole[0], whole[1]))


def _cropped(whole: Floats, content: Floats) -> Problem:
    (width, depth, _), (x, y, _) = whole[1] - whole[0], content[1] - content[0]
    cx, cy, cz = content.mean(axis=0).tolist()
    return Problem(
        "warning",
        f"The level is {width:,.0f} by {depth:,.0f} m, most of it empty, so it is cropped to the {x:,.0f} by "
        f"{y:,.0f} m where its content is. Add a bounds marker to choose the play area yourself.",
        position=(cx, cy, cz),
    )


def _refuse_wrong_units(imported: ImportedScene) -> None:
    """Baking a level a hundred times too wide would take minutes, and find nothing worth playing on."""
    for problem in proportion_problems(imported):
        if "--scale" in problem.message:
            raise UnplayableLevel(
                f"{imported.name}: {problem.message} If it really is this big, add a bounds marker round "
                "the play area."
            )


def _refuse_oversize(imported: ImportedScene, box: Floats, bounds: Bounds, settings: LevelSettings) -> None:
    voxels = fit_tiles(bounds, imported.markers, settings.body, settings.bake)
    _, _, columns, rows = tile_grid(bounds, voxels)
    if columns * rows > MOST_TILES:
        _refuse_wrong_units(imported)
        width, depth, _ = box[1] - box[0]
        limit = MOST_TILES * voxels.tile_size**2 / 1e6
        scale = imported.scale * 10.0 ** -max(1, round(math.log10(_width(box) / USUAL_WIDTH)))
        raise UnplayableLevel(
            f"{imported.name}: is {width:,.0f} by {depth:,.0f} m, and the limit is {limit:.1f} km². Add a "
            f"bounds marker round a smaller play area, or, if its units are wrong, use --scale {scale:g}."
        )
    if (distance := np.abs(box[:, :2]).max()) > FARTHEST:
        raise UnplayableLevel(
            f"{imported.name}: reaches {distance / 1000:,.0f} km from the origin, and the limit is "
            f"{FARTHEST / 1000:g} km. Move the level to the origin."
        )
