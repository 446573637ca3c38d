"""Keeps each finished match on disk until its playtest ends, so that an interrupted one resumes."""

import json
import time
import zlib
from contextlib import suppress

from defilade.engine.level import cache_folder
from defilade.tools.playtest.worker import MatchOutcome

JOURNAL_FORMAT = 1
_ABANDONED = 30 * 24 * 3600  # seconds


class Journal:
    """It only saves time: if it cannot be read or written, matches are played again."""

    def __init__(self, key: str) -> None:
        self.path = cache_folder() / "playtests" / f"{key}.{JOURNAL_FORMAT}.journal"

    def read(self) -> dict[int, MatchOutcome]:
        outcomes = {}
        with suppress(OSError):
            for line in self.path.read_bytes().splitlines():
                checksum, _, content = line.partition(b" ")
                if checksum == b"%d" % zlib.crc32(content):
                    seed, outcomes[seed] = json.loads(content)
        return outcomes

    def add(self, seed: int, outcome: MatchOutcome) -> None:
        content = json.dumps([seed, outcome], separators=(",", ":")).encode()
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab", buffering=0) as stream:
                # The break comes first, so that a line cut short by a crash spoils no other.
                stream.write(b"\n%d %s" % (zlib.crc32(content), content))

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink(missing_ok=True)
            for other in self.path.parent.glob("*.journal"):
                if time.time() - other.stat().st_mtime > _ABANDONED:
                    other.unlink()
