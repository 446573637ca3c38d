"""Tracers, blasts and small things. Each is a function of its age, so that it rewinds."""

import itertools
from collections.abc import Mapping

import numpy as np
from panda3d.core import NodePath

from defilade.components.teams import ATTACKERS, DEFENDERS
from defilade.engine.arrays import Floats, Vec3
from defilade.engine.debug_draw import YELLOW, Colour
from defilade.engine.vectors import as_vec3, raised, stepped
from defilade.tools.viewer.camera import Camera
from defilade.tools.viewer.moment import Moment
from defilade.tools.viewer.objective import bomb_of, plant_zones, unplanted_bomb
from defilade.tools.viewer.palette import ACCENT, with_alpha
from defilade.tools.viewer.scene.figure_model import BOX, Solid, ball
from defilade.tools.viewer.scene.meshes import mesh_node, repeated_faces, unit
from defilade.tools.viewer.scene.shapes import Shapes, circle, lifted

__all__ = ["draw_effects", "small_things"]

_TRACER_SECONDS = 0.22
_FLASH_SECONDS = 0.05
_PACK_DEPTH, _PACK_HEIGHT = 0.3, 1.0  # metres behind a carrier, and above its feet
_BLAST_SECONDS = 0.6
_MOST_TRACERS = 300
_MUZZLE = (0.12, 0.9, -0.17)  # metres right of, ahead of and above the eye
_FLAME: Colour = (1.0, 0.86, 0.45)
_RINGS: dict[str, Colour] = {"smoke": (0.6, 0.65, 0.7), "flash": (1.0, 1.0, 1.0), "fire": (1.0, 0.45, 0.1)}
_BALL = ball(12)


def draw_effects(shapes: Shapes, moment: Moment, camera: Camera, muzzles: Mapping[int, Vec3]) -> None:
    """`muzzles` are those of the bots whose guns are not where a figure holds its own."""
    _tracers(shapes, moment, camera, muzzles)
    for age, blast in moment.recent("exploded", _BLAST_SECONDS):
        share = age / _BLAST_SECONDS
        for size, colour in ((0.25, _FLAME), (0.5, (1.0, 0.45, 0.1))):
            corners = _BALL.vertices[_BALL.faces] * blast["radius"] * size * (0.3 + share**0.4)
            shapes.triangles(corners + blast["pos"], colour, 0.5 * (1 - share))
        shapes.ring(lifted(blast["pos"]), blast["radius"] * share**0.4, with_alpha(_FLAME, 1 - share), 3.0)
    for grenade, effect in zip(moment.frame.grenades, moment.frame.grenade_effects, strict=True):
        shapes.ring(lifted(grenade), 0.4 + 0.15 * np.sin(moment.time * 18), _RINGS.get(effect, YELLOW), 3.0)
    if (held := moment.frame.objective.get("position")) and len(held) == 3:
        colour = moment.text_colour(moment.team_named(DEFENDERS))
        shapes.ring(lifted(held), 1.5, colour, 3.0)
        shapes.label(raised(as_vec3(held), 3.5), f"{DEFENDERS.title()} holds here", colour)
    for name, (middle, radius) in plant_zones(moment.frame).items():
        shapes.ring(lifted(middle), radius, with_alpha(ACCENT, 0.6), 2.0)
        shapes.label(raised(middle, 3.0), f"Site {name}", ACCENT)
    if (unplanted := unplanted_bomb(moment.frame)) and not _is_a_defender_playing(moment):
        shapes.ring(lifted(unplanted.position), 0.9, ACCENT, 3.0)
        shapes.label(raised(unplanted.position, 2.9), "Bomb" if unplanted.carrier else "Dropped bomb", ACCENT)
    if bomb := bomb_of(moment.frame):
        pulse = moment.time % 1
        shapes.ring(lifted(bomb.position), 0.5 + 1.5 * pulse, with_alpha(ACCENT, 1 - pulse), 3.0)
        shapes.label(raised(bomb.position, 0.9), f"Bomb {bomb.site}".strip(), ACCENT)


