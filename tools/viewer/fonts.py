"""Finds the typefaces of imgui-bundle, without loading it, and the system's for letters that they lack."""

import importlib.util
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from PIL import ImageFont

REGULAR = "Roboto/Roboto-Regular.ttf"
BOLD = "Roboto/Roboto-Bold.ttf"
ICONS = "Font_Awesome_6_Free-Solid-900.otf"

_LANGUAGES = {"ja": "あ", "zh-cn": "队", "zh-tw": "隊", "ko": "한"}  # each with a letter of its own
_USUAL_FILES = {
    "win32": ("YuGothM.ttc", "msgothic.ttc", "msyh.ttc", "malgun.ttf"),
    "darwin": ("Hiragino Sans GB.ttc", "STHeiti Medium.ttc", "AppleSDGothicNeo.ttc", "Arial Unicode.ttf"),
}
_NO_LETTER = "\uffff"  # every font draws its empty box for this
_PATIENCE = 10  # seconds


def font_file(name: str) -> Path | None:
    spec = importlib.util.find_spec("imgui_bundle")
    path = Path(spec.origin).parent / "assets" / "fonts" / name if spec and spec.origin else None
    return path if path and path.is_file() else None


@cache
def system_fonts() -> tuple[Path, ...]:
    """The system's own for Japanese, Chinese and Korean, as far as it has any."""
    found: list[str] = []
    for language in _LANGUAGES:
        with suppress(OSError, subprocess.SubprocessError):  # only systems with fontconfig have it
            asked = ["fc-match", "--format=%{file}", f"sans-serif:lang={language}:scalable=true"]
            found.append(os.fsdecode(subprocess.run(asked, capture_output=True, timeout=_PATIENCE).stdout))
    for name in _USUAL_FILES.get(sys.platform, ()):
        with suppress(OSError):  # Pillow looks in the system's folders
            found.append(str(ImageFont.truetype(name).path))
    files = map(Path, dict.fromkeys(found))
    return tuple(file for file in files if any(_has_glyph(file, letter) for letter in _LANGUAGES.values()))


def font_for(text: str, usual: Path | None) -> Path | None:
    """`usual`, unless one of the system's can draw more of the text. None is one that has only ASCII."""
    letters = {letter for letter in text if not letter.isascii()}
    if all(_has_glyph(usual, letter) for letter in letters):
        return usual
    return max((usual, *system_fonts()), key=lambda file: sum(_has_glyph(file, each) for each in letters))


@cache
def _has_glyph(file: Path | None, letter: str) -> bool:
    font = _opened(file) if file else None
    return font is not None and bytes(font.getmask(letter)) != bytes(font.getmask(_NO_LETTER))


@cache
def _opened(file: Path) -> ImageFont.FreeTypeFont | None:
    try:
        return ImageFont.FreeTypeFont(file, 24, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        return None
