"""Reads TOML as people save it, and writes it."""

import json
import re
import tomllib
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from defilade.engine.errors import InputError
from defilade.engine.files import read_error
from defilade.engine.overwriting import note_input
from defilade.engine.text import decode_text

__all__ = ["read_toml", "toml_line"]

_STRING = r""" \"{3}[\s\S]*?\"{3} | '{3}[\s\S]*?'{3} | "(?:\\.|[^"\\\n])*" | '[^'\n]*' """
_END = r"(?=[ ]*(?:\#|$))"
# Strings and comments match first, so that nothing inside them is mended.
_TYPOGRAPHY = re.compile(rf"""{_STRING} | \#.* | (?P<space>[^\S\n]) | [“„«‘](?P<text>.*?)[”“»’]""", re.X)
_UNQUOTED = re.compile(
    rf"""{_STRING} | \#.*
    | (?P<before>=[ ]*)(?P<value>[+−-]?[\d.,]*\d\.? | [^\W\d][\w.:/-]*){_END}
    | (?P<word>[\w-]*[^\W\x00-\x7f][\w-]*)""",
    re.X | re.M,
)
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")


def read_toml(path: Path) -> dict[str, Any]:
    """Read TOML in any usual encoding, forgiving `True`, `0,4`, curly quotes and unquoted words."""
    note_input(path)
    try:
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise read_error(path, error) from error
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        text = _UNQUOTED.sub(_quoted, _TYPOGRAPHY.sub(_plain, text))
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: is not valid TOML: {error}. {_cure(error, text)}") from error


def toml_line(key: str, value: Any) -> str:
    """A dotted key and a flag, a number, text or a list of them."""
    return f"{_dotted(key.split('.'))} = {json.dumps(value, ensure_ascii=False)}"


def _dotted(parts: Iterable[str]) -> str:
    return ".".join(p if _BARE_KEY.fullmatch(p) else json.dumps(p, ensure_ascii=False) for p in parts)


def _plain(found: re.Match[str]) -> str:
    if found["text"] is not None:
        return json.dumps(found["text"], ensure_ascii=False)
    return " " if found["space"] else found[0]


def _quoted(found: re.Match[str]) -> str:
    if found["value"]:
        return f'{found["before"]}"{found["value"]}"'
    return f'"{found["word"]}"' if found["word"] else found[0]


def _cure(error: tomllib.TOMLDecodeError, text: str) -> str:
    number = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    if "\\" in line:
        return "Put a path that has backslashes in 'single quotes'."
    if "overwrite" in str(error) or "twice" in str(error):
        return "Give each key, and each [group], only once."
    return "Write each line as key = value, with text in quotes."
