"""Writing files so that a crash, Ctrl-C or a full disk never leaves half of one, and finding them."""

import errno
import os
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import BinaryIO

from defilade.engine.errors import InputError
from defilade.engine.overwriting import check_output

if sys.platform != "win32":
    import fcntl

_FAILED_WRITES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EPIPE, errno.EROFS}
_DRAFTS = "." + "[0-9a-f]" * 32 + ".part"
_RENAMING = 2.0  # seconds for which a draft may stand closed on Windows, on its way to its name


def read_error(path: Path | str, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be read ({error.strerror or error}). Check the path.")


def write_error(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path}: cannot be written ({error.strerror or error}). "
        "Choose a folder that you can write to and that has free space."
    )


def check_writable(path: Path) -> None:
    """Fail now, and not after a long run. Whatever is at `path` is left as it is."""
    try:
        if path.is_dir():
            raise IsADirectoryError("it is a folder")
        if path.is_file() or not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise write_error(path, error) from error


@contextmanager
def atomic_writer(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` only once the block has ended without an error.

    Unless it is `durable`, nothing waits for the disk, so a power cut may leave the file damaged.
    """
    raised_by_block = None
    try:
        with _draft_of(path, durable) as stream:
            try:
                yield stream
            except OSError as error:
                raised_by_block = error
                raise
    except OSError as error:
        # The block may run a user's code, whose own errors are not this file's fault.
        if error is raised_by_block and (error.filename or error.errno not in _FAILED_WRITES):
            raise
        raise write_error(path, error) from error


def write_atomically(path: Path, data: bytes | str) -> None:
    with atomic_writer(path) as stream:
        stream.write(data.encode() if isinstance(data, str) else data)


@contextmanager
def _draft_of(path: Path, durable: bool) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # /dev/null and pipes must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))  # nor must a link
    target.parent.mkdir(parents=True, exist_ok=True)
    _clear_drafts(target.parent)
    check_output(path)
    with _held_draft(target.parent) as draft:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            if durable:
                os.fsync(stream.fileno())
        check_output(path)
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def _held_draft(folder: Path) -> Iterator[Path]:
    """A new name, which no other process clears away for as long as this one lives."""
    with ExitStack() as stack:
        while True:
            draft = folder / f".{uuid.uuid4().hex}.part"
            stack.callback(_remove, draft)
            if sys.platform == "win32":  # an open file cannot be deleted there, nor renamed
                break
            held = stack.enter_context(draft.open("xb"))
            with suppress(OSError):  # where there are no locks, nothing is cleared either
                fcntl.flock(held, fcntl.LOCK_EX)
            if draft.exists():  # or else it was cleared before the lock was taken
                break
        yield draft


def _clear_drafts(folder: Path) -> None:
    """Remove what killed processes left."""
    for draft in filter(Path.is_file, folder.glob(_DRAFTS)):
        with suppress(OSError):
            if sys.platform != "win32":
                with draft.open("rb") as stream:
                    fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    draft.unlink()
            elif time.time() - draft.stat().st_mtime > _RENAMING:
                draft.unlink()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def find_named_file(name: str, level_files: Sequence[str | Path] = ()) -> Iterator[Path]:
    """Where there is a file that settings, a save or a recording name, likeliest first; never on a share.

    A path is from the level's folder, or else the current one. An absolute one may be of another machine,
    so its last part is looked for in those too.
    """
    written = PurePosixPath(name.replace("\\", "/"))
    folders = [*(Path(file).parent for file in level_files[:1]), Path.cwd()]
    is_absolute = written.is_absolute() or bool(PureWindowsPath(name).drive)
    for spelling in [written] * (not is_on_a_share(name)) + [PurePosixPath(written.name)] * is_absolute:
        places = dict.fromkeys(folder / spelling for folder in folders)
        yield from filter(os.path.isfile, places)  # which never raises


def is_on_a_share(path: str) -> bool:
    """Merely looking at a network share that a stranger named would send it the user's credentials."""
    return path.replace("\\", "/").startswith("//")
