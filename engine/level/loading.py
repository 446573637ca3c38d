"""From a file to a level: import it, then bake it or fetch the bake from the cache."""

from contextlib import suppress
from pathlib import Path

from defilade.engine.errors import NoFloor, Problem, UnplayableLevel
from defilade.engine.importing import ImportedScene, import_scene
from defilade.engine.level.cache import Arrays, cache_key, read_bake, write_bake
from defilade.engine.level.extent import find_extent, no_floor
from defilade.engine.level.floorless import floorless_level
from defilade.engine.level.islands import Islands
from defilade.engine.level.level import Level
from defilade.engine.level.outliers import links_to_outliers
from defilade.engine.level.play_area import amid, choose_play_area, grown_from
from defilade.engine.level.settings import LevelSettings
from defilade.engine.navigation import Links, NavMesh, bake
from defilade.engine.navigation.areas import Areas
from defilade.engine.navigation.bake.geometry import Bounds
from defilade.engine.navigation.bake.recast import Report
from defilade.engine.navigation.links.breaches import ways_through
from defilade.engine.navigation.links.marked import marked_links
from defilade.engine.navigation.tiles import Tiles
from defilade.engine.physics import Physics
from defilade.engine.tactical import CoverSpots, TacticalMap, build_tactical

__all__ = ["build_level", "load_level"]

DEFAULTS = LevelSettings()
SMALLEST_PLAY_AREA = 2.0  # m²


def load_level(
    path: Path | str,
    settings: LevelSettings = DEFAULTS,
    *,
    scale: float = 1.0,
    progress: Report | None = None,
    previous: Level | None = None,
    needs_floor: bool = True,
) -> Level:
    """Raises InputError for a file that cannot be read, and UnplayableLevel for one that cannot be played."""
    if progress:
        progress("Reading the level", 0.0)
    imported = import_scene(Path(path), scale=scale, blender=settings.blender or None)
    return build_level(imported, settings, progress=progress, previous=previous, needs_floor=needs_floor)


def build_level(
    imported: ImportedScene,
    settings: LevelSettings = DEFAULTS,
    *,
    progress: Report | None = None,
    previous: Level | None = None,
    cache: bool = True,
    needs_floor: bool = True,
) -> Level:
    """`previous` is an earlier version of the level. Like the cache, it saves time and changes nothing.

    Unless it `needs_floor`, a scene with nothing to walk on gives a level that has room for no bots.
    """
    if not needs_floor:
        try:
            return build_level(imported, settings, progress=progress, previous=previous, cache=cache)
        except NoFloor as error:
            return floorless_level(imported, settings, str(error), build_level)
    bounds, warnings = find_extent(imported, settings)
    problems = (*imported.problems, *warnings)
    key = cache_key(imported, settings) if cache else ""
    if cache and (arrays := read_bake(key)):
        with suppress(KeyError, IndexError, TypeError, ValueError):
            return from_arrays(arrays, imported, settings, problems)
    level = _bake(imported, settings, bounds, problems, progress or (lambda stage, share: None), previous)
    if cache:
        write_bake(key, to_arrays(level))
    return level


def _bake(
    imported: ImportedScene,
    settings: LevelSettings,
    bounds: Bounds | None,
    problems: tuple[Problem, ...],
    progress: Report,
    previous: Level | None,
) -> Level:
    parts, markers, body = imported.parts, imported.markers, settings.body
    physics = Physics(parts)
    baked = physics.baked(imported.fixtures.locked)
    previous = (previous.as_built or previous) if previous and previous.has_floor else None
    earlier = previous.navmesh if previous else None
    try:
        ground = bake(
            parts,
            body,
            settings.bake,
            markers,
            bounds,
            progress,
            earlier,
            physics,
            imported.area_costs,
            imported.fixtures,
        )
    except UnplayableLevel as error:
        raise UnplayableLevel(f"{imported.name}: {error}") from error
    if not len(ground.polygons):
        raise no_floor(imported, settings)
    progress("Finding the play area", 0.0)
    # What lies behind a locked door or a gate is in play, since it may be opened.
    gates = {part.node for part in parts if part.surface.movable} | imported.fixtures.locked
    islands = Islands(ground, Links.joined([ground.links, ways_through(sorted(gates), ground, baked, body)]))
    kept = choose_play_area(islands, markers, baked, body)
    if islands.size[kept & (islands.width > body.radius)].sum() < SMALLEST_PLAY_AREA:
        raise no_floor(imported, settings)
    aimed = links_to_outliers(islands, kept, baked, body) if settings.bake.links else Links.joined()
    if len(aimed):
        kept |= grown_from(islands.with_more(aimed), kept, kept | amid(islands, kept))
    links = Links.joined([ground.links, aimed])
    navmesh = ground.trimmed(kept[islands.of_polygon], links)
    progress("Finding cover and sightlines", 0.0)
    tactical, cover = build_tactical(
        navmesh, baked, parts, markers, body, settings.tactical, previous.tactical if previous else None
    )
    progress("Finding cover and sightlines", 1.0)
    problems += tuple(marked_links(navmesh, markers, baked)[1])
    return Level(imported, settings, physics, navmesh, tactical, cover, problems, links)


def to_arrays(level: Level) -> Arrays:
    links, keep = level.all_links, level.navmesh.keep
    assert keep is not None
    groups: dict[str, Arrays] = {
        "tiles": level.navmesh.tiles.to_arrays(),
        "navmesh": {"start": links.start, "end": links.end, "kind": links.kind, "keep": keep},
        "tactical": level.tactical.to_arrays(),
        "cover": level.cover.to_arrays(),
    }
    return {f"{group}.{name}": array for group, arrays in groups.items() for name, array in arrays.items()}


def from_arrays(
    arrays: Arrays, imported: ImportedScene, settings: LevelSettings, problems: tuple[Problem, ...]
) -> Level:
    def group(prefix: str) -> Arrays:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    physics = Physics(imported.parts)
    baked = physics.baked(imported.fixtures.locked)
    tiles = Tiles.from_arrays(group("tiles."), settings.body, settings.bake)
    links = Links(arrays["navmesh.start"], arrays["navmesh.end"], arrays["navmesh.kind"])
    navmesh = NavMesh(
        tiles, Areas.of(imported.parts, imported.markers, imported.area_costs), links, arrays["navmesh.keep"]
    )
    tactical = TacticalMap.from_arrays(group("tactical."), navmesh, baked, settings.body, settings.tactical)
    cover = CoverSpots.from_arrays(group("cover."))
    problems += tuple(marked_links(navmesh, imported.markers, baked)[1])
    return Level(imported, settings, physics, navmesh, tactical, cover, problems, links)
