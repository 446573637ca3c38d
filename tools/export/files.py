"""Writes an export as JSON or as glTF, by the file's ending."""

import json
from pathlib import Path
from typing import Any

from defilade.engine.errors import InputError
from defilade.engine.files import write_atomically
from defilade.engine.importing import write_glb
from defilade.tools.export.nodes import scene_nodes

EXPORT_SUFFIXES = (".json", ".glb")


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in EXPORT_SUFFIXES:
        raise InputError(f"{path}: an export is JSON or binary glTF. End its name with .json or .glb.")


def write_export(document: dict[str, Any], path: str | Path) -> None:
    """`document` is what `describe_level` returned."""
    path = Path(path)
    check_suffix(path)
    if path.suffix.lower() == ".json":
        write_atomically(path, json.dumps(document, separators=(",", ":"), allow_nan=False) + "\n")
    else:
        stamp = {"format": document["format"], "level": document["level"]["name"], **document["body"]}
        write_glb(path, scene_nodes(document), {"defilade_bake": stamp})
