"""A top-down picture of a scenario: the level, each bot's trail, and where it stands and looks."""

import io
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from defilade.components import NO_SPOT
from defilade.engine.arrays import Vec3
from defilade.engine.files import write_atomically
from defilade.engine.vectors import flat_distance, stepped
from defilade.systems import Match
from defilade.tools.viewer.fonts import REGULAR, font_file, font_for

_SIZE = 1100  # pixels, along the longer side
_MARGIN = 3.0  # metres
_SMOOTHING = 2  # it is drawn this much larger, and shrunk
_JUMP = 3.0  # metres between two points of a trail that mean a respawn
_SOLID, _FLOOR, _HIGH_FLOOR, _INK = (96, 100, 108), (236, 234, 226), (190, 196, 178), (20, 20, 20)
_FLIMSY = (120, 175, 120)


def save_picture(match: Match, trails: Mapping[int, Sequence[Vec3]], path: Path) -> None:
    encoded = io.BytesIO()
    draw_picture(match, trails).save(encoded, "PNG")
    write_atomically(path, encoded.getvalue())


def draw_picture(match: Match, trails: Mapping[int, Sequence[Vec3]]) -> Image.Image:
    (x0, y0, z0), (x1, y1, z1) = match.level.bounds
    zoom = _SMOOTHING * _SIZE / (max(x1 - x0, y1 - y0) + 2 * _MARGIN)

    def at(point: Sequence[float]) -> tuple[float, float]:
        return (point[0] - x0 + _MARGIN) * zoom, (y1 + _MARGIN - point[1]) * zoom

    width, height = at((x1 + _MARGIN, y0 - _MARGIN))
    image = Image.new("RGB", (round(width), round(height)), _SOLID)
    draw = ImageDraw.Draw(image)
    polygons = match.level.navmesh.polygons
    for index in np.argsort(polygons.centre[:, 2]).tolist():
        rise = (polygons.centre[index, 2] - z0) / max(z1 - z0, 3.0)
        shade = tuple(round(low + (high - low) * rise) for low, high in zip(_FLOOR, _HIGH_FLOOR, strict=True))
        draw.polygon([at(corner) for corner in polygons.corners[index].tolist()], shade)
    for part in match.level.imported.parts:
        if part.visible and part.surface.protection < 1 and part.node not in match.level.physics.props:
            for face in part.vertices[part.faces].tolist():
                draw.polygon([at(corner) for corner in face], _FLIMSY)
    colours = {
        team: tuple(round(255 * share) for share in match.settings.team_colour(team))
        for team in match.settings.team_names
    }
    match.arena.refresh()
    for bot in match.arena.rows:
        for start, end in pairwise(trails.get(bot.id, ())):
            if flat_distance(start, end) < _JUMP:
                draw.line([at(start), at(end)], colours[bot.team], _SMOOTHING)
    for bot in match.arena.rows:
        colour, (x, y), radius = colours[bot.team], at(bot.position), max(bot.shape.radius * zoom, 8)
        if bot.claim.spot != NO_SPOT:
            draw.circle(at(bot.claim.position), radius * 1.5, outline=colour, width=_SMOOTHING)
        if bot.alive:
            draw.line([(x, y), at(stepped(bot.position, bot.transform.yaw, 3 * radius / zoom))], _INK, 3)
        draw.circle((x, y), radius, colour if bot.alive else None, _INK, _SMOOTHING)
        label = f"{bot.name}: {bot.mind.state}" if bot.has_mind else bot.name
        draw.text((x, y + 1.6 * radius), label, _INK, _font(label), "ma", stroke_width=3, stroke_fill="white")
    caption = f"{match.level.name}, seed {match.world.seed}, {match.time:.2f} s; {x1 - x0:.0f} m across"
    draw.text((12, 8), caption, "white", _font(caption))
    return image.reduce(_SMOOTHING)


def _font(text: str) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    file, size = font_for(text, font_file(REGULAR)), 13 * _SMOOTHING
    return ImageFont.truetype(file, size) if file else ImageFont.load_default(size)
