"""Notices saved files by polling, which works alike on every system and on network drives."""

from collections.abc import Iterable
from pathlib import Path

__all__ = ["FileWatch"]

_SETTLE = 0.05  # seconds that a file must stay the same before it counts as saved
_Stamp = tuple[int, int, int] | None


class FileWatch:
    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self._known: dict[Path, _Stamp] = {}
        self._seen: dict[Path, _Stamp] = {}
        self._seen_at = 0.0
        self.add(paths)

    def add(self, paths: Iterable[Path]) -> None:
        self._known = {path: _stamp(path) for path in paths} | self._known

    def saved(self, now: float) -> list[Path]:
        """The files that have changed since the last answer, once the writing has stopped."""
        stamps = {path: _stamp(path) for path in self._known}
        if stamps != self._seen:
            self._seen, self._seen_at = stamps, now
        if now - self._seen_at < _SETTLE:
            return []
        changed = [path for path, stamp in stamps.items() if stamp != self._known[path]]
        self._known = stamps
        return changed


def _stamp(path: Path) -> _Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
