"""glTF materials. Looks never stop a level: what is wrong with one is a warning."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from defilade.engine.arrays import Floats
from defilade.engine.errors import InputError, Problem
from defilade.engine.importing.gltf.document import Document
from defilade.engine.importing.gltf.entry import Entry
from defilade.engine.importing.model import Material
from defilade.engine.importing.source import Properties

_IMAGE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"RIFF", b"BM", b"GIF8")
_SMOOTH = 0.5  # the most roughness that glass has without being frosted, which is Blender's default
_ALPHA_MODES: dict[str, Literal["MASK", "BLEND"]] = {"MASK": "MASK", "BLEND": "BLEND"}


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    """A material, with what a primitive needs in order to wear it."""

    material: Material = field(default_factory=Material)
    properties: Properties = field(default_factory=dict)
    uv_set: int = 0
    uv_transform: Floats | None = None  # (3, 2): multiplies rows of (u, v, 1)


class Materials:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._looks: dict[str, Look] = {}
        self._images: dict[str, bytes | None] = {}
        self._plain = Look()
        self._painted = Look(Material(colour=(1.0, 1.0, 1.0, 1.0)))

    def of(self, primitive: Entry) -> Look:
        if "material" not in primitive:
            return self._painted if "COLOR_0" in primitive.child("attributes") else self._plain
        entry = self._document.follow(primitive, "material", "materials")
        if entry.where not in self._looks:
            try:
                self._looks[entry.where] = self._read(entry)
            except InputError as error:
                self._warn(f"A material is drawn plain: {error}")
                self._looks[entry.where] = Look(Material(entry.name), entry.extras)
        return self._looks[entry.where]

    def _read(self, entry: Entry) -> Look:
        pbr = entry.child("pbrMetallicRoughness")
        glossy = entry.extension("KHR_materials_pbrSpecularGlossiness")
        base, prefix = (glossy, "diffuse") if glossy.fields else (pbr, "baseColor")
        red, green, blue, alpha = map(_share, base.numbers(f"{prefix}Factor", (1, 1, 1, 1)))
        glow = entry.numbers("emissiveFactor", (0, 0, 0))
        if "emissiveTexture" in entry:  # the factor only scales that texture, which is not drawn
            glow = [0.0, 0.0, 0.0]
        passing = entry.extension("KHR_materials_transmission")
        transmission = _share(passing.number("transmissionFactor", 0))
        if transmission and "metallicRoughnessTexture" not in pbr:  # no light passes through metal
            transmission *= 1 - _share(pbr.number("metallicFactor", 0))
        material = Material(
            name=entry.name,
            colour=(red, green, blue, alpha),
            emission=(_share(glow[0]), _share(glow[1]), _share(glow[2])),
            alpha_mode=_ALPHA_MODES.get(entry.text("alphaMode", ""), "OPAQUE"),
            double_sided=entry.fields.get("doubleSided") is True,
            alpha_cutoff=entry.number("alphaCutoff", 0.5),
            transmission=transmission,
            frosted=transmission > 0
            and ("transmissionTexture" in passing or pbr.number("roughnessFactor", 1) > _SMOOTH),
        )
        use = base.child(f"{prefix}Texture")
        if not use.fields:
            return Look(material, entry.extras)
        transform = use.extension("KHR_texture_transform")
        return Look(
            replace(material, texture=self._texture(self._document.follow(use, "index", "textures"))),
            entry.extras,
            transform.count("texCoord", use.count("texCoord", 0)),
            _uv_transform(transform) if transform.fields else None,
        )

    def _texture(self, texture: Entry) -> bytes | None:
        holders = [texture.extension("EXT_texture_webp"), texture, texture.extension("KHR_texture_basisu")]
        holder = next((holder for holder in holders if "source" in holder), None)
        if holder is None:
            self._warn("A texture is left out: it has no PNG, JPEG or WebP image. Export it as one of those.")
            return None
        image = self._document.follow(holder, "source", "images")
        if image.where not in self._images:
            try:
                self._images[image.where] = self._image(image)
            except InputError as error:
                self._warn(f"A texture is left out: {error}")
                self._images[image.where] = None
        return self._images[image.where]

    def _image(self, image: Entry) -> bytes:
        if "uri" in image:
            data = self._document.load(image.text("uri"), "image")
        else:
            data = self._document.span(self._document.follow(image, "bufferView", "bufferViews"))
        if not bytes(data[:4]).startswith(_IMAGE_SIGNATURES):
            raise image.error("is not PNG, JPEG or WebP")
        if isinstance(data.obj, bytes) and len(data.obj) == len(data):
            return data.obj
        self._document.reserve(len(data))
        return bytes(data)

    def _warn(self, message: str) -> None:
        self._document.problems.append(Problem("warning", message))


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _uv_transform(transform: Entry) -> Floats:
    scale_u, scale_v = transform.numbers("scale", (1, 1))
    angle = transform.number("rotation", 0)
    cos, sin = math.cos(angle), math.sin(angle)
    offset = transform.numbers("offset", (0, 0))
    return np.array([[scale_u * cos, -scale_u * sin], [scale_v * sin, scale_v * cos], offset])
