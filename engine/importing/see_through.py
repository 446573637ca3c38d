"""Materials that the eye sees through: clear glass lets bots see too, and the rest are reported."""

import io
from collections.abc import Iterator, Mapping
from typing import Any

from defilade.engine.errors import Problem
from defilade.engine.importing.level_files import listed
from defilade.engine.importing.model import Material
from defilade.engine.importing.outline import Item
from defilade.engine.importing.source import Primitive

_CLEAR = 0.9  # share of light that plainly clear glass lets through
_PALE = 0.5  # the least that the brightest channel of its colour is
_NEARLY_OPAQUE = 0.9  # opacity from which nobody expects to see through a surface
_MOST_PIXELS = 4096 * 4096  # a larger image with an alpha channel is taken to use it


class SeeThrough:
    def __init__(self) -> None:
        self._least_alphas: dict[bytes | None, float] = {None: 1.0}
        self._blocking: dict[Material, dict[Item, None]] = {}

    def traits(self, item: Item, primitive: Primitive, marked: Mapping[str, Any]) -> dict[str, Any]:
        """What the primitive's material adds to the `marked` traits, where those leave sight open."""
        material = primitive.material
        if (material.alpha_mode == "OPAQUE" and not material.transmission) or _settles_sight(item, marked):
            return {}
        if _is_clear_glass(material) and not marked.get("fixture"):
            return {"concealment": 0.0}
        if self._shows_through(primitive):
            self._blocking.setdefault(material, {})[item] = None
        return {}

    def problems(self) -> Iterator[Problem]:
        for material, (first, *others) in self._blocking.items():
            names = [f'"{item.path}"' for item in others]
            also = f" (like {listed(names)})" if names else ""
            preset = "fence" if material.alpha_mode == "MASK" else "glass"
            yield first.warning(
                f'stops bots\' sight{also}, though the material "{material.name}" is drawn see-through. '
                f"Give it a concealment from 0 (seen through) to 1 (hides), or surface = {preset}."
            )

    def _shows_through(self, primitive: Primitive) -> bool:
        material = primitive.material
        if material.alpha_mode == "OPAQUE" or 1 - material.transmission < _NEARLY_OPAQUE:
            return 1 - material.transmission < _NEARLY_OPAQUE
        if material.texture not in self._least_alphas:
            self._least_alphas[material.texture] = _least_alpha(material.texture or b"")
        alpha = material.colour[3] * self._least_alphas[material.texture]
        if primitive.colours is not None:
            alpha *= float(primitive.colours[:, 3].min())
        return alpha < (material.alpha_cutoff if material.alpha_mode == "MASK" else _NEARLY_OPAQUE)


def _settles_sight(item: Item | None, marked: Mapping[str, Any]) -> bool:
    """A mesh that is not solid or not drawn stops no sight, and one that stops no shots is there to hide."""
    if not (marked.get("solid", True) and marked.get("visible", True) and marked.get("protection", 1)):
        return True
    if marked.get("fixture") and marked.get("concealment") == 1:  # which its preset gives it anyway
        while item and "concealment" not in item.markup.values:
            item = item.parent
        return item is not None
    return "concealment" in marked


def _is_clear_glass(material: Material) -> bool:
    is_plain = material.texture is None and not material.frosted and max(material.colour[:3]) >= _PALE
    return is_plain and material.transmission >= _CLEAR


def _least_alpha(encoded: bytes) -> float:
    from PIL import Image  # few levels need it

    try:
        image = Image.open(io.BytesIO(encoded))
        if not image.has_transparency_data:
            return 1.0
        if image.width * image.height > _MOST_PIXELS:
            return 0.0
        counts = image.convert("RGBA").getchannel("A").histogram()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return 1.0  # the viewer draws the plain colour
    return next((alpha for alpha, count in enumerate(counts) if count), 255) / 255
