"""Writing files so that a crash, Ctrl-C or a full disk never leaves half of one."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from defilade.engine.errors import InputError

_FAILED_WRITES = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EPIPE, errno.EROFS}


def write_error(path: Path, error: OSError) -> InputError:
    return InputError(
        f"{path}: cannot be written ({error.strerror or error}). "
        "Choose a folder that you can write to and that has free space."
    )


@contextmanager
def atomic_writer(path: Path) -> Iterator[BinaryIO]:
    """Yield a file that replaces `path` only once the block has ended without an error."""
    raised_by_block = None
    try:
        with _draft_of(path) as stream:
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
def _draft_of(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # /dev/null and pipes must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    target = Path(os.path.realpath(path))  # nor must a link
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.parent / f".{uuid.uuid4().hex}.part"
    try:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def is_on_a_share(path: str) -> bool:
    """Merely looking at a network share that a stranger named would send it the user's credentials."""
    return path.replace("\\", "/").startswith("//")