def _is_a_defender_playing(moment: Moment) -> bool:
    frame = moment.frame
    return bool((frame.is_player & (frame.team != moment.team_named(ATTACKERS))).any())


def _bomb_places(moment: Moment) -> list[Vec3]:
    """On the ground, or on its carrier's back."""
    frame = moment.frame
    bomb, unplanted = bomb_of(frame), unplanted_bomb(frame)
    if unplanted is None:
        return [bomb.position] if bomb else []
    if (row := frame.row(unplanted.carrier)) is None:
        return [unplanted.position]
    stances = moment.stances
    back = stepped(as_vec3(stances.position[row]), float(stances.yaw[row]), -_PACK_DEPTH)
    return [raised(back, _PACK_HEIGHT * (1 - float(stances.crouch[row]) / 2))]


def small_things(moment: Moment) -> NodePath:
    root = NodePath("things")
    kinds: tuple[tuple[list[Vec3], Solid, Vec3, Colour], ...] = (
        (moment.frame.grenades, _BALL, (0.08, 0.08, 0.1), (0.25, 0.33, 0.18)),
        (moment.frame.ammunition, BOX, (0.17, 0.1, 0.09), (0.45, 0.5, 0.2)),
        (_bomb_places(moment), BOX, (0.17, 0.17, 0.14), (0.9, 0.68, 0.15)),
    )
    for places, solid, half, colour in kinds:
        if places:
            vertices = lifted(places, half[2])[:, None] + solid.vertices * half
            faces = repeated_faces(solid.faces, len(solid.vertices), len(places))
            normals = np.tile(solid.normals, (len(places), 1))
            mesh_node("things", vertices, faces, with_alpha(colour), normals).reparent_to(root)
    return root


def _tracers(shapes: Shapes, moment: Moment, camera: Camera, placed: Mapping[int, Vec3]) -> None:
    shots = list(itertools.islice(moment.recent("shot", _TRACER_SECONDS), _MOST_TRACERS))
    if not shots:
        return
    ages = np.array([age for age, _ in shots])
    eyes, ends = (np.array([shot[key] for _, shot in shots], float) for key in ("from", "to"))
    ahead = unit(ends - eyes)
    muzzles = eyes + unit(np.cross(ahead, (0, 0, 1))) * _MUZZLE[0] + ahead * _MUZZLE[1] + (0, 0, _MUZZLE[2])
    is_loose = np.array([[shot["bot"] is None] for _, shot in shots])  # fired by no body, so by no gun
    muzzles = np.where(is_loose, eyes, muzzles)
    if placed:
        muzzles = np.array(
            [placed.get(shot["bot"], at) for (_, shot), at in zip(shots, muzzles, strict=True)]
        )
    colours = np.ones((len(shots), 2, 4))
    colours[:, 0, :3] = [moment.text_colour(moment.team_of(shot["bot"])) for _, shot in shots]
    colours[:, 1, :3] = _FLAME
    colours[..., 3] = (1 - ages / _TRACER_SECONDS)[:, None]
    shapes.segments(np.stack([muzzles, ends], axis=1), colours, width=2.0)
    fresh = ages <= _FLASH_SECONDS
    _glints(shapes, muzzles[fresh], 0.11, colours[fresh, 1], camera)
    _glints(shapes, ends - ahead * 0.1, 0.12, colours[:, 1], camera)


def _glints(shapes: Shapes, centres: Floats, radius: float, colours: Floats, camera: Camera) -> None:
    """Bright in the middle, and fading along their spikes."""
    spikes = circle(12)[:, :2] * np.resize((1.0, 0.5), 12)[:, None]
    outline = np.vstack([(0, 0), spikes, spikes[0]]) @ camera.axes[::2]
    radii = np.maximum(radius, camera.pixel_sizes(centres) * 8)
    painted = np.repeat(colours[:, None], len(outline), axis=1)
    painted[:, 0, :3], painted[:, 1:, 3] = 1, 0.1 * painted[:, 1:, 3]
    shapes.polygons(centres[:, None] + outline * radii[:, None, None], painted)
