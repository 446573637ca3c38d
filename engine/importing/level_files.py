"""Reading a level's files as people save them, and nothing that is not an ordinary local file."""

import re
import stat
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from defilade.engine.errors import InputError
from defilade.engine.importing import ceilings
from defilade.engine.overwriting import is_guarding, note_input
from defilade.engine.parsing import folded

_NAMES_SHOWN = 5
_URL = re.compile(r"[a-z][a-z0-9+.-]+:|//", re.IGNORECASE)  # one letter and a colon is a Windows drive
_ABSOLUTE = re.compile(r"/|[a-z]:", re.IGNORECASE)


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
    note_input(path)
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


def printable(text: str, longest: int = 255) -> str:
    """Text from a file, fit for a message: no terminal codes, and one spelling of each accent."""
    text = unicodedata.normalize("NFC", text[:longest])
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def listed(texts: list[str]) -> str:
    """The first few, for a message."""
    more = f" and {len(texts) - _NAMES_SHOWN} more" if len(texts) > _NAMES_SHOWN else ""
    return ", ".join(texts[:_NAMES_SHOWN]) + more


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


def note_beside(folder: Path, references: Iterable[str]) -> None:
    """Count a level's side files as inputs, even those that Defilade does not read, such as normal maps."""
    for reference in references if is_guarding() else ():
        with suppress(InputError):
            note_input(find_beside(folder, reference))


def _find(path: Path, names: tuple[str, ...]) -> Path | None:
    try:
        for name in names:
            if (path / name).exists():
                path /= name
            else:
                path = min(entry for entry in path.iterdir() if folded(entry.name) == folded(name))
    except (OSError, ValueError):
        return None
    return path
