"""Reading a level's files as people save them, and nothing that is not an ordinary local file."""

import codecs
import re
import stat
import unicodedata
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from defilade.engine.errors import InputError
from defilade.engine.importing import ceilings

_URL = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)  # one letter and a colon is a Windows drive
_ABSOLUTE = re.compile(r"/|[a-z]:", re.IGNORECASE)
_UTF32_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def file_size(path: Path) -> int:
    """The size of an ordinary file. Folders, pipes and devices are refused: reading them may never end."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise InputError("does not exist. Check the name and the folder.") from None
    except (OSError, ValueError) as error:
        raise _unreadable(error) from error
    if not stat.S_ISREG(status.st_mode):
        what = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
        raise InputError(f"is {what}, not a file. Name the file itself.")
    return status.st_size


def read_bytes(path: Path, ceiling: ceilings.Ceiling = ceilings.FILE_BYTES) -> bytes:
    size = file_size(path)
    ceiling.check(size)
    if size == 0:
        raise InputError("is empty. Export it again.")
    try:
        with path.open("rb") as stream:
            data = stream.read(size)
    except OSError as error:
        raise _unreadable(error) from error
    if data.startswith(b"version https://git-lfs"):
        raise InputError('is a Git LFS pointer, not the file itself. Run "git lfs pull".')
    return data


def _unreadable(error: Exception) -> InputError:
    return InputError(f"cannot be read ({getattr(error, 'strerror', None) or error}). Check its permissions.")


def decode_text(data: bytes) -> str:
    """Decode UTF-8, with or without a byte-order mark, or what Windows editors write instead."""
    if data.startswith(_UTF32_MARKS):
        return data.decode("utf-32", "replace")
    if data.startswith(_UTF16_MARKS):
        return data.decode("utf-16", "replace")
    if len(data) >= 2 and (data[0] == 0) != (data[1] == 0):
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def printable(text: str, longest: int = 255) -> str:
    """Text from a file, fit for a message: no terminal codes, and one spelling of each accent."""
    text = unicodedata.normalize("NFC", text[:longest])
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def find_beside(folder: Path, reference: str) -> Path:
    """Find the file that a level refers to, even if its name was spelt for another system."""
    spellings = [text.replace("\\", "/") for text in (unquote(reference), reference)]
    if _URL.match(spellings[0]):
        raise InputError("is a URL, and a level never makes Defilade fetch one. Save it beside the level.")
    for spelling in spellings:
        relative = PurePosixPath(spelling)
        # An absolute path is of its author's machine, so only the file's name is of use here.
        found = _find(folder, (relative.name,) if _ABSOLUTE.match(spelling) else relative.parts)
        if found:
            return found
    raise InputError("is missing. Put it beside the level, or export the level as one .glb.")


def _find(path: Path, names: tuple[str, ...]) -> Path | None:
    try:
        for name in names:
            if (path / name).exists():
                path /= name
            else:
                path = min(entry for entry in path.iterdir() if _folded(entry.name) == _folded(name))
    except (OSError, ValueError):
        return None
    return path


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
