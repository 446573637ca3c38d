"""Panda3D textures from images."""

import io

from panda3d.core import SamplerState, Texture
from PIL import Image

__all__ = ["GAMMA", "decode_image", "texture_of"]

GAMMA = 1 / 2.2  # from a material's linear colours to those of a texture or the screen
_LARGEST = 2048  # pixels a side


def decode_image(encoded: bytes) -> Image.Image | None:
    """In RGBA; None if it is damaged, and its surface is to keep its plain colour."""
    try:
        return Image.open(io.BytesIO(encoded)).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def texture_of(image: Image.Image) -> Texture:
    # Powers of two suit every renderer, Panda3D's own included.
    width, height = (min(1 << (side - 1).bit_length(), _LARGEST) for side in image.size)
    image = image.resize((width, height), Image.Resampling.BILINEAR)
    texture = Texture("colour")
    texture.setup_2d_texture(width, height, Texture.T_unsigned_byte, Texture.F_rgba8)
    texture.set_ram_image(image.tobytes("raw", "BGRA", 0, -1))
    texture.set_minfilter(SamplerState.FT_linear_mipmap_linear)
    return texture
