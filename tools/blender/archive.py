"""Packs the extension into the zip that Blender installs."""

import io
import json
import sys
import zipfile
from importlib.resources import files
from pathlib import Path

from defilade.engine.files import write_atomically

ARCHIVE_NAME = "defilade-blender.zip"


def build_extension(out: Path) -> Path:
    """Write the zip to a file, or into a folder, and return its path."""
    if out.suffix.lower() != ".zip":
        out /= ARCHIVE_NAME
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(_contents().items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    write_atomically(out, packed.getvalue())
    return out


def _contents() -> dict[str, bytes]:
    sources = Path(__file__).with_name("extension").iterdir()
    contents = {path.name: path.read_bytes() for path in sources if path.suffix in (".py", ".toml")}
    contents["blender_export.py"] = (files("defilade.engine.importing") / "blender_export.py").read_bytes()
    # Blender started from the desktop has no virtual environment on its PATH, so say where this one is.
    contents["installation.json"] = json.dumps({"format": 1, "python": sys.executable}).encode()
    return contents
