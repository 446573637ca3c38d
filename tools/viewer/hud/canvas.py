"""Immediate-mode 2D drawing, in the window's scaled pixels from the top left."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from panda3d.core import DynamicTextFont, Filename, NodePath, TextFont, TextNode, Texture, TransparencyAttrib
from PIL.Image import Image

from defilade.engine.debug_draw import Colour
from defilade.tools.viewer import fonts
from defilade.tools.viewer.palette import INK, PANEL, Rgba, with_alpha
from defilade.tools.viewer.scene.meshes import fan_faces, mesh_node
from defilade.tools.viewer.scene.textures import texture_of

__all__ = ["Canvas", "Rect"]

_Point = tuple[float, float]
_Words = tuple[str, int, bool, float]  # text, size, bold, wrap
_CORNER = [(1.0, 0.0), (0.866, 0.5), (0.5, 0.866), (0.0, 1.0)]
_ROUND = [(math.cos(step * math.tau / 64), math.sin(step * math.tau / 64)) for step in range(65)]
_MOST_REMEMBERED = 600  # laid-out texts


@dataclass(frozen=True, slots=True)
class Rect:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


class Canvas:
    def __init__(self, parent: NodePath) -> None:
        self._root = parent.attach_new_node("hud")
        self._root.set_transparency(TransparencyAttrib.M_alpha)
        self._fonts: dict[tuple[int, Path | None], TextFont] = {}
        self._files = {
            False: fonts.font_file(fonts.REGULAR),
            True: fonts.font_file(fonts.BOLD),
        }  # by boldness
        self._scale = 1.0
        self._laid_out: dict[_Words, tuple[NodePath, float, float]] = {}
        self._shapes: list[tuple[tuple[_Point, ...], Rgba]] = []
        self._texts: list[tuple[_Words, int, int, Rgba, bool]] = []
        self._images: list[tuple[int, Texture, tuple[_Point, ...], tuple[_Point, ...]]] = []
        self._textures: dict[int, tuple[Image, Texture]] = {}  # of the last image
        self._shown: object = None
        self.written: list[str] = []  # the texts of the last finished frame

    def set_scale(self, scale: float) -> None:
        """How many of the screen's pixels one of these is, so that text can be kept sharp."""
        if scale != self._scale:
            self._scale, self._shown, self._laid_out = scale, None, {}

    def polygon(self, points: Sequence[_Point], colour: Colour, alpha: float = 1.0) -> None:
        self._shapes.append((tuple(points), with_alpha(colour, alpha)))

    def rect(
        self, x: float, y: float, width: float, height: float, colour: Colour, alpha: float = 1.0
    ) -> None:
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour, alpha)

    def card(
        self, x: float, y: float, width: float, height: float, colour: Colour = PANEL, alpha: float = 0.82
    ) -> None:
        """A rectangle with rounded corners."""
        r = min(6.0, width / 2, height / 2)
        left, top, right, bottom = x + r, y + r, x + width - r, y + height - r
        points = [(right + r * c, bottom + r * s) for c, s in _CORNER]
        points += [(left - r * s, bottom + r * c) for c, s in _CORNER]
        points += [(left - r * c, top - r * s) for c, s in _CORNER]
        points += [(right + r * s, top - r * c) for c, s in _CORNER]
        self.polygon(points, colour, alpha)

    def ring(
        self, x: float, y: float, inner: float, outer: float, colour: Colour, alpha: float = 1.0
    ) -> None:
        for (a, b), (c, d) in itertools.pairwise(_ROUND):
            corners = ((a, b, inner), (c, d, inner), (c, d, outer), (a, b, outer))
            self.polygon([(x + across * r, y + down * r) for across, down, r in corners], colour, alpha)

    def image(self, image: Image, points: Sequence[_Point], uvs: Sequence[_Point]) -> None:
        """Fill a convex outline from an RGBA image, whose bottom left is at (0, 0) in `uvs`."""
        if id(image) not in self._textures:
            self._textures = {id(image): (image, texture_of(image))}
        self._images.append((len(self._shapes), self._textures[id(image)][1], tuple(points), tuple(uvs)))

    def measure(self, text: str, size: int = 14, bold: bool = False, wrap: float = 0) -> tuple[float, float]:
        return self._lay_out((text, size, bold, wrap))[1:]

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: int = 14,
        colour: Colour = INK,
        *,
        align: Literal["left", "centre", "right"] = "left",
        bold: bool = False,
        alpha: float = 1.0,
        shadow: bool = False,
        wrap: float = 0,
    ) -> float:
        """Write with the top of the line at `y`, and return the width."""
        width, _ = self.measure(text, size, bold, wrap)
        x -= {"left": 0, "centre": width / 2, "right": width}[align]
        self._texts.append(((text, size, bold, wrap), round(x), round(y), with_alpha(colour, alpha), shadow))
        return width

    def finish(self) -> None:
        """Show what has been drawn since the last call, with all text over all shapes."""
        drawn = self._shapes, self._texts, self._images
        self.written = [words[0] for words, *_ in self._texts]
        if drawn != self._shown:
            self._root.get_children().detach()
            first = 0
            for last, texture, points, uvs in self._images:
                _shape_node(self._shapes[first:last]).reparent_to(self._root)
                corners = [(x, 0, -y) for x, y in points]
                filled = mesh_node("image", corners, fan_faces(len(points)), (1, 1, 1, 1), uvs=uvs)
                filled.set_texture(texture)
                filled.reparent_to(self._root)
                first = last
            _shape_node(self._shapes[first:]).reparent_to(self._root)
            for words, x, y, colour, shadow in self._texts:
                if shadow:
                    self._stamp(words, x + 1, y + 1, (0, 0, 0, colour[3] * 0.85))
                self._stamp(words, x, y, colour)
        self._shown, self._shapes, self._texts, self._images = drawn, [], [], []
        if len(self._laid_out) > _MOST_REMEMBERED:
            self._laid_out.clear()

    def _stamp(self, words: _Words, x: int, y: int, colour: Rgba) -> None:
        node = self._lay_out(words)[0].copy_to(self._root)
        left, line = (round(at * self._scale) / self._scale for at in (x, y + round(words[1] * 0.95)))
        node.set_pos(left, 0, -line)
        node.set_color_scale(*colour)

    def _lay_out(self, words: _Words) -> tuple[NodePath, float, float]:
        if words not in self._laid_out:
            text, size, bold, wrap = words
            drawn = round(size * self._scale) / self._scale  # a whole number of the screen's pixels
            node = TextNode("text")
            node.set_font(self._font(round(size * self._scale), fonts.font_for(text, self._files[bold])))
            if wrap:
                node.set_wordwrap(wrap / drawn)
            # Control characters would be read as Panda3D's markup.
            node.set_text("".join(c if c.isprintable() or c == "\n" else " " for c in text))
            path = NodePath(node.generate())
            path.set_scale(drawn)
            self._laid_out[words] = path, node.get_width() * drawn, max(node.get_height(), 1.2) * size
        return self._laid_out[words]

    def _font(self, size: int, path: Path | None) -> TextFont:
        """A font for each size, so that a texel of a glyph is a pixel of the screen."""
        if (size, path) not in self._fonts:
            font = (
                DynamicTextFont(Filename.from_os_specific(str(path)))
                if path
                else TextNode.get_default_font().make_copy()
            )
            if isinstance(font, DynamicTextFont):
                font.clear()
                font.set_pixels_per_unit(size)
                font.set_scale_factor(1)
                font.set_page_size(max(256, 4 * size), max(256, 4 * size))
            font.set_line_height(1.3)
            self._fonts[size, path] = font
        return self._fonts[size, path]


def _shape_node(shapes: Sequence[tuple[tuple[_Point, ...], Rgba]]) -> NodePath:
    vertices: list[tuple[float, float, float]] = []
    faces, colours = [], []
    for points, colour in shapes:
        first = len(vertices)
        faces += [(first, first + n, first + n + 1) for n in range(1, len(points) - 1)]
        vertices += [(x, 0, -y) for x, y in points]
        colours += [colour] * len(points)
    return mesh_node("shapes", vertices, np.array(faces), colours)
