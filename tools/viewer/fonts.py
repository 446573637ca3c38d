"""Finds the typefaces that come with imgui-bundle, without loading that package."""

import importlib.util
from pathlib import Path

REGULAR = "Roboto/Roboto-Regular.ttf"
BOLD = "Roboto/Roboto-Bold.ttf"
ICONS = "Font_Awesome_6_Free-Solid-900.otf"


def font_file(name: str) -> Path | None:
    spec = importlib.util.find_spec("imgui_bundle")
    path = Path(spec.origin).parent / "assets" / "fonts" / name if spec and spec.origin else None
    return path if path and path.is_file() else None
