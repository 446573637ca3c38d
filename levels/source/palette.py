"""The materials that all shipped levels share. Strong red and blue are kept for the teams."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np

from . import textures


@dataclass(frozen=True, slots=True)
class Paint:
    name: str
    colour: str  # sRGB hex
    pattern: Callable[[], textures.Pattern] | None = None
    repeat: float = 2.0  # metres that one copy of the pattern covers
    roughness: float = 0.9
    opacity: float = 1.0
    glow: float = 0.0  # the strength of its own light


PAVING = Paint("Paving", "b9ae9a", partial(textures.blocks, 4, 6, joint=0.8, vary=0.035), repeat=5)
COBBLES = Paint("Cobbles", "9a9184", partial(textures.blocks, 10, 12), repeat=4)
FLOOR_TILES = Paint("Floor tiles", "b98a68", partial(textures.blocks, 6, 6, bond=0), repeat=4)
SAND = Paint("Sand", "c6b08a", textures.mottled, repeat=7)
GRASS = Paint("Grass", "7f9655", partial(textures.mottled, 0.045), repeat=6)
SANDSTONE = Paint("Sandstone", "d2b88c", partial(textures.blocks, 4, 8), repeat=3.2)
BRICK = Paint("Brick", "ad7459", partial(textures.blocks, 6, 16, joint=1.18, vary=0.07), repeat=2.8)
CONCRETE = Paint("Concrete", "adaca6", partial(textures.blocks, 2, 2, bond=0, joint=0.85, vary=0.02), 6)
CREAM = Paint("Cream plaster", "e6d9bd", partial(textures.mottled, 0.012), repeat=5)
OCHRE = Paint("Ochre plaster", "d9ae6c", partial(textures.mottled, 0.014), repeat=5)
ROSE = Paint("Rose plaster", "d3a088", partial(textures.mottled, 0.014), repeat=5)
TRIM = Paint("Limestone trim", "e9e1cf")
PLINTH = Paint("Plinth", "8f8574")
ROOF = Paint("Roof tiles", "a96e4e", textures.roof_tiles, repeat=2.6)
ROCK = Paint("Rock", "908d86", partial(textures.mottled, 0.05), repeat=3)
WOOD = Paint("Wood", "bd935a", textures.planks, repeat=1.8)
BOARDS = Paint("Boards", "a98660", textures.planks, repeat=3)
TIMBER = Paint("Timber", "6f5034")
LEAVES = Paint("Leaves", "53803f", textures.leaves)
CYPRESS = Paint("Cypress", "3c6039", textures.leaves)
SHUTTER = Paint("Shutter", "4f7f78", textures.planks, repeat=1.2)
CANVAS = Paint("Canvas", "f0dfb4", textures.stripes)
CONTAINER = Paint("Container", "5d8a80", textures.ribs, repeat=2.4, roughness=0.6)
DUCT = Paint("Duct", "b4bcc0", partial(textures.ribs, 4), roughness=0.5)
IRON = Paint("Iron", "3a3d42", roughness=0.5)
GLASS = Paint("Glass", "2f3d49", roughness=0.2)
WATER = Paint("Water", "5aa3ad", roughness=0.15)
HAZARD = Paint("Hazard orange", "e0701f", roughness=0.5)
YELLOW = Paint("Signal yellow", "e8be3c")
ASPHALT = Paint("Asphalt", "8e8c88", partial(textures.mottled, 0.022), repeat=7)
GRAVEL = Paint("Gravel", "a89d8a", partial(textures.mottled, 0.045), repeat=3)
BUFF_BRICK = Paint("Buff brick", "cfae80", partial(textures.blocks, 6, 16, joint=1.1, vary=0.05), 2.8)
CLADDING = Paint("Cladding", "8fa7a3", textures.ribs, repeat=2.4, roughness=0.6)
SHEETING = Paint("Sheeting", "7d868c", textures.ribs, repeat=4, roughness=0.6)
RUST = Paint("Rust", "96644a", partial(textures.blocks, 2, 3, joint=0.7), repeat=3.6)
STEEL = Paint("Painted steel", "48645f", roughness=0.6)
TREAD = Paint("Tread plate", "8b9192", partial(textures.blocks, 8, 8, bond=0, joint=0.8, vary=0.02))
PANES = Paint("Panes", "56707e", partial(textures.blocks, 4, 4, bond=0, joint=2.0, vary=0.14), 1.6, 0.2)
CLEAR_GLASS = Paint("Clear glass", "a9d6de", roughness=0.1, opacity=0.35)
COAL = Paint("Coal", "45444a", textures.leaves, repeat=1.2)
MELT = Paint("Molten iron", "ffa030", glow=1.0)
RED = Paint("Red team", "b8352e")
BLUE = Paint("Blue team", "2f5fb0")


def material(paint: Paint) -> Any:
    """Return the Blender material for a paint, making it on first use."""
    if paint.name in bpy.data.materials:
        return bpy.data.materials[paint.name]
    made = bpy.data.materials.new(paint.name)
    made.use_nodes = True
    made.use_backface_culling = True
    srgb = [channel / 255 for channel in bytes.fromhex(paint.colour)]
    made.diffuse_color = (*(channel**2.2 for channel in srgb), 1)
    shader = made.node_tree.nodes["Principled BSDF"]
    shader.inputs["Base Color"].default_value = made.diffuse_color
    shader.inputs["Roughness"].default_value = paint.roughness
    shader.inputs["Alpha"].default_value = paint.opacity
    if paint.glow:
        shader.inputs["Emission Color"].default_value = made.diffuse_color
        shader.inputs["Emission Strength"].default_value = paint.glow
    if paint.pattern:
        texture = made.node_tree.nodes.new("ShaderNodeTexImage")
        texture.image = _image(paint.name, paint.pattern(), srgb)
        made.node_tree.links.new(texture.outputs["Color"], shader.inputs["Base Color"])
    return made


def _image(name: str, pattern: textures.Pattern, srgb: list[float]) -> Any:
    pixels = np.ones((*pattern.shape, 4), dtype=np.float32)
    pixels[..., :3] = np.clip(pattern[..., None] * srgb, 0, 1)
    image = bpy.data.images.new(name, *pattern.shape)
    image.pixels.foreach_set(pixels.ravel())
    image.pack()
    return image
