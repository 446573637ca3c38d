"""What the player's team knows, from above: its own members, and its reports of enemies."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from defilade.engine.arrays import Floats, Vec3
from defilade.engine.debug_draw import Colour
from defilade.engine.navigation import NavMesh
from defilade.systems.recording.player_view import PlayerView
from defilade.tools.viewer.hud.canvas import Canvas, Rect
from defilade.tools.viewer.hud.guides import MARGIN
from defilade.tools.viewer.objective import bomb_of, plant_zones
from defilade.tools.viewer.palette import ACCENT, FAINT, INK, PANEL
from defilade.tools.viewer.scene.shapes import circle
from defilade.tools.viewer.session import Session

__all__ = ["draw_minimap"]

_RADIUS = 84  # pixels, in a window with room for it
_RANGE = 30.0  # metres from the middle to the rim
_FADES = 10.0  # seconds in which a report fades away
_STOREY = 2.2  # metres; ground that is further above or below is another floor
_MOST_MATES = 40
# A plan covers a square round the player, and is drawn again once the player has gone a step.
_PLAN_STEP, _PLAN_RISE = 16.0, 1.0  # metres
_PLAN_SIDE, _PLAN_PIXELS = 2 * _RANGE + _PLAN_STEP, 512
_GROUND, _OTHER_FLOOR, _NO_GROUND = (112, 122, 138, 235), (52, 59, 72, 225), (18, 22, 28, 215)

_DISC = circle(48)[:, :2]
_DOT, _DIAMOND = circle(10)[:, :2], circle(4)[:, :2] * 1.35
_ARROW = np.array([(0, 0.45), (-0.95, 1), (0, -1.35), (0.95, 1)])
_WEDGE = np.array([(0, 1.2), (-1.2, -0.9), (1.2, -0.9)])  # it points down


def draw_minimap(canvas: Canvas, session: Session, row: int, area: Rect) -> Rect:
    """In the top left corner, with ahead at the top. Returns what it covers."""
    moment, yaw = session.moment, math.radians(session.camera.yaw)
    here, team = moment.stances.position[row], moment.frame.roster.teams[row]
    radius = min(_RADIUS, area.height / 6, area.width / 9)
    middle = np.array((area.left, area.top)) + MARGIN + radius
    # From metres east and north to pixels right and down. It is its own inverse, but for the scale.
    turn = np.array([(math.cos(yaw), math.sin(yaw)), (math.sin(yaw), -math.cos(yaw))])

    def pixel(place: ArrayLike) -> Floats:
        """What is out of range stays at the rim."""
        offset = (np.asarray(place)[:2] - here[:2]) @ turn * radius / _RANGE
        at: Floats = middle + offset * min(1, (radius - 7) / max(math.hypot(*offset), 1))
        return at

    def mark(at: Floats, shape: Floats, size: float, colour: Colour, alpha: float = 1.0) -> None:
        for grown, paint in ((size + 1.5, PANEL), (size, colour)):
            canvas.polygon((at + shape * grown).tolist(), paint, alpha)

    x, y = (here[:2] / _PLAN_STEP).round() * _PLAN_STEP
    plan = _floor_plan(session.timeline.level.navmesh, x, y, round(here[2] / _PLAN_RISE) * _PLAN_RISE)
    uvs = (here[:2] + _DISC @ turn * _RANGE - (x, y)) / _PLAN_SIDE + 0.5
    canvas.image(plan, (middle + _DISC * radius).tolist(), uvs.tolist())
    canvas.ring(middle[0], middle[1], radius - 1, radius + 1.5, PANEL, 0.9)
    places = {name: (place, ACCENT) for name, (place, _) in plant_zones(moment.frame).items()}
    for name, (place, colour) in {"N": (here + np.array((0, 1e6, 0)), FAINT), **places}.items():
        across, down = pixel(place)
        canvas.text(across, down - 7, name, 11, colour, align="centre", bold=True, shadow=True)
    if bomb := bomb_of(moment.frame):
        mark(pixel(bomb.position), _DOT, 3 + 2 * (moment.time % 1), ACCENT)
    members = moment.members(team)
    mates = moment.stances.position[members[moment.frame.alive[members] & (members != row)]]
    for mate in mates[np.linalg.norm(mates - here, axis=1).argsort()[:_MOST_MATES]]:
        mark(pixel(mate), _DOT, 3.5, moment.text_colour(team))
    for enemy, place, time in _contacts(session, moment.frame.roster.ids[row]):
        if (alpha := min(1 - (moment.time - time) / _FADES, 1)) > 0:
            rise = place[2] - here[2]
            shape = _DIAMOND if abs(rise) < _STOREY else _WEDGE * -np.sign(rise)
            mark(pixel(place), shape, 4, moment.text_colour(moment.team_of(enemy)), alpha)
    mark(middle, _ARROW, 5, INK)
    side = 2 * (radius + MARGIN)
    return Rect(area.left, area.top, area.left + side, area.top + side)


def _contacts(session: Session, entity: int) -> list[tuple[int, Vec3, float]]:
    """Frames keep only a player's. A bot's are read from the match, where that can be recomputed."""
    if view := session.moment.frame.players.get(entity):
        return view.contacts
    match = None if session.is_scrubbing else session.timeline.match_now()
    bot = match.arena.bots.get(entity) if match else None
    return PlayerView.of(bot).contacts if bot else []


@lru_cache(maxsize=4)
def _floor_plan(navmesh: NavMesh, x: float, y: float, height: float) -> Image.Image:
    """North is up. The floor at that height is bright, and covers the others."""
    corners = navmesh.polygons.corners - (x, y, height)
    low, high = corners.min(axis=1), corners.max(axis=1)
    inside = (np.maximum(low, -high)[:, :2] < _PLAN_SIDE / 2).all(axis=1)
    same_floor = np.maximum(low, -high)[:, 2] < _STOREY
    pixels = (corners[..., :2] * (1, -1) / _PLAN_SIDE + 0.5) * _PLAN_PIXELS
    image = Image.new("RGBA", (_PLAN_PIXELS, _PLAN_PIXELS), _NO_GROUND)
    draw = ImageDraw.Draw(image)
    for chosen, colour in ((inside & ~same_floor, _OTHER_FLOOR), (inside & same_floor, _GROUND)):
        for outline in pixels[chosen]:
            draw.polygon(outline.ravel().tolist(), colour)
    return image
