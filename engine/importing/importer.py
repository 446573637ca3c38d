"""Importing a level's file, whatever its format."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from defilade.engine.errors import InputError
from defilade.engine.importing.assembly import assemble
from defilade.engine.importing.blend import read_blend
from defilade.engine.importing.gltf.reader import read_gltf
from defilade.engine.importing.level_files import file_size, read_bytes
from defilade.engine.importing.model import ImportedScene
from defilade.engine.importing.obj import read_obj
from defilade.engine.importing.source import SourceScene

LEVEL_SUFFIXES = (".glb", ".gltf", ".obj", ".blend")


def import_scene(path: Path | str, *, scale: float = 1.0, blender: str | None = None) -> ImportedScene:
    """Read a level, multiplying its size by `scale`. A .blend needs `blender`, or an installed one."""
    path = Path(path)
    if not (math.isfinite(scale) and scale > 0):
        raise InputError(f"The scale is {scale:g}. Give a number above 0, such as 0.01 for centimetres.")
    try:
        with np.errstate(all="ignore"):  # a NaN or an overflow is found afterwards, and named
            source = _read(path, blender)
            return assemble(replace(source, files=(path, *source.files)), path.name, scale)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{path}: has a custom property nested too deeply. Remove it.") from error
    except MemoryError as error:
        raise InputError(f"{path}: needs more memory than is free. Simplify the level.") from error


def _read(path: Path, blender: str | None) -> SourceScene:
    file_size(path)
    match path.suffix.lower():
        case ".glb" | ".gltf":
            return read_gltf(read_bytes(path), path.parent)
        case ".obj":
            return read_obj(path)
        case ".blend":
            return read_blend(path, blender)
    raise InputError(
        f"is not a kind of level that Defilade reads ({', '.join(LEVEL_SUFFIXES)}). Export a .glb."
    )
